import { broken, HEALTHY, statusWrittenAt, unanswered, working } from '../../resources/health.js';
import type { Health } from '../../resources/health.js';
import { OpenSearchCluster } from '../../resources/kinds/applications.js';
import { statusCheck } from '../status.js';

/** Its phase reads RUNNING from the start. Its health is unknown whenever the operator cannot ask, as with a wrong DNS_BASE. */
function healthOf(cluster: OpenSearchCluster): Health {
  if (!cluster.status) return unanswered(cluster);
  const { initialized, health, availableNodes = 0 } = cluster.status;
  const since = statusWrittenAt(cluster);
  if (health === 'red') return broken('health red', since, { means: 'has lost primary shards', isOutage: true });
  if (health === 'yellow' && availableNodes > 1)
    return working('health yellow', since, { means: 'still lacks replica shards' });
  if (health === 'green' || health === 'yellow') return HEALTHY;
  return { state: 'unknown', message: initialized ? 'initialized, health unknown' : 'not initialized' };
}

export const opensearchUnhealthy = statusCheck({
  id: 'opensearch-unhealthy',
  area: 'applications',
  title: 'OpenSearch is red, or stays yellow',
  explanation: {
    detects: 'An OpenSearchCluster whose health is red, which is critical, or stays yellow on more than one node.',
    why: 'Red means that some index cannot be read or written. The pods stay Ready.',
    lookAlikes: 'A single node, which has nowhere to put replicas, and shards that move after a restart.',
    remedy:
      'Bring back the node that is down, or make room on its disks. GET _cluster/allocation/explain names the obstacle.',
    never: "Do not delete a node's claim while the cluster is red: it may hold the only copy of a shard.",
  },
  kinds: [OpenSearchCluster],
  health: healthOf,
  severity: 'warning',
  grace: '10m',
  working: '2h',
  pods: ({ metadata }) => ({ 'opster.io/opensearch-cluster': metadata.name }),
  controller: {
    name: 'the OpenSearch operator',
    namespace: 'cozy-opensearch-operator',
    labels: 'control-plane=controller-manager',
    container: 'operator-controller-manager',
  },
});
