import type { KubeObject, Referent } from '../resources/object.js';
import type { Version } from '../resources/version.js';
import type { Need } from '../snapshot/needs.js';
import type { Snapshot } from '../snapshot/snapshot.js';
import type { Maybe } from '../support/collections.js';
import type { Step } from './remedy.js';

export const AREAS = ['releases', 'vms', 'platform', 'applications', 'cluster', 'upgrade'] as const;
export type Area = (typeof AREAS)[number];

/** critical: users are hurt or data is at risk now. warning: it will hurt, or it hides something. */
export type Severity = 'critical' | 'warning' | 'info';

/** Points at the findings about an object. It links nothing if there is none. */
export interface Link {
  readonly object: Referent;
  /** Empty: any check that is not advisory. */
  readonly checks: readonly string[];
}

export const findingsOn = (object: Referent | undefined, ...checks: string[]): Link | undefined =>
  object && { object, checks };

export interface GroupMember {
  readonly check: string;
  readonly resource: Referent;
  readonly severity: Severity;
  readonly columns?: Readonly<Record<string, string>>;
}

/** Root findings that one fix serves. With two or more members, the incident is told by `describe`. */
export interface Group {
  readonly key: string;
  describe(
    members: readonly GroupMember[],
    run: Run,
  ): { title: string; explanation?: string; remedy: readonly Maybe<Step>[] };
}

/** What a check says about one object. Falsy list entries are dropped, so `condition && entry` works. */
export interface Verdict {
  readonly severity: Severity;
  /** One sentence: what is wrong, with names. */
  readonly summary: string;
  /** Facts with their values, one a line. */
  readonly evidence: readonly Maybe<string>[];
  /** Least harmful first. */
  readonly remedy: readonly Maybe<Step>[];
  /** The step that is still needed once its causes are fixed. It joins their remedy, so it names its object. */
  readonly afterCauses?: Maybe<Step>;
  /** The object reported, when it is not the subject. Verdicts of one check on one resource are merged. */
  readonly resource?: Referent;
  /** Other objects that this finding speaks for, such as an owner's pods. Links to them reach it. */
  readonly covers?: readonly Referent[];
  /** Objects that it hurts, to name tenants and applications in the incident. */
  readonly hurts?: readonly Referent[];
  readonly causes?: readonly Maybe<Link>[];
  /** The same link from the other end, for when the cause knows more than the symptom. */
  readonly symptoms?: readonly Maybe<Link>[];
  /** A warning becomes critical when it causes, at any depth, a finding of one of these checks. */
  readonly criticalIfCausing?: readonly string[];
  readonly group?: Group;
  /** Short facts for this finding's row in an incident's table, by heading. The first names the row. */
  readonly columns?: Readonly<Record<string, string>>;
}

/** What the previous scheduled run saw of a subject. */
export interface Observation {
  readonly value: string | number;
  /** When it was first seen with this value. */
  readonly since: string;
  /** When it was last seen. */
  readonly at: string;
}

/** All that a check may know. It does no I/O and never reads the clock. */
export interface Run {
  readonly snapshot: Snapshot;
  readonly now: number;
  /** The installed Cozystack version, if it could be read. */
  readonly version?: Version;
  /** The namespace given with `-n`. */
  readonly namespace?: string;
  /** The target of `cozy doctor upgrade`. */
  readonly upgradeTo?: Version;
  /** Milliseconds since a timestamp; 0 without one, so that an undated state is never overdue. */
  readonly age: (timestamp: string | undefined) => number;
  /** The same for a sentence: `12m`. */
  readonly ago: (timestamp: string | undefined) => string;
  /** Another check's verdict on one of its subjects. Declare that check's needs too. */
  verdictOf<S extends KubeObject>(check: Check<S>, subject: S): Verdict | undefined;
  /** Computes a fact about a subject once in a run, however many checks ask. */
  once<S, T>(compute: (subject: S, run: Run) => T, subject: S): T;
  /** Another check's thresholds, as configured. */
  limitsOf<L extends string>(check: {
    id: string;
    thresholds?: Readonly<Record<L, Threshold>>;
  }): Readonly<Record<L, number>>;
}

export interface Context<L extends string = string> extends Run {
  /** This check's thresholds, durations in milliseconds. */
  readonly limits: Readonly<Record<L, number>>;
  readonly previous: (subject: KubeObject) => Observation | undefined;
  /** Records a standing limit of the evidence. It does not change the exit status. */
  readonly note: (text: string) => void;
  /** Records that a verdict could not be reached for want of an object, which makes the exit status 3. */
  readonly notChecked: (reason: string) => void;
}

export interface Threshold {
  /** A count, or a duration such as `5m`. */
  readonly default: number | string;
  readonly meaning: string;
}

/** The text of `cozy doctor explain` and of docs/checks.md. */
export interface Explanation {
  readonly detects: string;
  readonly why: string;
  readonly lookAlikes: string;
  readonly remedy: string;
  readonly never: string;
}

export interface Check<S extends KubeObject = KubeObject, L extends string = string> {
  readonly id: string;
  readonly area: Area;
  /** What it finds, in at most 48 characters. */
  readonly title: string;
  readonly explanation: Explanation;
  /** Where its subjects come from. If these were read whole and hold none, no other need matters. */
  readonly examines: readonly Need[];
  /** What else a verdict rests on. A gap here or in `examines` lists the check as not checked. */
  readonly requires?: readonly Need[];
  /** What only adds detail. A gap here is no gap in the diagnosis. */
  readonly consults?: readonly Need[];
  readonly thresholds?: Readonly<Record<L, Threshold>>;
  /** It reports a risk and not a present fault, so it is a cause only where a link names it. */
  readonly advisory?: boolean;
  subjects(context: Context<L>): readonly S[];
  /** Undefined for a healthy subject. If it throws, only this subject's verdict is lost. */
  examine(subject: S, context: Context<L>): Verdict | undefined;
  /** A value to hand to the next scheduled run as `previous(subject)`. */
  observe?(subject: S, context: Context<L>): string | number | undefined;
}

export const defineCheck = <S extends KubeObject, L extends string = never>(check: Check<S, L>): Check<S, L> => check;

export const needsOf = ({
  examines,
  requires = [],
  consults = [],
}: Pick<Check, 'examines' | 'requires' | 'consults'>): Need[] => [...examines, ...requires, ...consults];

export const isLoud = (finding: { severity: Severity } | undefined): boolean =>
  finding !== undefined && finding.severity !== 'info';
