import type { Threshold } from '../facts/run.js';
import type { KubeObject } from '../resources/object.js';
import type { MetricsRequest } from '../snapshot/evidence-requests.js';
import type { Need } from '../snapshot/needs.js';
import type { CheckId } from '../verdicts/ids/index.js';
import type { Context, Verdict } from '../verdicts/verdict.js';

export const AREAS = ['releases', 'vms', 'platform', 'applications', 'cluster', 'upgrade', 'reboot'] as const;
export type Area = (typeof AREAS)[number];

/** A check that only its own command runs. `show`, `fix` and `--incident` would not find its incidents. */
export const isOnRequest = ({ area }: { area: Area }): boolean => area === 'upgrade' || area === 'reboot';

/** The text of `cozy doctor explain` and of docs/checks.md. */
export interface Explanation {
  readonly detects: string;
  readonly why: string;
  readonly lookAlikes: string;
  readonly remedy: string;
  readonly never: string;
}

export interface Check<S extends KubeObject = KubeObject, L extends string = string> {
  readonly id: CheckId;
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
  /** The checks whose verdicts it asks for with `verdictOf`. It consults all that they read. */
  readonly asks?: readonly CheckId[];
  readonly thresholds?: Readonly<Record<L, Threshold>>;
  /** It reports a risk and not a present fault, so it is a cause only where a link names it. */
  readonly advisory?: boolean;
  /**
   * The metrics that it wants whatever it finds, most needed first. They are read before any check runs, and
   * `snapshot.evidence.scrape(request)` has the answer.
   */
  metrics?(context: Context<L>): readonly MetricsRequest[];
  subjects(context: Context<L>): readonly S[];
  /** Undefined for a healthy subject. If it throws, only this subject's verdict is lost. */
  examine(subject: S, context: Context<L>): Verdict | undefined;
  /** A value to hand to the next scheduled run as `previous(subject)`. */
  observe?(subject: S, context: Context<L>): string | number | undefined;
}

export const defineCheck = <S extends KubeObject, L extends string = never>(check: Check<S, L>): Check<S, L> => check;
