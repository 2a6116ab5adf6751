import { scrapeKey } from '../snapshot/evidence-requests.js';
import type { MetricsRequest } from '../snapshot/evidence-requests.js';
import type { Snapshot } from '../snapshot/snapshot.js';
import { groupBy, unique } from '../support/collections.js';
import { CheckRunner } from './run-checks.js';
import type { RunOptions } from './run-checks.js';

/** One request for each endpoint. The checks take turns, so that one with many endpoints cannot use up the budget. */
export function metricsRequests(snapshot: Snapshot, options: RunOptions): MetricsRequest[] {
  const namespace = options.namespace ?? snapshot.origin.namespace;
  const inTurns = new CheckRunner(snapshot, { ...options, namespace })
    .metricsWanted()
    .flatMap((requests) => requests.map((request, turn) => ({ request, turn })))
    .sort((a, b) => a.turn - b.turn)
    .map(({ request }) => request);
  return [...groupBy(inTurns, scrapeKey).values()].map((same) =>
    same.reduce((all, { families }) => ({ ...all, families: unique([...all.families, ...families]) })),
  );
}
