import { contains } from './needs.js';
import type { Scope } from './needs.js';

/**
 * - `complete`: every such object was read.
 * - `absent`: the kind is not installed, so none exists.
 * - `partial`: some were read; others may exist.
 * - `unreadable`: nothing is known.
 */
export type Completeness = (typeof COMPLETENESS)[number];
/** The best first. */
export const COMPLETENESS = ['complete', 'absent', 'partial', 'unreadable'] as const;

export interface Coverage {
  readonly state: Completeness;
  /** For a gap, a clause that stands alone: `cannot list deployments.apps: forbidden`. */
  readonly reason?: string;
  /** A plain dump's kind: partial as a whole, yet taken to hold every namespace in which such objects exist. */
  readonly byNamespace?: boolean;
}

/** How completely one scope of one kind was read. */
export interface Reading extends Coverage, Scope {
  /** The kind's id, such as `Deployment.apps`. */
  readonly kind: string;
}

/** The reason of every reading from such a server. Bundles store it, and a check knows it by these words. */
export const ETCD_LOST = 'the API server cannot reach etcd, so its cache may be out of date';

export const isKnown = ({ state }: Coverage): boolean => state === 'complete' || state === 'absent';

/** The best that the given readings of one kind say about a scope. */
export function coverageOf(readings: readonly Reading[], scope: Scope): Coverage | undefined {
  return readings
    .filter((reading) => contains(reading, scope))
    .sort((a, b) => COMPLETENESS.indexOf(a.state) - COMPLETENESS.indexOf(b.state))[0];
}
