import type { Wait } from '../remedies/operation.js';
import type { Risk } from '../remedies/risk.js';
import { keyOf } from '../resources/object.js';
import type { ObjectRef } from '../resources/object.js';
import { ApiError, hasStatus } from '../sources/live/api-error.js';
import type { ClusterObjects, LiveObject } from './cluster-objects.js';
import { differences, mergePatchFor } from './fields.js';
import type { Field } from './fields.js';
import { Outdated } from './outcome-of.js';
import { scrubRefusal } from './withheld.js';

/** What a step wants of one object. */
export interface Intent {
  readonly target: ObjectRef;
  /** The object that was diagnosed, or changed before. Another of that name is left alone. */
  readonly uid?: string;
  readonly subresource?: string;
  /** The object as it should be. Without this, it is deleted. May throw Outdated. */
  readonly wanted?: (object: LiveObject) => unknown;
}

/** An intent, held against the object as it was read. */
export interface Edit extends Intent {
  readonly seen?: LiveObject;
  readonly fields: readonly Field[];
  /** Why it cannot be made, as a clause. */
  readonly refusal?: string;
  /** The plan expects an earlier task, which may yet be left, to have changed the object. */
  readonly followsAnother?: boolean;
}

export interface Task<Work extends Intent = Intent> {
  readonly description: string;
  readonly risk: Risk;
  readonly onlyIf?: string;
  readonly standsAlone?: boolean;
  /** Its values are expected to change between the plan and its turn. */
  readonly again?: boolean;
  /** As the report prints it, for whoever takes the step by hand. */
  readonly command?: string;
  /** A task with neither these nor a wait is a person's. */
  readonly edits: readonly Work[];
  readonly wait?: Wait;
  /** Why some or all of the step's targets were left out. */
  readonly leftOut?: string;
}

/** The tasks for one incident, or of one undo. */
export interface Job<Work extends Intent = Intent> {
  readonly incident?: string;
  readonly title: string;
  readonly tasks: readonly Task<Work>[];
}

export const changesSomething = ({ wanted, seen, fields }: Edit): boolean =>
  wanted ? fields.length > 0 : seen !== undefined && !seen.metadata.deletionTimestamp;

/** Throws Outdated if the object is not the one meant. */
export function editOf(intent: Intent, seen: LiveObject | undefined): Edit {
  const isAnother = seen && intent.uid && seen.metadata.uid !== intent.uid;
  // What was to be deleted is gone, also when a namesake has taken its place.
  if (!intent.wanted) return { ...intent, seen: isAnother ? undefined : seen, fields: [] };
  if (!seen) throw new Outdated('it does not exist');
  if (isAnother) throw new Outdated('it was replaced by another of that name');
  return { ...intent, seen, fields: differences(seen, intent.wanted(seen)) };
}

export async function send(objects: ClusterObjects, edit: Edit, dryRun: boolean): Promise<void> {
  const { target, seen, wanted, fields, subresource } = edit;
  if (!seen) return;
  if (wanted) await objects.patch(target, seen, mergePatchFor(wanted(seen), fields), { dryRun, subresource });
  else await objects.delete(target, seen, { dryRun });
}

export function refusalIn(error: unknown, about?: LiveObject): string {
  if (error instanceof Outdated) return error.message;
  if (!(error instanceof ApiError)) throw error;
  return scrubRefusal(error.said ?? error.message, about);
}

/** A controller's status update changes the version too, so a conflict alone says little. */
export const ATTEMPTS = 5;

/** Reads the target, and has the server try the change without storing it. */
export async function rehearse(objects: ClusterObjects, intent: Intent): Promise<Edit> {
  let edit: Edit = { ...intent, fields: [], refusal: undefined };
  for (let attempt = 1; ; attempt++) {
    try {
      edit = { ...editOf(intent, await objects.get(intent.target)), refusal: undefined };
      if (changesSomething(edit)) await send(objects, edit, true);
      return edit;
    } catch (error) {
      if (!hasStatus(error, 409) || attempt === ATTEMPTS) return { ...edit, refusal: refusalIn(error, edit.seen) };
    }
  }
}

/** Rehearses every task. One that follows another on the same object shows the values that the earlier one leaves. */
export async function planJobs(objects: ClusterObjects, jobs: readonly Job[]): Promise<Job<Edit>[]> {
  const foreseen = new Map<string, LiveObject>();
  const afterEarlier = (edit: Edit): Edit => {
    const { wanted, target, seen } = edit;
    if (!wanted || !seen || edit.refusal) return edit;
    const before = foreseen.get(keyOf(target)) ?? seen;
    try {
      const after = wanted(before) as LiveObject;
      foreseen.set(keyOf(target), after);
      return { ...edit, fields: differences(before, after), followsAnother: before !== seen };
    } catch (error) {
      return { ...edit, refusal: refusalIn(error) };
    }
  };
  const rehearseTask = async (task: Task) => ({
    ...task,
    edits: await Promise.all(task.edits.map((intent) => rehearse(objects, intent))),
  });
  const rehearsed = await Promise.all(
    jobs.map(async (job) => ({ ...job, tasks: await Promise.all(job.tasks.map(rehearseTask)) })),
  );
  return rehearsed.map((job) => ({
    ...job,
    tasks: job.tasks.map((task) => ({ ...task, edits: task.edits.map(afterEarlier) })),
  }));
}
