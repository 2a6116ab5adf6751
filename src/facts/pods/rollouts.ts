import { conditionIf, describeCondition } from '../../resources/conditions.js';
import { Deployment, StatefulSet } from '../../resources/kinds/workloads.js';
import type { Pod } from '../../resources/kinds/workloads.js';
import { labelOf } from '../../resources/object.js';
import type { KubeObject } from '../../resources/object.js';
import { containerOf, isSealed } from '../../resources/pods.js';
import type { Run } from '../run.js';
import type { PodContext, PodFault } from './fault.js';
import type { Shortage } from './missing-pods.js';
import { isUnready } from './readiness.js';
import { isLive } from './workloads.js';
import type { Workload } from './workloads.js';

const isObserved = ({ metadata, status }: KubeObject) =>
  (status?.observedGeneration ?? 0) >= (metadata.generation ?? 0);

/** A rollout that its own controller has given up on. */
export function overdueRollout(object: KubeObject | undefined, { ago }: Run): Shortage | undefined {
  const stalled = conditionIf(object, 'Progressing', 'False');
  if (!Deployment.is(object) || stalled?.reason !== 'ProgressDeadlineExceeded' || !isObserved(object)) return undefined;
  const { replicas: wanted = 1, paused } = object.spec ?? {};
  const { replicas = 0, updatedReplicas = 0, availableReplicas = 0 } = object.status ?? {};
  const isComplete = updatedReplicas >= wanted && replicas <= wanted && availableReplicas >= wanted;
  if (paused || wanted === 0 || isComplete) return undefined;
  const since = stalled.lastTransitionTime;
  return { brief: `its rollout passed its deadline ${ago(since)} ago`, detail: describeCondition(stalled), since };
}

/** Whether a Deployment has young, faultless pods of a newer template than all those that fail. */
export function isRollingForward(
  { object, pods }: Workload,
  faults: readonly PodFault[],
  { age, limits }: PodContext,
): boolean {
  const templateOf = (pod: Pod) => labelOf(pod, 'pod-template-hash');
  const failing = new Set(faults.map(({ pod }) => templateOf(pod)));
  const fresh = pods.filter((pod) => isLive(pod) && !failing.has(templateOf(pod)));
  const ages = (all: readonly Pod[]) => all.map(({ metadata }) => age(metadata.creationTimestamp));
  const limit = Math.min(limits.unready, ...ages(faults.map(({ pod }) => pod)));
  return (
    Deployment.is(object) &&
    isObserved(object) &&
    faults.length > 0 &&
    fresh.length > 0 &&
    fresh.length === object.status?.updatedReplicas &&
    ages(fresh).every((one) => one < limit)
  );
}

/**
 * Whether a StatefulSet holds a newer template than its unready pod. One that starts its pods in order waits for that
 * pod to be Ready before it replaces any, so the correction never arrives.
 */
export function isLeftBehind(set: KubeObject | undefined, pod: Pod): boolean {
  if (!StatefulSet.is(set) || !isObserved(set) || !isUnready(pod) || isSealed(pod)) return false;
  const { updateStrategy, podManagementPolicy } = set.spec ?? {};
  const revision = labelOf(pod, 'controller-revision-hash');
  const wanted = set.status?.updateRevision;
  const ordinal = Number(/\d+$/.exec(pod.metadata.name)?.[0]);
  return (
    Boolean(revision && wanted && revision !== wanted) &&
    podManagementPolicy !== 'Parallel' &&
    updateStrategy?.type !== 'OnDelete' &&
    ordinal >= (updateStrategy?.rollingUpdate?.partition ?? 0)
  );
}

export function describeLeftBehind(set: KubeObject | undefined, pod: Pod): string {
  const containers = StatefulSet.is(set) ? set.spec?.template?.spec?.containers : undefined;
  const changed = containers?.find(({ name, image }) => containerOf(pod, name)?.image !== image);
  const difference = changed?.image ? `, with image ${changed.image}` : '';
  return `The StatefulSet has a newer template than pod ${pod.metadata.name}${difference}, but never replaces a pod that is not Ready.`;
}
