import { parseTime, SECOND } from '../support/time.js';
import { describeCondition } from './conditions.js';
import type { PersistentVolumeClaim } from './kinds/storage.js';
import type { Service } from './kinds/network.js';
import type { DaemonSet, Deployment, Job, Pod, ReplicaSet, StatefulSet } from './kinds/workloads.js';
import { isDeleting, kindIdOf } from './object.js';
import type { Condition, KubeObject } from './object.js';

/** How Flux judges an object while it waits, and by which rule. */
export interface Kstatus {
  readonly status: 'Current' | 'InProgress' | 'Failed' | 'Terminating' | 'Unknown';
  readonly rule: 'deletion' | 'generation' | 'condition' | 'kind' | 'ready' | 'default';
  readonly detail: string;
}

const byKind =
  (status: Kstatus['status']) =>
  (detail: string): Kstatus => ({ status, rule: 'kind', detail });
const [current, inProgress, failed] = [byKind('Current'), byKind('InProgress'), byKind('Failed')];

/** The library looks at every condition, so one that repeats a type counts too. */
const matching = (object: KubeObject, wanted: Pick<Condition, 'type' | 'status' | 'reason'>) =>
  object.status?.conditions?.find((condition) =>
    Object.entries(wanted).every(([key, value]) => condition[key as keyof typeof wanted] === value),
  );

/** The first count that is short of what is wanted. */
function shortOf(wanted: number, counts: Record<string, number | undefined>): Kstatus | undefined {
  const [what, actual = 0] = Object.entries(counts).find(([, value = 0]) => value < wanted) ?? [];
  return what ? inProgress(`${actual} of ${wanted} replicas ${what}`) : undefined;
}

const surplus = (wanted: number, actual = 0) =>
  actual > wanted ? inProgress(`${actual - wanted} old replicas still run`) : undefined;

const NO_DEADLINE = 2 ** 31 - 1;

function deployment(object: Deployment): Kstatus {
  const { spec: { replicas = 1, progressDeadlineSeconds = NO_DEADLINE } = {}, status = {} } = object;
  if (matching(object, { type: 'Progressing', reason: 'ProgressDeadlineExceeded' }))
    return failed('its progress deadline has passed');
  const rolledOut =
    progressDeadlineSeconds === NO_DEADLINE ||
    matching(object, { type: 'Progressing', status: 'True', reason: 'NewReplicaSetAvailable' });
  return (
    shortOf(replicas, { exist: status.replicas, 'are updated': status.updatedReplicas }) ??
    surplus(replicas, status.replicas) ??
    shortOf(status.updatedReplicas ?? 0, { 'are available': status.availableReplicas }) ??
    shortOf(replicas, { 'are ready': status.readyReplicas }) ??
    (rolledOut && matching(object, { type: 'Available', status: 'True' })
      ? current('rolled out')
      : inProgress('its rollout is not reported complete'))
  );
}

function statefulSet({ spec: { replicas = 1, updateStrategy } = {}, status = {} }: StatefulSet): Kstatus {
  if (updateStrategy?.type === 'OnDelete') return current('OnDelete is never waited for');
  const unready =
    shortOf(replicas, { exist: status.replicas, 'are ready': status.readyReplicas }) ??
    surplus(replicas, status.replicas);
  const partition = updateStrategy?.rollingUpdate?.partition ?? -1;
  if (partition !== -1)
    return unready ?? shortOf(replicas - partition, { 'are updated': status.updatedReplicas }) ?? current('rolled out');
  return (
    unready ??
    shortOf(replicas, { 'are current': status.currentReplicas }) ??
    ((status.currentRevision ?? '') === (status.updateRevision ?? '')
      ? current('rolled out')
      : inProgress('its pods are of two revisions'))
  );
}

function daemonSet({ metadata, status = {} }: DaemonSet): Kstatus {
  const { observedGeneration, desiredNumberScheduled: desired = -1 } = status;
  if (metadata.generation === undefined || observedGeneration === undefined || desired === -1) {
    return inProgress('its controller has not seen it yet');
  }
  const counts = {
    'are scheduled': status.currentNumberScheduled,
    'are updated': status.updatedNumberScheduled,
    'are available': status.numberAvailable,
    'are ready': status.numberReady,
  };
  return shortOf(desired, counts) ?? current('rolled out');
}

function replicaSet(object: ReplicaSet): Kstatus {
  const { spec: { replicas = 1 } = {}, status = {} } = object;
  const refusal = matching(object, { type: 'ReplicaFailure', status: 'True' });
  if (refusal) return inProgress(describeCondition(refusal));
  const counts = {
    exist: status.fullyLabeledReplicas,
    'are available': status.availableReplicas,
    'are ready': status.readyReplicas,
  };
  return shortOf(replicas, counts) ?? surplus(replicas, status.replicas) ?? current('available');
}

