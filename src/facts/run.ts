import type { KubeObject } from '../resources/object.js';
import type { Version } from '../resources/version.js';
import type { Snapshot } from '../snapshot/snapshot.js';

export interface Threshold {
  /** A count, or a duration such as `5m`. */
  readonly default: number | string;
  readonly meaning: string;
}

/** What the previous scheduled run saw of a subject. */
export interface Observation {
  readonly value: string | number;
  /** When it was first seen with this value. */
  readonly since: string;
  /** When it was last seen. */
  readonly at: string;
}

/** All that a fact may know. It does no I/O and never reads the clock. */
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
  /** Computes a fact about a subject once in a run, however many checks ask. */
  once<S, T>(compute: (subject: S, run: Run) => T, subject: S): T;
  /** The thresholds that are configured under a check's id, durations in milliseconds. */
  limitsOf<L extends string>(check: {
    id: string;
    thresholds?: Readonly<Record<L, Threshold>>;
  }): Readonly<Record<L, number>>;
}

/** A run as one check sees it. Its thresholds give durations in milliseconds. */
export interface RunWithLimits<L extends string = string> extends Run {
  readonly limits: Readonly<Record<L, number>>;
  readonly previous: (subject: KubeObject) => Observation | undefined;
  /** Records a standing limit of the evidence. It does not change the exit status. */
  readonly note: (text: string) => void;
}
