import type { ReadPlan } from '../snapshot/needs.js';
import type { Snapshot } from '../snapshot/snapshot.js';

export interface ReadOptions {
  /** `--now`, in epoch milliseconds. It overrides the source's own clock. */
  readonly now?: number;
  /** Told what is being read, in a few words. */
  readonly onProgress?: (status: string) => void;
  readonly signal?: AbortSignal;
}

/** A cluster or a dump. `read` may be called again for a fresh snapshot, and throws a DoctorError if it can read nothing. */
export interface Source {
  read(plan: ReadPlan, options?: ReadOptions): Promise<Snapshot>;
}
