import type { Pod } from '../../resources/kinds/workloads.js';
import type { MetricsRequest } from '../../snapshot/evidence-requests.js';
import type { Sample } from '../../snapshot/evidence.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { nodeOf, nodeOutageOf } from '../nodes/outages.js';
import { LINSTOR_NAMESPACE, linstorPods } from './linstor.js';

/** A request to a pod on a node that is down would only wait for its time limit. */
export const reachablePods = (snapshot: Snapshot, component: 'linstor-satellite' | 'linstor-controller'): Pod[] =>
  linstorPods(snapshot, component).filter(
    (pod) => pod.status?.phase === 'Running' && !nodeOutageOf(nodeOf(snapshot, pod)),
  );

export const exporterIn = (pod: Pod, port: number, families: readonly string[]): MetricsRequest => ({
  of: 'pod',
  namespace: LINSTOR_NAMESPACE,
  name: pod.metadata.name,
  port,
  families,
});

/** Undefined unless the whole answer was read. */
export function samplesOf(snapshot: Snapshot, request: MetricsRequest): readonly Sample[] | undefined {
  const scrape = snapshot.evidence.scrape(request);
  return scrape?.state === 'complete' ? scrape.samples : undefined;
}
