import { step } from '../../src/remedies/step.js';
import type { Check } from '../../src/checks/check.js';
import { releaseSuspended } from '../../src/checks/releases/release-suspended.js';
import { keyOf } from '../../src/resources/object.js';
import { need } from '../../src/snapshot/needs.js';
import { findingsOn } from '../../src/verdicts/verdict.js';
import { reportOf } from './diagnose.js';

/** Stands in for another area's check: it warns about one object, optionally caused by findings on another. */
export const flagging = (id: string, kind, subject, cause?): Check => ({
  ...releaseSuspended,
  id,
  examines: [need(kind)],
  consults: [],
  subjects: ({ snapshot }) => snapshot.all(kind).filter((one) => keyOf(one) === keyOf(subject)),
  examine: () => ({
    severity: 'warning',
    summary: id,
    evidence: [],
    remedy: [step('Look.')],
    causes: [findingsOn(cause)],
  }),
});

/** Every link of a diagnosis, as `cause > symptom` by check id. */
export function linksOf(checks: Check[], objects): string[] {
  const { findings } = reportOf(objects, { checks });
  const checkOf = (id) => findings.find((finding) => finding.id === id)?.check;
  return findings.flatMap(({ check, causedBy }) => causedBy.map((id) => `${checkOf(id)} > ${check}`)).sort();
}
