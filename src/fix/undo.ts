import { isDeepStrictEqual } from 'node:util';
import { floorOf, highest, OUT_OF_SERVICE } from '../remedies/risk.js';
import type { Risk } from '../remedies/risk.js';
import { keyOf, nameOf } from '../resources/object.js';
import { groupBy, unique } from '../support/collections.js';
import type { ClusterObjects, LiveObject } from './cluster-objects.js';
import { pathText, restored, valueAt, withValue } from './fields.js';
import type { Field } from './fields.js';
import type { Entry } from './journal.js';
import { whyLasting } from './outcome-of.js';
import type { Intent, Job, Task } from './plan.js';

export interface Undo {
  readonly job: Job;
  /** What stays as it is, and why: a sentence each. */
  readonly remains: readonly string[];
}

const holds = (object: unknown, { path }: Field, value: unknown) => isDeepStrictEqual(valueAt(object, path), value);

/** Puts back the fields that still hold what `fix` wrote. */
const restoring = (fields: readonly Field[]) => (object: unknown) =>
  fields.reduce((result, field) => (holds(result, field, field.to) ? restored(result, field) : result), object);

function riskOf({ risk, target, fields }: Entry): Risk {
  const merge = fields.reduce((patch: unknown, { path, from }) => withValue(patch, path, from ?? null), {});
  const isFencing = fields.some(({ from, to }) => [from, to].map(namesOutOfService).join() === 'true,false');
  const floor = floorOf({ type: 'patch', targets: [target], change: { merge: merge as Record<string, unknown> } });
  // Taking a destructive change back loses nothing more.
  return highest(risk === 'safe' ? 'safe' : 'disruptive', floor, isFencing ? 'destructive' : 'safe');
}

const namesOutOfService = (value: unknown) => JSON.stringify(value ?? '').includes(OUT_OF_SERVICE);

/** Sorts a journal's changes, the last first, into what can be put back and what stays. */
export async function undoOf(objects: ClusterObjects, journal: readonly Entry[]): Promise<Undo> {
  const entries = journal.filter(({ incident, outcome }) => incident && outcome !== 'refused').toReversed();
  const targets = [...groupBy(entries, ({ target }) => keyOf(target))];
  const read = async ([key, [entry]]: (typeof targets)[number]) =>
    [key, entry && (await objects.get(entry.target))] as const;
  const foreseen = new Map<string, LiveObject | undefined>(await Promise.all(targets.map(read)));
  const remains: string[] = [];

  const intentFor = ({ target, uid, deletes, fields, outcome }: Entry): Intent | undefined => {
    const object = foreseen.get(keyOf(target));
    const stays = (what: string) => void remains.push(`${nameOf(target)}: ${what}.`);
    const isThere = object !== undefined && object.metadata.uid === uid;
    if (deletes) return isThere && !outcome && !object.metadata.deletionTimestamp ? undefined : stays('it was deleted');
    if (!isThere) return stays('it no longer exists');
    const restorable = fields.filter((field) => {
      if (!field.withheld && holds(object, field, field.from)) return false;
      const why =
        whyLasting(target, field) ?? (holds(object, field, field.to) ? undefined : 'it has been changed since');
      if (why) stays(`${pathText(field.path)} stays, as ${why}`);
      return !why;
    });
    if (restorable.length === 0) return undefined;
    foreseen.set(keyOf(target), restoring(restorable)(object) as LiveObject);
    return { target, uid, wanted: restoring(restorable) };
  };

  const undoable = entries.flatMap((entry) => {
    const intent = intentFor(entry);
    return intent ? [{ entry, intent }] : [];
  });
  const tasks = [...groupBy(undoable, ({ entry }) => entry.step)].map(([step, all]): Task => ({
    description: `Undo: ${step}`,
    risk: highest(...unique(all.map(({ entry }) => riskOf(entry)))),
    edits: all.map(({ intent }) => intent),
  }));
  return { job: { title: 'Put back what the journal records.', tasks }, remains: unique(remains) };
}
