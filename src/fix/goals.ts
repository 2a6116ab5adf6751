import { setTimeout as sleep } from 'node:timers/promises';
import type { Goal, Wait } from '../remedies/operation.js';
import { conditionOf } from '../resources/conditions.js';
import { nameOf } from '../resources/object.js';
import { ApiError } from '../sources/live/api-error.js';
import { formatDuration, SECOND } from '../support/time.js';
import { listOf } from '../support/words.js';
import type { ClusterObjects, LiveObject } from './cluster-objects.js';
import { valueAt } from './fields.js';

const isObserved = (observed: number | undefined, { metadata }: LiveObject) =>
  observed === undefined || observed >= (metadata.generation ?? 0);

/** As `kubectl rollout status` decides it. */
function hasRolledOut(workload: LiveObject): boolean {
  const of = (part: 'spec' | 'status', field: string) => Number(valueAt(workload, [part, field]) ?? 0);
  if (!isObserved(of('status', 'observedGeneration'), workload)) return false;
  if (workload.kind === 'DaemonSet')
    return (
      Math.min(of('status', 'updatedNumberScheduled'), of('status', 'numberAvailable')) >=
      of('status', 'desiredNumberScheduled')
    );
  const wanted = of('spec', 'replicas');
  const updated = of('status', 'updatedReplicas');
  if (workload.kind === 'StatefulSet') {
    const kept = Number(valueAt(workload, ['spec', 'updateStrategy', 'rollingUpdate', 'partition']) ?? 0);
    return of('status', 'readyReplicas') >= wanted && updated >= wanted - kept;
  }
  return updated >= wanted && of('status', 'replicas') <= updated && of('status', 'availableReplicas') >= updated;
}

const PATH_STEP = /\.((?:[\w/-]|\\\.)+)|\[\*\]|\[\?\(@\.(\w+)=="([^"]*)"\)\]/g;

/** Follows as much of JSONPath as a goal may hold: keys (with `\.` for a dot), `[*]` and `[?(@.key=="value")]`. */
const valuesAt = (root: unknown, path: string): unknown[] =>
  [...path.matchAll(PATH_STEP)].reduce(
    (found, [, key, tested, wanted]) =>
      key
        ? found.map((one) => valueAt(one, [key.replaceAll('\\.', '.')]))
        : found.flat().filter((item) => !tested || valueAt(item, [tested]) === wanted),
    [root],
  );

export function hasReached(goal: Goal, object: LiveObject | undefined): boolean {
  if (!object) return goal.is === 'deleted';
  if (goal.is === 'rollout') return hasRolledOut(object);
  if (goal.is === 'field') return valuesAt(object, goal.path).map(String).includes(goal.value);
  if (goal.is !== 'condition') return false;
  const [type = '', status = 'True'] = goal.condition.split('=');
  const condition = conditionOf(object, type);
  return condition?.status?.toLowerCase() === status.toLowerCase() && isObserved(condition.observedGeneration, object);
}

/** Undefined once every target has reached the goal; else a clause that names those which did not in time. */
export async function waitFor(
  objects: ClusterObjects,
  { goal, targets, timeout }: Wait,
  onProgress?: (status: string) => void,
): Promise<string | undefined> {
  const start = performance.now();
  const isThere = (target: Wait['targets'][number]) =>
    objects.get(target).then(
      (object) => hasReached(goal, object),
      (error: unknown) => {
        // What was restarted may be the server itself.
        if (error instanceof ApiError) return false;
        throw error;
      },
    );
  for (let pending = targets; ; await sleep(SECOND)) {
    const reached = await Promise.all(pending.map(isThere));
    pending = pending.filter((_, index) => !reached[index]);
    if (pending.length === 0) return undefined;
    const [names, elapsed] = [listOf(pending.map(nameOf), 2), performance.now() - start];
    if (elapsed >= timeout) return `${names} did not get there in ${formatDuration(timeout)}`;
    onProgress?.(`${names}, ${formatDuration(elapsed)} of ${formatDuration(timeout)}`);
  }
}
