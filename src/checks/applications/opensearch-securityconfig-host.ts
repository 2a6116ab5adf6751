import { podsOf, securityJobOf } from '../../facts/applications/opensearch.js';
import { awaitInitialized } from '../../remedies/applications/opensearch.js';
import { deleteObject, mergePatch } from '../../remedies/changes.js';
import { disruptive, step } from '../../remedies/step.js';
import { untilField, untilResolved, untilRolledOut } from '../../remedies/waits.js';
import { isTrue } from '../../resources/conditions.js';
import { OpenSearchCluster } from '../../resources/kinds/applications.js';
import { Package } from '../../resources/kinds/cozystack.js';
import { envOf } from '../../resources/kinds/pod-spec.js';
import { Deployment, Job, Pod } from '../../resources/kinds/workloads.js';
import { isDeleting, nameOf, pathOf } from '../../resources/object.js';
import { podState } from '../../resources/pods.js';
import { clusterDomain, PLATFORM_VALUES_NEEDS } from '../../snapshot/installation.js';
import { need } from '../../snapshot/needs.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { findingsOn } from '../../verdicts/verdict.js';
import { defineCheck } from '../check.js';

const OPERATOR = Deployment.ref('cozy-opensearch-operator', 'opensearch-operator-controller-manager');
const OPERATOR_PACKAGE = Package.ref(undefined, 'cozystack.opensearch-operator');
const DNS_BASE_PATH = '.spec.template.spec.containers[*].env[?(@.name=="DNS_BASE")].value';

function polledBy(job: Job): { url: string; domain: string } | undefined {
  const script = (job.spec?.template?.spec?.containers ?? []).flatMap(({ args = [] }) => args).join(' ');
  const [url, domain] = /https:\/\/[\w-]+\.[\w-]+\.svc\.([\w.-]+):\d+/.exec(script) ?? [];
  return url && domain ? { url, domain } : undefined;
}

/** The domain that the operator writes into a new Job. Undefined if its Deployment was not read. */
function dnsBaseOf(snapshot: Snapshot): string | undefined {
  const containers = snapshot.get(Deployment, OPERATOR.namespace, OPERATOR.name)?.spec?.template?.spec?.containers;
  return containers && (containers.map((container) => envOf(container, 'DNS_BASE')).find(Boolean) ?? 'cluster.local');
}

const isSameDomain = (a: string, b: string) => a.replace(/\.$/, '') === b.replace(/\.$/, '');

function operatorRemedy(snapshot: Snapshot, dnsBase: string | undefined, domain: string) {
  if (dnsBase && isSameDomain(dnsBase, domain)) return [];
  const values = { 'opensearch-operator': { manager: { dnsBase: domain } } };
  const hasPackage = !snapshot.isMissing(Package, undefined, OPERATOR_PACKAGE.name);
  return [
    disruptive(
      `Give the OpenSearch operator the cluster's domain, ${domain}, for the Jobs that it makes. The operator and Dashboards restart; nodes do not.`,
      hasPackage
        ? mergePatch(OPERATOR_PACKAGE, { spec: { components: { 'opensearch-operator': { values } } } })
        : undefined,
      { onlyIf: !dnsBase && `the DNS_BASE of the OpenSearch operator is not ${domain} already` },
    ),
    step(
      `Wait until the OpenSearch operator's Deployment has the domain ${domain}.`,
      untilField(OPERATOR, DNS_BASE_PATH, domain, 5),
    ),
    step('Wait until the new OpenSearch operator runs.', untilRolledOut(OPERATOR)),
  ];
}

export const opensearchSecurityconfigHost = defineCheck({
  id: 'opensearch-securityconfig-host',
  area: 'applications',
  title: "OpenSearch's security Job polls a wrong name",
  explanation: {
    detects:
      "An unfinished securityconfig Job of an OpenSearchCluster whose script polls a Service name outside the cluster's domain. It is critical when the cluster was never initialized.",
    why: "Through 1.6 the operator assumes cluster.local, while Cozystack's default domain is cozy.local. The script waits for that name without limit, and the operator replaces the Job only when it is missing or the security config changes, so it outlives an upgrade too.",
    lookAlikes: 'A cluster whose domain is cluster.local, and a Job that completed because the name did resolve.',
    remedy: "Set the operator's dnsBase if it is wrong too, then delete the Job. The operator makes a new one.",
    never: 'Do not delete the bootstrap pod: its state is in an emptyDir, and a new one may found a second cluster.',
  },
  examines: [need(OpenSearchCluster)],
  requires: [need(Job)],
  consults: [
    ...PLATFORM_VALUES_NEEDS,
    need(Package),
    need(Deployment, { namespace: OPERATOR.namespace, name: OPERATOR.name }),
    need(Pod),
  ],
  subjects: ({ snapshot }) => snapshot.all(OpenSearchCluster),
  examine(cluster, { snapshot, ago, note, notChecked }) {
    const { namespace, name } = securityJobOf(cluster);
    const job = snapshot.get(Job, namespace, name);
    const polled = job && !isTrue(job, 'Complete') && !isDeleting(job) && !isDeleting(cluster) && polledBy(job);
    if (!job || !polled) return undefined;
    const domain = clusterDomain(snapshot);
    if (!domain) {
      if (PLATFORM_VALUES_NEEDS.every((wanted) => snapshot.knowsAll(wanted.kind, wanted)))
        note("The cluster's domain is unknown, so the names that OpenSearch's Jobs poll went unchecked.");
      else notChecked("the platform's values, which hold the cluster's domain, were not read");
      return undefined;
    }
    if (isSameDomain(polled.domain, domain)) return undefined;
    const initialized = cluster.status?.initialized;
    const dnsBase = dnsBaseOf(snapshot);
    // Their readiness probe logs in, which needs the users that the Job loads.
    const lockedOut = podsOf(snapshot, cluster).nodes.filter(
      (pod) => !initialized && /^(Running|CrashLoopBackOff)/.test(podState(pod)),
    );
    return {
      severity: initialized ? 'warning' : 'critical',
      resource: job,
      since: job.metadata.creationTimestamp,
      summary: `The security Job of OpenSearch ${pathOf(cluster)} polls ${polled.domain}, not ${domain}, so ${initialized ? 'changes to users and roles are not applied' : 'the cluster never initializes'}.`,
      evidence: [
        `Job ${name}, created ${ago(job.metadata.creationTimestamp)} ago, waits for ${polled.url}.`,
        `The cluster's domain is ${domain}.`,
        dnsBase ? `The operator's DNS_BASE is ${dnsBase}.` : "The operator's Deployment was not read.",
      ],
      remedy: [
        ...operatorRemedy(snapshot, dnsBase, domain),
        step(`Delete ${nameOf(job)}. The operator makes a new one within about 30 seconds.`, deleteObject(job)),
        initialized
          ? step(`Wait until ${nameOf(job)} polls the right name.`, untilResolved(5))
          : awaitInitialized(cluster),
      ],
      symptoms: lockedOut.map((pod) => findingsOn(pod, 'pods-failing')),
    };
  },
});
