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
  /** Single checks of other areas that it answers for too. */
  readonly checks?: readonly string[];
  /** With these, the findings on them in any area; without, the findings of the areas. */
  readonly objects?: readonly Referent[];
  /** Also shows what those findings cause. On by default without `objects`. */
  readonly symptoms?: boolean;
  /** Its objects count also where they lie outside `-n`. */
  readonly beyondNamespace?: boolean;
}

const withCauses = (drafts: Iterable<Draft>) => reachable(drafts, ({ causes }) => causes);

function inFocus(drafts: readonly Draft[], { areas, objects, symptoms = !objects }: Focus): Set<Draft> {
  const keys = objects && new Set(objects.map(keyOf));
  // A page about objects also shows what hurts them, such as their node, before they have a finding of their own.
  const concerns = (draft: Draft) => [...objectsOf(draft), ...((!symptoms && draft.verdict.hurts) || [])];
  const own = drafts.filter((draft) =>
    keys ? concerns(draft).some((object) => keys.has(keyOf(object))) : areas.includes(draft.check.area),
  );
  if (!symptoms) return withCauses(own);
  const caused = new Map<Draft, Draft[]>();
  for (const draft of drafts) for (const cause of draft.causes) getOrAdd(caused, cause, () => []).push(draft);
  return withCauses(reachable(own, (draft) => caused.get(draft) ?? []));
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
  const local = only(drafts, namespace && !focus?.beyondNamespace ? inNamespace(drafts, namespace) : undefined);
  return only(local, focus && inFocus(local, focus));
}
