import type { Controller } from '../facts/applications/operators.js';
import type { Run } from '../facts/run.js';
import type { Step } from '../remedies/step.js';
import type { Health, Trouble } from '../resources/health.js';
import type { Kind } from '../resources/kind.js';
import type { KubeObject, Referent } from '../resources/object.js';
import type { StringMap } from '../resources/shape.js';
import type { Need } from '../snapshot/needs.js';
import type { Maybe } from '../support/collections.js';
import type { CheckId } from '../verdicts/ids/index.js';
import type { CheckRun, Severity, Verdict } from '../verdicts/verdict.js';
import type { Area, Explanation } from './check.js';

/** What a row adds to the verdict that every row gets. */
export type Additions = Pick<
  Partial<Verdict>,
  'evidence' | 'causes' | 'symptoms' | 'covers' | 'hurts' | 'logs' | 'isTenantsMove'
>;

/** One row of the table of operator health: how some kinds say that they are well. */
export interface StatusRow<S extends KubeObject = KubeObject> {
  readonly id: CheckId;
  readonly area: Area;
  readonly title: string;
  readonly explanation: Explanation;
  /** One kind, or several that one operator reports on alike. */
  readonly kinds: readonly Kind<S>[];
  /** It is not asked about an object that is being deleted, or whose `status.observedGeneration` is behind. */
  health(object: S, run: Run): Health;
  /** The operator raises `status.observedGeneration` only after a pass that succeeds, so a lag hides no error. */
  readonly observesOnSuccess?: boolean;
  /** Of a broken object, unless its trouble says `isOutage`. Work that lasts is a warning, unless it says so too. */
  readonly severity: Severity;
  /** How long it may be broken before the finding stops being early. 5m by default. */
  readonly grace?: string;
  /** How long it may be working. 30m by default. */
  readonly working?: string;
  /** `owned`: found through owner references. A function adds those of its namespace with the labels that it gives. */
  readonly pods?: 'owned' | ((object: S) => StringMap);
  readonly controller?: Controller;
  /** What it is a part of. It is a symptom of the parent's findings, and else one incident with its failing siblings. */
  parent?(object: S, run: Run): Referent | undefined;
  /** The steps that mend it. The table adds those that only look. */
  cure?(object: S, trouble: Trouble, run: CheckRun): readonly Maybe<Step>[];
  adds?(object: S, trouble: Trouble, run: CheckRun): Additions;
  /** What `health` rests on besides the object. */
  readonly requires?: readonly Need[];
  /** What `parent`, `cure` and `adds` read. */
  readonly consults?: readonly Need[];
}
