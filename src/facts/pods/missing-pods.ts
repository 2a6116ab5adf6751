import { conditionIf, conditionOf, describeCondition, isReady, isTrue } from '../../resources/conditions.js';
import { Deployment, Job } from '../../resources/kinds/workloads.js';
import type { KubeObject } from '../../resources/object.js';
import { lastSeen, warningsAbout } from '../../snapshot/events.js';
import { present } from '../../support/collections.js';
import { earliest, latest } from '../../support/time.js';
import type { MissingReference, Onset, PodContext } from './fault.js';
import { describeMissing, missingIn } from './missing-references.js';
import { isLive, replicasOf } from './workloads.js';
import type { Workload } from './workloads.js';

/** Whether a built-in controller has fewer pods than it wants. Undefined for other objects. */
export function lacksPods(object: KubeObject): boolean | undefined {
  if (Job.is(object))
    return !object.status?.active && !object.spec?.suspend && !isTrue(object, 'Complete') && !isTrue(object, 'Failed');
  const replicas = replicasOf(object);
  return replicas && replicas.wanted > 0 && (replicas.made < replicas.wanted || isTrue(object, 'ReplicaFailure'));
}

export interface Shortage extends Onset {
  readonly brief: string;
  /** The API server's answer to the controller, if it is still known. */
  readonly refusal?: string;
  readonly missing?: MissingReference;
  readonly detail?: string;
}

function refusedCreation({ object, replicaSets, pods }: Workload, context: PodContext): Shortage | undefined {
  const { snapshot, age, ago, limits } = context;
  const short = present([...replicaSets, object]).filter(lacksPods);
  const [condition] = present(short.map((one) => conditionIf(one, 'ReplicaFailure', 'True')));
  // A StatefulSet that got past a refusal is short of pods again while it starts them one by one.
  const newestPod = age(latest(pods.map(({ metadata }) => metadata.creationTimestamp))) || Infinity;
  const events = short
    .flatMap((one) => warningsAbout(snapshot, one, 'FailedCreate'))
    .filter((event) => age(lastSeen(event)) <= newestPod);
  const since =
    condition?.lastTransitionTime ??
    earliest(events.map((event) => event.firstTimestamp ?? event.metadata.creationTimestamp));
  if (!condition && events.length === 0) return undefined;
  // The condition keeps the first refusal; an event has the latest.
  const refusal = events[0]?.message ?? condition?.message;
  const missing = missingIn(refusal);
  const brief = `new pods have been refused for ${ago(since)}${missing ? `, as ${describeMissing(missing)}` : ''}`;
  return { brief, refusal, missing, since, grace: limits.failing };
}

/** What the controller's status alone shows, for when events have expired or pods were not read. */
function unexplainedShortage({ object, pods }: Workload, { age, ago, limits }: PodContext): Shortage | undefined {
  const replicas = replicasOf(object);
  const live = pods.filter(isLive);
  if (!object || !replicas || live.length >= replicas.wanted || !pods.every((pod) => isReady(pod) || !isLive(pod)))
    return undefined;
  const unavailable = Deployment.is(object) && pods.length === 0 && conditionIf(object, 'Available', 'False');
  if (unavailable && age(unavailable.lastTransitionTime) >= limits.unready)
    return {
      brief: `it has been unavailable for ${ago(unavailable.lastTransitionTime)}`,
      detail: describeCondition(unavailable),
      since: unavailable.lastTransitionTime,
    };
  const lastChange = latest([
    object.metadata.creationTimestamp,
    ...(object.status?.conditions ?? []).map((one) => one.lastUpdateTime ?? one.lastTransitionTime),
    ...pods.map((pod) => pod.metadata.deletionTimestamp ?? conditionOf(pod, 'Ready')?.lastTransitionTime),
  ]);
  const isObserved = object.status?.observedGeneration === (object.metadata.generation ?? 0);
  if (!isObserved || !lacksPods(object) || isTrue(object, 'ReplicaFailure') || age(lastChange) < limits.unready)
    return undefined;
  return {
    brief: `only ${replicas.made} of its pods were created`,
    detail: 'No event says why; events expire after an hour.',
  };
}

export const shortageOf = (workload: Workload, context: PodContext): Shortage | undefined =>
  refusedCreation(workload, context) ?? unexplainedShortage(workload, context);
