import { Pod } from '../../resources/kinds/workloads.js';
import { labelOf } from '../../resources/object.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { isServing } from '../pods/readiness.js';
import { workloadOf } from '../pods/workloads.js';
import { nodeOf, nodeOutageOf } from './outages.js';

// ClickHouse's operator gives each replica a StatefulSet of its own, so replicas are known by these labels.
const REPLICA_LABELS = [
  ['clickhouse.altinity.com/chi', 'clickhouse.altinity.com/shard'],
  ['clickhouse-keeper.altinity.com/chk'],
];

/** A pod and the others that hold the same data or do the same work. */
export function fellowsOf(snapshot: Snapshot, pod: Pod): readonly Pod[] {
  const keys = REPLICA_LABELS.find((labels) => labels.every((key) => labelOf(pod, key)));
  if (!keys) return workloadOf(snapshot, pod).pods;
  const matchLabels = Object.fromEntries(keys.map((key) => [key, labelOf(pod, key) ?? '']));
  return snapshot.select(Pod, pod.metadata.namespace, { matchLabels });
}

/** The replicas of a pod that serve from other nodes. */
export const standInsFor = (snapshot: Snapshot, pod: Pod): Pod[] =>
  fellowsOf(snapshot, pod).filter(
    (other) =>
      other.spec?.nodeName !== pod.spec?.nodeName && isServing(other) && !nodeOutageOf(nodeOf(snapshot, other)),
  );