const SCHEDULING_WINDOW = 15 * SECOND;

function pod(object: Pod, now: number): Kstatus {
  const { phase = '', containerStatuses = [] } = object.status ?? {};
  if (phase === 'Succeeded' || phase === 'Failed') return current('finished');
  if (phase === 'Running') {
    if (matching(object, { type: 'Ready', status: 'True' })) return current('Ready');
    const crashes = containerStatuses.some(({ name, state }) => name && state?.waiting?.reason === 'CrashLoopBackOff');
    return crashes ? failed('a container is in CrashLoopBackOff') : inProgress('running but not Ready');
  }
  if (phase !== 'Pending') return phase ? byKind('Unknown')(`phase ${phase}`) : inProgress('it has no phase yet');
  const isOld = now - (parseTime(object.metadata.creationTimestamp) ?? 0) >= SCHEDULING_WINDOW;
  const unschedulable = matching(object, { type: 'PodScheduled', status: 'False' })?.reason === 'Unschedulable';
  return unschedulable && isOld ? failed('it cannot be scheduled') : inProgress('Pending');
}

function job(object: Job): Kstatus {
  const end = object.status?.conditions?.find(
    ({ type, status }) => status === 'True' && (type === 'Complete' || type === 'Failed'),
  );
  if (end) return end.type === 'Complete' ? current('complete') : failed(describeCondition(end));
  return object.status?.startTime ? current('started') : inProgress('not started');
}

function customResourceDefinition(object: KubeObject): Kstatus {
  for (const condition of object.status?.conditions ?? []) {
    const { type, status, reason } = condition;
    if (type === 'Established' && status === 'True') return current('established');
    const refused = type === 'NamesAccepted' || (type === 'Established' && reason !== 'Installing');
    if (refused && status === 'False') return failed(describeCondition(condition));
  }
  return inProgress('not established');
}

const always = () => current('its kind is never waited for');

const KIND_RULES: Readonly<Record<string, (object: KubeObject, now: number) => Kstatus>> = {
  'Deployment.apps': deployment,
  'StatefulSet.apps': statefulSet,
  'DaemonSet.apps': daemonSet,
  'ReplicaSet.apps': replicaSet,
  'Deployment.extensions': deployment,
  'DaemonSet.extensions': daemonSet,
  'ReplicaSet.extensions': replicaSet,
  Pod: pod,
  'Job.batch': job,
  'CustomResourceDefinition.apiextensions.k8s.io': customResourceDefinition,
  PersistentVolumeClaim: ({ status }: PersistentVolumeClaim) =>
    status?.phase === 'Bound' ? current('Bound') : inProgress(`${status?.phase ?? 'Pending'}, not Bound`),
  Service: ({ spec }: Service) =>
    spec?.type === 'LoadBalancer' && !spec.clusterIP ? inProgress('it has no cluster IP') : current('served'),
  Secret: always,
  ConfigMap: always,
  'CronJob.batch': always,
  'PodDisruptionBudget.policy': always,
};

/** Replays the rules of fluxcd/cli-utils. The first that matches decides. */
export function kstatus(object: KubeObject, now: number): Kstatus {
  if (isDeleting(object)) return { status: 'Terminating', rule: 'deletion', detail: 'it is being deleted' };
  const { generation } = object.metadata;
  const { observedGeneration, conditions = [] } = object.status ?? {};
  if (generation !== undefined && observedGeneration !== undefined && observedGeneration !== generation) {
    return {
      status: 'InProgress',
      rule: 'generation',
      detail: `observedGeneration is ${observedGeneration}, generation is ${generation}`,
    };
  }
  const abnormal = conditions.find(
    ({ type, status }) => status === 'True' && (type === 'Reconciling' || type === 'Stalled'),
  );
  if (abnormal)
    return {
      status: abnormal.type === 'Stalled' ? 'Failed' : 'InProgress',
      rule: 'condition',
      detail: describeCondition(abnormal),
    };
  const id = kindIdOf(object);
  const rule = Object.hasOwn(KIND_RULES, id) ? KIND_RULES[id] : undefined;
  if (rule) return rule(object, now);
  const ready = conditions.find(
    ({ type, status = '' }) => type === 'Ready' && ['True', 'False', 'Unknown'].includes(status),
  );
  if (!ready) return { status: 'Current', rule: 'default', detail: 'it reports no readiness' };
  return ready.status === 'True'
    ? { status: 'Current', rule: 'ready', detail: 'Ready' }
    : { status: 'InProgress', rule: 'ready', detail: describeCondition(ready) };
}
