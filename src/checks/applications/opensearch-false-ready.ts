import { podsOf, securityJobOf } from '../../facts/applications/opensearch.js';
import { awaitInitialized } from '../../remedies/applications/opensearch.js';
import { describe, showLog } from '../../remedies/reads.js';
import { destructive, step } from '../../remedies/step.js';
import { isReady } from '../../resources/conditions.js';
import { OpenSearchCluster } from '../../resources/kinds/applications.js';
import { Job, Pod } from '../../resources/kinds/workloads.js';
import { isDeleting, nameOf, pathOf, refOf } from '../../resources/object.js';
import { podState } from '../../resources/pods.js';
import { need } from '../../snapshot/needs.js';
import { causesOfPods, POD_CAUSE_NEEDS } from '../../verdicts/pods/pod-causes.js';
import { findingsOn } from '../../verdicts/verdict.js';
import { defineCheck } from '../check.js';

export const opensearchFalseReady = defineCheck({
  id: 'opensearch-false-ready',
  area: 'applications',
  title: 'Only the bootstrap pod of OpenSearch is Ready',
  explanation: {
    detects: 'An OpenSearchCluster, past its start-up, whose bootstrap pod is Ready while no node pod is.',
    why: "The application's monitor needs one Ready pod and counts the bootstrap pod, which has only TCP probes. The cluster's phase says RUNNING regardless. So everything reads green over a cluster that serves nothing.",
    lookAlikes:
      'Every new instance starts this way. One Ready node pod is enough to be quiet. With no Ready pod at all, app-false-ready reports it.',
    remedy:
      'Repair the cause, often the securityconfig Job. Otherwise describe the first node pod and read the log of that Job.',
    never: 'Do not delete the bootstrap pod: its state is in an emptyDir, and a new one may found a second cluster.',
  },
  examines: [need(OpenSearchCluster)],
  requires: [need(Pod)],
  consults: [need(Job), ...POD_CAUSE_NEEDS],
  thresholds: { startUp: { default: '15m', meaning: 'How long a new cluster may take to have a Ready node.' } },
  subjects: ({ snapshot }) => snapshot.all(OpenSearchCluster),
  examine(cluster, { snapshot, age, ago, limits }) {
    const { namespace, creationTimestamp } = cluster.metadata;
    const { bootstrap, nodes } = podsOf(snapshot, cluster);
    if (!bootstrap || !isReady(bootstrap) || nodes.some(isReady) || isDeleting(cluster)) return undefined;
    if (age(creationTimestamp) <= limits.startUp || !snapshot.knowsAll(Pod, { namespace })) return undefined;
    const job = securityJobOf(cluster);
    return {
      severity: 'critical',
      summary: `OpenSearch ${pathOf(cluster)} looks healthy, but after ${ago(creationTimestamp)} only its bootstrap pod is Ready and it serves nothing.`,
      since: creationTimestamp,
      logs: nodes.slice(0, 1).map((pod) => ({ of: 'container', pod: refOf(pod), container: 'opensearch' })),
      evidence: [
        `Pod ${bootstrap.metadata.name} is Ready, which is all that the application's monitor asks.`,
        nodes.length === 0 && 'It has no node pod.',
        ...nodes.map((pod) => `Pod ${pod.metadata.name}: ${podState(pod)}`),
        !cluster.status?.initialized &&
          `It was never initialized; its phase says ${cluster.status?.phase ?? 'nothing'}.`,
      ],
      remedy: [
        step(`Learn why no node of OpenSearch ${pathOf(cluster)} is Ready.`, describe(nodes[0] ?? cluster)),
        !snapshot.isMissing(Job, namespace, job.name) &&
          step(`See whether ${nameOf(job)} has loaded the security config.`, showLog(job, { tail: 100 })),
        awaitInitialized(cluster),
        destructive(
          `Delete the application of OpenSearch ${pathOf(cluster)} and its claims, and make it again.`,
          undefined,
          {
            onlyIf: 'nothing else has helped, and it holds no data',
          },
        ),
      ],
      causes: [findingsOn(job), ...causesOfPods(snapshot, nodes)],
    };
  },
});
