import type { MetricsRequest } from '../../snapshot/evidence-requests.js';
import { derived } from '../../snapshot/snapshot.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { groupBy, unique } from '../../support/collections.js';
import { MOST_SUSPECTS } from '../nodes/outages.js';
import { exporterIn, reachablePods, samplesOf } from './exporters.js';

export interface Pool {
  readonly node: string;
  readonly name: string;
  /** Undefined where LINSTOR could not measure it. */
  readonly space?: { readonly free: number; readonly total: number; readonly percentFree: number };
  readonly hasErrors: boolean;
}

const FREE = 'linstor_storage_pool_capacity_free_bytes';
const TOTAL = 'linstor_storage_pool_capacity_total_bytes';
const ERRORS = 'linstor_storage_pool_error_count';

// The API wants a client certificate, but /metrics stays open on the plain port.
const PLAIN_PORT = 3370;

/** The parts that are left out make the controller call every satellite. */
export const poolMetrics = (snapshot: Snapshot): MetricsRequest[] =>
  reachablePods(snapshot, 'linstor-controller')
    .slice(0, 1)
    .map((pod) => ({
      ...exporterIn(pod, PLAIN_PORT, [FREE, TOTAL, ERRORS]),
      query: { resource: 'false', error_reports: 'false' },
    }));

/** Fullest first. */
const pools = derived((snapshot): Pool[] => {
  const samples = poolMetrics(snapshot).flatMap((request) => samplesOf(snapshot, request) ?? []);
  return [...groupBy(samples, ({ labels }) => `${labels.node}/${labels.storage_pool}`).values()]
    .flatMap((own) => {
      const { node, storage_pool: name, driver } = own[0]?.labels ?? {};
      if (!node || !name || driver === 'DISKLESS') return [];
      const [free = NaN, total = NaN, errors = 0] = [FREE, TOTAL, ERRORS].map(
        (family) => own.find((sample) => sample.name === family)?.value,
      );
      const space = free >= 0 && total > 0 ? { free, total, percentFree: (100 * free) / total } : undefined;
      return { node, name, space, hasErrors: errors > 0 };
    })
    .sort((a, b) => (a.space?.percentFree ?? 100) - (b.space?.percentFree ?? 100));
});

export const poolsByNode = derived((snapshot) => groupBy(pools(snapshot), ({ node }) => node));

export const fullestNodes = derived((snapshot) =>
  unique(pools(snapshot).map(({ node }) => node)).slice(0, MOST_SUSPECTS),
);
