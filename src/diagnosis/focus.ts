import type { Area } from '../checks/check.js';
import { Namespace } from '../resources/kinds/core.js';
import { keyOf, refOf } from '../resources/object.js';
import type { Referent } from '../resources/object.js';
import { getOrAdd, reachable } from '../support/collections.js';
import { objectsOf } from './draft.js';
import type { Draft } from './draft.js';

/** What a command is about. Every check still runs, so that causes in other areas are found. */
export interface Focus {
  /** The areas whose checks it answers for. */
  readonly areas: readonly Area[];
  /** With these, the findings on them in any area; without, the findings of the areas and their symptoms. */
  readonly objects?: readonly Referent[];
}

const withCauses = (drafts: Iterable<Draft>) => reachable(drafts, ({ causes }) => causes);

function inFocus(drafts: readonly Draft[], { areas, objects }: Focus): Set<Draft> {
  if (objects) {
    const keys = new Set(objects.map(keyOf));
    return withCauses(drafts.filter((draft) => objectsOf(draft).some((object) => keys.has(keyOf(object)))));
  }
  const symptoms = new Map<Draft, Draft[]>();
  for (const draft of drafts) for (const cause of draft.causes) getOrAdd(symptoms, cause, () => []).push(draft);
  const own = drafts.filter(({ check }) => areas.includes(check.area));
  return withCauses(reachable(own, (draft) => symptoms.get(draft) ?? []));
}

function inNamespace(drafts: readonly Draft[], namespace: string): Set<Draft> {
  const itself = keyOf(Namespace.ref(undefined, namespace));
  const isInside = (object: Referent) => refOf(object).namespace === namespace || keyOf(object) === itself;
  return withCauses(drafts.filter((draft) => objectsOf(draft).some(isInside) || draft.verdict.hurts?.some(isInside)));
}

/** The findings that concern a namespace and a focus, with all their causes. */
export function narrow(drafts: readonly Draft[], namespace: string | undefined, focus: Focus | undefined): Draft[] {
  const only = (among: readonly Draft[], kept: Set<Draft> | undefined) =>
    among.filter((draft) => kept?.has(draft) ?? true);
  const local = only(drafts, namespace ? inNamespace(drafts, namespace) : undefined);
  return only(local, focus && inFocus(local, focus));
}
