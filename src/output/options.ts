import type { FailOn } from '../diagnosis/report.js';

export interface RenderOptions {
  readonly verbose: boolean;
  readonly color: boolean;
  readonly width: number;
  /** For formats that tell failures from other findings. */
  readonly failOn?: FailOn;
  /** `cozy doctor show ID` with the flags that reach the same cluster. */
  readonly showCommand?: string;
}

export const PLAIN: RenderOptions = { verbose: false, color: false, width: 80 };
