import { valuesOriginOf } from '../facts/releases/values-origin.js';
import type { Run } from '../facts/run.js';
import { KNOWN_CAUSES } from '../remedies/known-causes/index.js';
import type { KnownCause } from '../remedies/known-causes/known-cause.js';
import { isFixed, linkOf, upgradeStep } from '../remedies/known-causes/versions.js';
import { isChange } from '../remedies/operation.js';
import type { Step } from '../remedies/step.js';
import { Pod } from '../resources/kinds/workloads.js';
import { keyOf, nameOf } from '../resources/object.js';
import { present, unique } from '../support/collections.js';
import type { Maybe } from '../support/collections.js';
import type { Draft } from './draft.js';
import { objectsOf, withRemedy } from './draft.js';

// Each line is tried against the whole table. A check's own facts come first, and quoted logs last.
const MOST_LINES = 60;

function recognise({ resource, verdict }: Draft, { version }: Run) {
  const all = unique(present([verdict.summary, ...verdict.evidence]));
  const lines = all.length > MOST_LINES ? [...all.slice(0, MOST_LINES / 2), ...all.slice(-MOST_LINES / 2)] : all;
  const key = keyOf(resource);
  const applies = ({ about, alongWith }: KnownCause) =>
    (!about || about.test(key)) && (!alongWith || lines.some((line) => alongWith.test(line)));
  for (const cause of KNOWN_CAUSES) {
    const line = applies(cause) && lines.find((one) => cause.signature.test(one) && !cause.unless?.test(one));
    if (line && !isFixed(cause, version)) return { cause, parts: cause.signature.exec(line)?.groups ?? {} };
  }
  return undefined;
}

/** A change that stands alone is a retry or a stopgap. */
const isCure = ({ operation, onlyIf, standsAlone }: Step) => isChange(operation) && !onlyIf && !standsAlone;

const isDrastic = ({ risk }: Step) => risk === 'destructive';

/**
 * Adds what a known signature in the finding means, and its remedy. Call it before drafts are linked.
 * A check that has its own cure knows more than a signature does, so that cure only gains the step to upgrade.
 * Nor are two ways to destroy data offered for one fault.
 */
export function withKnownCause(draft: Draft, run: Run): Draft {
  const match = recognise(draft, run);
  if (!match) return draft;
  const { cause, parts } = match;
  const { resource, verdict } = draft;
  const { snapshot } = run;
  const object = snapshot.find(resource);
  const name = nameOf(resource);
  const origin = object && valuesOriginOf(snapshot, object);
  const settings = origin?.text ?? `the settings of ${name}`;
  const pods = objectsOf(draft)
    .map((one) => snapshot.find(one))
    .filter((one) => Pod.is(one));
  const steps = present(cause.remedy?.({ resource, name, settings, origin, pods, snapshot, parts }) ?? []);
  const upgrade = upgradeStep(cause, run.version);
  const amend = (own: readonly Maybe<Step>[]) =>
    present(own).some(isCure) || [present(own), steps].every((some) => some.some(isDrastic))
      ? [...own, upgrade]
      : [...steps, upgrade, ...own];
  const link = linkOf(cause);
  const evidence = [...verdict.evidence, `Known cause: ${cause.meaning}${link ? ` See ${link}` : ''}`];
  return withRemedy({ ...draft, verdict: { ...verdict, evidence } }, amend);
}
