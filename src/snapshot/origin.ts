import type { Target } from '../support/shell.js';

export type ClockSource = 'flag' | 'server' | 'capture' | 'file' | 'present';

/** Where and when a snapshot was taken. */
export interface Origin {
  readonly source: 'live' | 'dump';
  /** The kubeconfig context, or the dump's name. */
  readonly name: string;
  /** The clock of the diagnosis, in epoch milliseconds. */
  readonly time: number;
  readonly clock: ClockSource;
  readonly kubernetesVersion?: string;
  /** For a dump that names the version but lacks the operator's Deployment. */
  readonly cozystackVersion?: string;
  /** Set after a live run, so that a pasted command reaches the same cluster. */
  readonly target?: Target;
  /** The one namespace that the source could offer, when narrower than what was asked for. */
  readonly namespace?: string;
  /** Limits of the evidence that the source knows of. */
  readonly notes?: readonly string[];
}
