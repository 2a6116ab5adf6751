import type { Run, RunWithLimits } from '../facts/run.js';
import type { Step } from '../remedies/step.js';
import type { KubeObject, Referent } from '../resources/object.js';
import type { LogRequest } from '../snapshot/evidence-requests.js';
import type { Maybe } from '../support/collections.js';
import type { CheckId } from './ids/index.js';

/** critical: users are hurt or data is at risk now. warning: it will hurt, or it hides something. */
export type Severity = 'critical' | 'warning' | 'info';

/** Points at the findings about an object. It links nothing if there is none. */
export interface Link {
  readonly object: Referent;
  /** Empty: any check that is not advisory. */
  readonly checks: readonly CheckId[];
}

export const findingsOn = (object: Referent | undefined, ...checks: CheckId[]): Link | undefined =>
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
    run: CheckRun,
  ): { title: string; explanation?: string; remedy: readonly Maybe<Step>[] };
}

/** Root findings that are faults of their own, until enough of them show the same thing. Then they are one incident. */
export interface Kin {
  /** What they share, such as a registry that refuses every pull. */
  readonly key: string;
  readonly least: number;
  /** They must also have begun within this many milliseconds of each other. */
  readonly within?: number;
  title(count: number): string;
  /** What to do about the cause that they share. The members' own steps follow. */
  readonly remedy?: readonly Maybe<Step>[];
}

/** What a check says about one object. Falsy list entries are dropped, so `condition && entry` works. */
export interface Verdict {
  readonly severity: Severity;
  /** One sentence: what is wrong, with names. */
  readonly summary: string;
  /** When the fault began, where that is known. */
  readonly since?: string;
  /**
   * For this many milliseconds after `since`, a healthy object may show the same error. Until then the finding is
   * `early`, with the severity info. Ordinary progress, which shows no error, gets no verdict at all.
   */
  readonly grace?: number;
  /** The logs that would explain it, best first. The second pass reads one sample for each incident, and quotes it. */
  readonly logs?: readonly Maybe<LogRequest>[];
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
  readonly criticalIfCausing?: readonly CheckId[];
  readonly group?: Group;
  readonly kin?: Kin;
  /** Its fix has been applied and is taking effect, so its remedy holds only what is still to do. */
  readonly settling?: boolean;
  /** The tenant can mend it with a tenant's rights. All else is the operator's move. */
  readonly isTenantsMove?: boolean;
  /** Short facts for this finding's row in an incident's table, by heading. The first names the row. */
  readonly columns?: Readonly<Record<string, string>>;
}

/** A run in which the verdicts of other checks can be asked for. */
export interface CheckRun extends Run {
  /** Another check's verdict on one of its subjects. Name that check in `asks`. */
  verdictOf(check: CheckId, subject: KubeObject): Verdict | undefined;
}

export interface Context<L extends string = string> extends CheckRun, RunWithLimits<L> {
  /** Records that a verdict could not be reached for want of an object, which makes the exit status 3. */
  readonly notChecked: (reason: string) => void;
}

export const isLoud = (finding: { severity: Severity } | undefined): boolean =>
  finding !== undefined && finding.severity !== 'info';
