import {
  fellWith,
  NODE_CHECK,
  nodeOf,
  nodesDisplacing,
  pressuresOn,
  strainedNodes,
} from '../../facts/nodes/outages.js';
import { troubleOfJob } from '../../facts/pods/job-faults.js';
import type { JobTrouble } from '../../facts/pods/job-faults.js';
import { shortageOf } from '../../facts/pods/missing-pods.js';
import { endingOf, faultOf, mostTellingFirst, POD_THRESHOLDS } from '../../facts/pods/pod-faults.js';
import type { PodContext, PodFault } from '../../facts/pods/pod-faults.js';
import { defaultLimitNote } from '../../facts/pods/pod-settings.js';
import {
  CONTROLLER_NEEDS,
  isBuiltIn,
  isLive,
  readinessOf,
  replicasOf,
  resourceFor,
  workloadHeads,
  workloadOf,
} from '../../facts/pods/workloads.js';
import type { Workload } from '../../facts/pods/workloads.js';
import { claimsOf } from '../../facts/storage/claims.js';
import { eventsOf, remedyFor } from '../../remedies/pods/pod-faults.js';
import { describe } from '../../remedies/reads.js';
import { step } from '../../remedies/step.js';
import { conditionOf, describeCondition } from '../../resources/conditions.js';
import { Namespace, ResourceQuota } from '../../resources/kinds/core.js';
import { PersistentVolumeClaim } from '../../resources/kinds/storage.js';
import { Node } from '../../resources/kinds/node.js';
import { TenantControlPlane } from '../../resources/kinds/tenant-clusters.js';
import { CronJob, Deployment, Job, Pod } from '../../resources/kinds/workloads.js';
import { isDeleting, nameOf } from '../../resources/object.js';
import { isDiskWorker, isLauncher } from '../../resources/pods.js';
import { WARNING_EVENTS } from '../../snapshot/events.js';
import { need } from '../../snapshot/needs.js';
import { present, unique } from '../../support/collections.js';
import { count } from '../../support/words.js';
import { fallenNodeLink } from '../../verdicts/nodes/fallen-node.js';
import { groupByOwner } from '../../verdicts/pods/pod-findings.js';
import { legacyEtcdLink } from '../../verdicts/tenant-clusters/etcd-links.js';
import { findingsOn } from '../../verdicts/verdict.js';
import type { Link, Severity } from '../../verdicts/verdict.js';
import { defineCheck } from '../check.js';

const MOST_PODS_SHOWN = 4;

/** Failed pods that nothing has replaced. */
function unreplaced({ object, pods }: Workload, { age, limits }: PodContext): PodFault[] {
  const wanted = replicasOf(object)?.wanted;
  if (pods.filter(isLive).length >= (wanted ?? 1)) return [];
  return pods
    .filter((pod) => {
      const ended = age(conditionOf(pod, 'Ready')?.lastTransitionTime ?? pod.metadata.creationTimestamp);
      // With no count to fall short of, only a recent eviction is news: a one-off pod may fail and stay.
      const matters = wanted !== undefined || (pod.status?.reason === 'Evicted' && ended < limits.failedJob);
      return pod.status?.phase === 'Failed' && !isDeleting(pod) && matters && ended >= limits.failing;
    })
    .map(endingOf);
}

function troubleOf(workload: Workload, context: PodContext): JobTrouble {
  const { object, pods } = workload;
  if (Job.is(object)) return troubleOfJob(object, pods, context);
  const { wanted, ready } = readinessOf(workload);
  const faults = pods.flatMap((pod) => faultOf(pod, context) ?? []);
  if (ready >= wanted && replicasOf(object))
    return { faults: wanted > 0 ? faults.filter(({ type }) => type !== 'stranded') : [] };
  return { faults: [...faults, ...unreplaced(workload, context)] };
}

/** Where a fault comes from, if not from the workload itself. */
function causesOf({ pod, type, detail = '' }: PodFault, { snapshot }: PodContext): Link[] {
  const unbound = claimsOf(snapshot, pod).filter(({ status }) => status?.phase !== 'Bound');
  const volumes = unbound.map((claim) => findingsOn(claim, 'volume-pending'));
  if (type === 'stranded') return present([fallenNodeLink(snapshot, pod.spec?.nodeName)]);
  if (type === 'starting') return present([findingsOn(pod, 'volume-attach-failed', 'pod-network-failed'), ...volumes]);
  const node = nodeOf(snapshot, pod);
  if (type === 'ended') return present([pressuresOn(node).length > 0 && findingsOn(node, NODE_CHECK.id)]);
  if (type !== 'unscheduled') return [];
  const strained = /node\.kubernetes\.io\/\w+-pressure/.test(detail) ? strainedNodes(snapshot) : [];
  return present([
    ...volumes,
    ...[...nodesDisplacing(snapshot, pod), ...strained].map((one) => findingsOn(one, NODE_CHECK.id)),
  ]);
}

function severityOf(workload: Workload, { isHistory }: JobTrouble): Severity {
  if (isHistory) return 'info';
  const serves = workload.owner.kind !== Job.kind && workload.owner.kind !== Pod.kind;
  return serves && readinessOf(workload).ready === 0 ? 'critical' : 'warning';
}

