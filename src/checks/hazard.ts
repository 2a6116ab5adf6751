import { isCrossed } from '../facts/upgrade/path.js';
import type { Steps } from '../facts/upgrade/path.js';
import { applicationName } from '../facts/upgrade/subjects.js';
import type { Subjects } from '../facts/upgrade/subjects.js';
import type { Risk } from '../remedies/risk.js';
import { step } from '../remedies/step.js';
import type { Step } from '../remedies/step.js';
import { HelmRelease } from '../resources/kinds/helm-release.js';
import { nameOf, refOf } from '../resources/object.js';
import type { KubeObject } from '../resources/object.js';
import { STAMP_NEED } from '../snapshot/installation.js';
import type { Need } from '../snapshot/needs.js';
import type { Maybe } from '../support/collections.js';
import { count, listOf } from '../support/words.js';
import type { CheckRun, Context, Group, GroupMember, Severity, Verdict } from '../verdicts/verdict.js';
import type { Check } from './check.js';

/** What a row found on one subject. The row supplies whatever is left out. */
export interface Found extends Partial<Omit<Verdict, 'group' | 'columns'>> {
  readonly summary: string;
  /** A few words for this subject's line when many are folded into one incident. */
  readonly detail?: string;
}

export interface Row<S extends KubeObject> {
  readonly id: `upgrade-${string}`;
  readonly title: string;
  readonly steps: Steps;
  readonly severity: Severity;
  readonly detects: string;
  /** What the upgrade then does. Every finding repeats it. */
  readonly consequence: string;
  readonly lookAlikes: string;
  /** What to do first. It is the remedy of a finding that brings none of its own. */
  readonly first: string;
  /** The risk of `first`, when it is not safe. */
  readonly risk?: Risk;
  /** What a person must confirm before `first`. */
  readonly onlyIf?: string;
  readonly never: string;
  readonly on: Subjects<S>;
  readonly requires?: readonly Need[];
  readonly consults?: readonly Need[];
  readonly asks?: Check['asks'];
  /** One remedy for many subjects. Without it, findings that bring their own remedy are told one by one. */
  together?(members: readonly GroupMember[], run: CheckRun): readonly Maybe<Step>[];
  find(subject: S, context: Context): Maybe<Found>;
}

export interface Hazard extends Check {
  readonly steps: Steps;
}

/** Makes a row of the table into a check. */
export function hazard<S extends KubeObject>(row: Row<S>): Hazard {
  const { id, title, steps, consequence, first, onlyIf, lookAlikes, never } = row;
  const adviceFor = (whom: string): Step => ({
    ...step(`For ${whom}: ${first.replace(/^./, (letter) => letter.toLowerCase())}`, undefined, { onlyIf }),
    risk: row.risk ?? 'safe',
  });
  const group: Group = {
    key: id,
    describe: (members, run) => ({
      title: `${title}: ${count(members.length, 'object')}`,
      explanation: consequence,
      remedy: row.together?.(members, run) ?? [adviceFor(`each of the ${members.length} objects`)],
    }),
  };
  const when =
    steps === 'every'
      ? 'Before any upgrade'
      : `Before an upgrade that reaches ${listOf(steps).replace(' and ', ' or ')}`;
  const check: Check<S> = {
    id,
    area: 'upgrade',
    title,
    advisory: true,
    explanation: {
      detects: `${when}: ${row.detects}`,
      why: consequence,
      lookAlikes,
      remedy: onlyIf ? `${first} Only if ${onlyIf}.` : first,
      never,
    },
    examines: row.on.examines,
    requires: row.requires,
    // The stamp tells which steps are crossed.
    consults: [STAMP_NEED, ...(row.consults ?? [])],
    asks: row.asks,
    subjects: (run) => (isCrossed(run, steps) ? row.on.list(run) : []),
    examine(subject, context) {
      const found = row.find(subject, context);
      if (!found) return undefined;
      const { detail, evidence = [], ...verdict } = found;
      const isFolded = row.together !== undefined || !found.remedy;
      return {
        ...verdict,
        severity: found.severity ?? row.severity,
        evidence: [...evidence, consequence],
        remedy: found.remedy ?? [adviceFor(HelmRelease.is(subject) ? applicationName(subject) : nameOf(subject))],
        ...(isFolded && {
          group,
          columns: { Name: refOf(found.resource ?? subject).name, ...(detail && { Found: detail }) },
        }),
      };
    },
  };
  return { ...check, steps };
}
