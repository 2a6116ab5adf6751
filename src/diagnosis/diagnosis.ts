import type { Step } from '../remedies/step.js';
import type { LogOrder } from '../snapshot/evidence-requests.js';
import type { Observations, Report } from './report.js';

export interface Diagnosis {
  readonly report: Report;
  /** For the next scheduled run. */
  readonly observations: Observations;
  /** The logs that would explain the findings, most wanted first. */
  readonly logOrders: readonly LogOrder[];
  /** By incident id, the steps behind its `remediation`, in the same order. */
  readonly steps: ReadonlyMap<string, readonly Step[]>;
}
