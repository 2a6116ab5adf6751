import type { ObjectRef } from '../resources/object.js';

export interface IgnoreRule {
  readonly reason: string;
  /** From this time on the rule no longer applies. */
  readonly expires?: string;
  matches(finding: { check: string; resource: ObjectRef }): boolean;
}

/** What `--config` sets. */
export interface Settings {
  /** The file that they came from, for commands that run the doctor again. */
  readonly path?: string;
  /** By check id, then by threshold name: a count, or a duration such as `5m`. */
  readonly thresholds?: Readonly<Record<string, Readonly<Record<string, number | string>>>>;
  readonly ignore?: readonly IgnoreRule[];
}
