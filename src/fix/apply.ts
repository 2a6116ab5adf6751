import { isDeepStrictEqual } from 'node:util';
import { conditionOf } from '../resources/conditions.js';
import { nameOf } from '../resources/object.js';
import { ApiError, hasStatus } from '../sources/live/api-error.js';
import type { ClusterObjects, LiveObject } from './cluster-objects.js';
import { listChange, pathText, valueAt } from './fields.js';
import type { Field } from './fields.js';
import type { Journal } from './journal.js';
import { Outdated } from './outcome-of.js';
import { ATTEMPTS, changesSomething, editOf, refusalIn, send } from './plan.js';
import type { Edit, Task } from './plan.js';
import { disclosed } from './withheld.js';

export interface Writer {
  readonly objects: ClusterObjects;
  readonly journal: Journal;
}

const readiness = (object: LiveObject | undefined) => conditionOf(object, 'Ready')?.status;
const phaseOf = (object: LiveObject | undefined) => valueAt(object, ['status', 'phase']);

/** Kubernetes sets and lifts taints of its own as a node goes and returns, so only those that the edit names count. */
const agreedIn = (field: Field) => (pathText(field.path) === 'spec.taints' ? listChange(field) : field.from);

/** Throws if what was agreed to is no longer what would happen. */
function confirm(planned: Edit, fresh: Edit, task: Task<Edit>): void {
  const [then, now] = [planned.seen, fresh.seen];
  if (now?.metadata.deletionTimestamp && !then?.metadata.deletionTimestamp) throw new Outdated('it is being deleted');
  if (!planned.wanted && then?.metadata.generation !== now?.metadata.generation)
    throw new Outdated('it was edited after the plan was made');
  // A claim that was Pending held no data. Once it is Bound, it may.
  if (!planned.wanted && phaseOf(now) !== phaseOf(then))
    throw new Outdated('its phase has changed since the plan was made');
  // A node that is back must not be fenced, nor a pod that has recovered deleted.
  if (task.risk !== 'safe' && readiness(now) === 'True' && readiness(then) !== 'True')
    throw new Outdated('it has become Ready since the plan was made');
  const shown = new Map(planned.fields.map((field) => [pathText(field.path), agreedIn(field)]));
  const moved = fresh.fields.find((field) => {
    const name = pathText(field.path);
    return !shown.has(name) || !isDeepStrictEqual(shown.get(name), agreedIn(field));
  });
  if (moved && !task.again) throw new Outdated(`${pathText(moved.path)} was changed after the plan was made`);
}

/** Only an answer of the 400s proves that nothing was stored. */
const isRefusal = (error: unknown) => error instanceof ApiError && (error.status ?? 500) < 500;

async function make({ objects, journal }: Writer, planned: Edit, task: Task<Edit>, incident?: string) {
  const intent = { ...planned, uid: planned.uid ?? planned.seen?.metadata.uid };
  for (let attempt = 1; ; attempt++) {
    const edit = editOf(intent, await objects.get(planned.target));
    if (!changesSomething(edit)) return false;
    confirm(planned, edit, task);
    const { target, seen, wanted, fields } = edit;
    const settle = await journal.begin({
      incident,
      step: task.description,
      risk: task.risk,
      target,
      uid: seen?.metadata.uid,
      ...(!wanted && { deletes: true }),
      fields: fields.map((field) => ({ ...disclosed(field), path: [...field.path] })),
    });
    try {
      await send(objects, edit, false);
    } catch (error) {
      if (!isRefusal(error))
        throw new Outdated(`${refusalIn(error, seen)}, so the change may or may not have been made`);
      await settle('refused');
      if (hasStatus(error, 409) && attempt < ATTEMPTS) continue;
      throw error;
    }
    await settle('made');
    return true;
  }
}

/** Makes a task's edits in turn, and stops at the first that fails. */
export async function applyTask(
  writer: Writer,
  task: Task<Edit>,
  incident: string | undefined,
  onProgress?: (status: string) => void,
): Promise<{ changed: number; failure?: string }> {
  let changed = 0;
  for (const [index, edit] of task.edits.entries()) {
    onProgress?.(`${index + 1} of ${task.edits.length}, ${nameOf(edit.target)}`);
    try {
      if (await make(writer, edit, task, incident)) changed++;
    } catch (error) {
      return { changed, failure: `${nameOf(edit.target)}: ${refusalIn(error, edit.seen)}` };
    }
  }
  return { changed };
}