function headline(workload: Workload, { failure }: JobTrouble): string {
  const { owner } = workload;
  if (failure) return `${nameOf(owner)} has failed`;
  if (owner.kind === Job.kind) return `${nameOf(owner)} cannot finish`;
  if (owner.kind === Pod.kind) return `${nameOf(owner)} is failing`;
  const { wanted, ready } = readinessOf(workload);
  return ready >= wanted && wanted > 0
    ? `${nameOf(owner)} cannot roll out`
    : `${nameOf(owner)} has ${ready} of ${count(Math.max(wanted, 1), 'pod')} ready`;
}

const describeFault = ({ pod, brief, detail }: PodFault) =>
  `Pod ${pod.metadata.name}${pod.spec?.nodeName ? ` on ${pod.spec.nodeName}` : ''}: ${brief}${detail ? `; ${detail}` : '.'}`;

export const podsFailing = defineCheck({
  id: 'pods-failing',
  area: 'cluster',
  title: 'Pods crash, cannot start or are refused',
  explanation: {
    detects:
      'Pods that crash, are killed for memory, lack their image or configuration, find no node, stay unready or cannot be created, and Jobs that fail. There is one finding for each owner; it is critical when no replica is ready.',
    why: 'A release only says that it timed out, and once it is Ready it says nothing. The reason is in the pod.',
    lookAlikes:
      'Young pods of a rollout, old restarts, evicted pods that were replaced, zero replicas, and a failed CronJob run followed by a success. VM launchers and disk importers are left to the VM and disk checks.',
    remedy:
      "Read the previous run's log, then change memory, image or configuration through the application's values. Helm or the operator undoes edits to the workload itself.",
    never: 'Do not delete the pods to see whether it helps: their logs and exit codes go with them.',
  },
  examines: [need(Pod), ...CONTROLLER_NEEDS],
  consults: [
    WARNING_EVENTS,
    need(Node),
    need(PersistentVolumeClaim),
    need(CronJob),
    need(ResourceQuota),
    need(TenantControlPlane),
  ],
  thresholds: POD_THRESHOLDS,
  subjects: ({ snapshot }) => workloadHeads(snapshot),
  examine(subject, context) {
    const { snapshot } = context;
    const workload = workloadOf(snapshot, subject);
    const { owner, object } = workload;
    if ((object && isDeleting(object)) || (Pod.is(subject) && (isLauncher(subject) || isDiskWorker(subject))))
      return undefined;
    const trouble = troubleOf(workload, context);
    const shortage = isBuiltIn(workload) ? shortageOf(workload, context) : undefined;
    const faults = trouble.faults.toSorted(mostTellingFirst);
    const [worst] = faults;
    const reason = (shortage?.refusal ? shortage : (worst ?? shortage))?.brief ?? trouble.failure?.reason;
    if (!reason && !trouble.failure) return undefined;
    const pods = faults.map(({ pod }) => pod);
    const fallen = unique(faults.flatMap(({ pod, type }) => (type === 'stranded' ? [nodeOf(snapshot, pod)] : [])));
    const causes = faults
      .filter(({ pod, type }) => type !== 'unready' || !fallen.some((node) => fellWith(pod, node)))
      .map((fault) => causesOf(fault, context));
    const remedy = [
      shortage?.refusal &&
        step(
          'Lift what the refusal names. The controller retries by itself, within 17 minutes.',
          eventsOf(workload.replicaSets.find((set) => conditionOf(set, 'ReplicaFailure')) ?? owner),
        ),
      ...(worst ? remedyFor(worst, snapshot) : [object && step('Read its conditions and events.', describe(object))]),
    ];
    const plane = Deployment.is(object) ? snapshot.get(TenantControlPlane, owner.namespace, owner.name) : undefined;
    return {
      resource: resourceFor(workload, pods),
      severity: severityOf(workload, trouble),
      summary: `${headline(workload, trouble)}${reason ? `: ${reason}` : ''}.`,
      evidence: [
        shortage?.refusal && `FailedCreate: ${shortage.refusal}`,
        ...faults.slice(0, MOST_PODS_SHOWN).map(describeFault),
        faults.length > MOST_PODS_SHOWN && `${count(faults.length - MOST_PODS_SHOWN, 'more pod')} failing.`,
        worst && defaultLimitNote(snapshot, worst),
        trouble.failure &&
          `${describeCondition(trouble.failure)}, ${context.ago(trouble.failure.lastTransitionTime)} ago.`,
        !worst && shortage?.detail,
      ],
      covers: [...pods, ...workload.replicaSets],
      causes: [
        // A pod that fails by itself is a fault of its own, whatever befell its siblings.
        ...(causes.every((links) => links.length > 0) ? causes.flat() : []),
        /violates PodSecurity/.test(shortage?.refusal ?? '') &&
          findingsOn(Namespace.ref(undefined, owner.namespace ?? ''), 'namespace-not-privileged'),
        Job.is(object) && findingsOn(object, 'opensearch-securityconfig-host'),
        // An API server exits, or stays unready, for as long as its etcd does not answer.
        (worst?.type === 'crash' || worst?.type === 'unready') && legacyEtcdLink(snapshot, plane?.spec?.dataStore),
      ],
      remedy,
      group: isBuiltIn(workload) || owner.kind === Pod.kind ? undefined : groupByOwner(workload, 'are failing', remedy),
    };
  },
});
