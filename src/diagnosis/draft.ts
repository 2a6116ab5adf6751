import type { Check } from '../checks/check.js';
import type { Step } from '../remedies/step.js';
import { keyOf } from '../resources/object.js';
import type { ObjectRef, Referent } from '../resources/object.js';
import { getOrAdd, unique } from '../support/collections.js';
import type { Maybe } from '../support/collections.js';
import type { Group, Severity, Verdict } from '../verdicts/verdict.js';

/** A finding while it is linked and grouped. */
export interface Draft {
  readonly id: string;
  readonly check: Check;
  readonly resource: ObjectRef;
  readonly verdict: Verdict;
  readonly early?: true;
  /** The group that it joins with its kin, in place of its verdict's. */
  kin?: Group;
  severity: Severity;
  causes: Draft[];
}

export const findingId = (checkId: string, resource: Referent): string => `${checkId}:${keyOf(resource)}`;

/** The objects that a finding speaks for. */
export const objectsOf = ({ resource, verdict }: Draft): Referent[] => [resource, ...(verdict.covers ?? [])];

/** A copy whose remedy, and that of its group, has passed through `amend`. */
export function withRemedy(draft: Draft, amend: (own: readonly Maybe<Step>[]) => Maybe<Step>[]): Draft {
  const { remedy, group } = draft.verdict;
  const amended: Group | undefined = group && {
    ...group,
    describe(...given) {
      const told = group.describe(...given);
      return { ...told, remedy: amend(told.remedy) };
    },
  };
  return { ...draft, verdict: { ...draft.verdict, remedy: amend(remedy), group: amended } };
}

export function draftsByObject(drafts: readonly Draft[]): Map<string, Draft[]> {
  const index = new Map<string, Draft[]>();
  for (const draft of drafts) {
    for (const key of unique(objectsOf(draft).map(keyOf))) getOrAdd(index, key, () => []).push(draft);
  }
  return index;
}
