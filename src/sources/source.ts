import type { LogOrder, MetricsRequest } from '../snapshot/evidence-requests.js';
import type { Log, Scrape } from '../snapshot/evidence.js';
import type { ReadPlan } from '../snapshot/needs.js';
import type { Snapshot } from '../snapshot/snapshot.js';

export interface ReadOptions {
  /** `--now`, in epoch milliseconds. It overrides the source's own clock. */
  readonly now?: number;
  /** Told what is being read, in a few words. */
  readonly onProgress?: (status: string) => void;
  readonly signal?: AbortSignal;
}

/** What one run may spend on logs and metrics together. */
export interface Allowance {
  readonly requests: number;
  /** In milliseconds. */
  readonly time: number;
}

/** Its answers are raw until `withEvidence` takes them in. What failed is `unreadable`; what a dump lacks is left out. */
export interface EvidenceReader {
  scrape(requests: readonly MetricsRequest[]): Promise<Scrape[]>;
  /** For each order, the logs that answer it. */
  logs(orders: readonly LogOrder[]): Promise<Log[][]>;
}

/** From now until `stop`, a source's reads come from what it follows. */
export interface Following {
  /** Resolves when something has changed since the last read, or at the signal. */
  change(signal: AbortSignal): Promise<void>;
  stop(): void;
}

/** A cluster or a dump. `read` may be called again for a fresh snapshot, and throws a DoctorError if it can read nothing. */
export interface Source {
  read(plan: ReadPlan, options?: ReadOptions): Promise<Snapshot>;
  /** What cannot be followed is read again once it is `interval` milliseconds old. */
  follow?(interval: number): Following;
  /** For the second pass over the latest snapshot. */
  evidence(options?: { readonly signal?: AbortSignal; readonly allowance?: Allowance }): EvidenceReader;
}
