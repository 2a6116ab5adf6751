import type { OpenSearchCluster } from '../../resources/kinds/applications.js';
import { Job, Pod } from '../../resources/kinds/workloads.js';
import { labelOf } from '../../resources/object.js';
import type { ObjectRef } from '../../resources/object.js';
import type { Snapshot } from '../../snapshot/snapshot.js';

export const securityJobOf = ({ metadata }: OpenSearchCluster): ObjectRef =>
  Job.ref(metadata.namespace, `${metadata.name}-securityconfig-update`);

export function podsOf(snapshot: Snapshot, { metadata: { namespace, name } }: OpenSearchCluster) {
  const pods = snapshot.withLabel(Pod, namespace, 'opster.io/opensearch-cluster', name);
  const bootstrap = snapshot.get(Pod, namespace, `${name}-bootstrap-0`);
  return { bootstrap, nodes: pods.filter((pod) => pod !== bootstrap && labelOf(pod, 'opster.io/opensearch-nodepool')) };
}
