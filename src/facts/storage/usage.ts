import { Service } from '../../resources/kinds/network.js';
import type { PersistentVolumeClaim } from '../../resources/kinds/storage.js';
import { pathOf } from '../../resources/object.js';
import type { MetricsRequest } from '../../snapshot/evidence-requests.js';
import { need } from '../../snapshot/needs.js';
import { derived } from '../../snapshot/snapshot.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { SECOND } from '../../support/time.js';
import { samplesOf } from './exporters.js';

const VMSELECT = 'vmselect-shortterm';
const MONITORING_NAMESPACES = ['tenant-root', 'cozy-monitoring'];

export const USAGE_NEEDS = MONITORING_NAMESPACES.map((namespace) => need(Service, { namespace, name: VMSELECT }));

// Tenant clusters send the same metrics, with their own namespaces and another cluster label.
const stat = (name: string) => `kubelet_volume_stats_${name}{cluster="cozystack"}`;
const byClaim = (expression: string) => `min by (namespace, persistentvolumeclaim) (${expression})`;

const QUERIES = {
  percentFree: `${byClaim(`100 * ${stat('available_bytes')} / ${stat('capacity_bytes')}`)} < 50`,
  percentInodesFree: `${byClaim(`100 * ${stat('inodes_free')} / (${stat('inodes')} > 0)`)} < 50`,
  secondsLeft: `${byClaim(`${stat('available_bytes')} / (-deriv(${stat('available_bytes')}[6h]) > 0)`)} < 604800`,
};

function requestFor(snapshot: Snapshot, query: string): MetricsRequest[] {
  const namespace = MONITORING_NAMESPACES.find((one) => {
    const service = snapshot.get(Service, one, VMSELECT);
    return service && service.spec?.type !== 'ExternalName';
  });
  const path = '/select/0/prometheus/api/v1/query';
  return namespace
    ? [{ of: 'service', namespace, name: VMSELECT, port: 8481, path, query: { query }, families: [] }]
    : [];
}

/** None where the platform's monitoring is not installed. */
export const usageMetrics = (snapshot: Snapshot): MetricsRequest[] =>
  Object.values(QUERIES).flatMap((query) => requestFor(snapshot, query));

const answers = derived((snapshot) =>
  Object.values(QUERIES).map((query) => {
    const samples = requestFor(snapshot, query).flatMap((request) => samplesOf(snapshot, request) ?? []);
    return new Map(samples.map(({ labels, value }) => [`${labels.namespace}/${labels.persistentvolumeclaim}`, value]));
  }),
);

/** Each is Infinity where monitoring knows of no shortage. `timeLeft` is in milliseconds, at the pace of the last six hours. */
export function usageOf(snapshot: Snapshot, claim: PersistentVolumeClaim) {
  const [percentFree = Infinity, percentInodesFree = Infinity, secondsLeft = Infinity] = answers(snapshot).map(
    (values) => values.get(pathOf(claim)),
  );
  return { percentFree, percentInodesFree, timeLeft: secondsLeft * SECOND };
}
