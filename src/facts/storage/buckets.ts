import type { BucketClaim } from '../../resources/kinds/applications.js';
import { CosiBucket } from '../../resources/kinds/buckets.js';
import { Pod } from '../../resources/kinds/workloads.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import type { Controller } from '../applications/operators.js';

export const COSI_CONTROLLER: Controller = {
  name: 'the COSI controller',
  namespace: 'cozy-objectstorage-controller',
  labels: 'app=container-object-storage-interface-controller',
};

export const bucketOf = (snapshot: Snapshot, claim: BucketClaim | undefined): CosiBucket | undefined =>
  snapshot.get(CosiBucket, undefined, claim?.status?.bucketName);

/** The driver that makes buckets and grants access. It runs beside its SeaweedFS, and is named after that namespace. */
export function provisionerOf(snapshot: Snapshot, bucket: CosiBucket | undefined) {
  const namespace = /^([\w-]+)\.seaweedfs\./.exec(bucket?.spec?.driverName ?? '')?.[1];
  const [label, value] = ['app.kubernetes.io/component', 'objectstorage-provisioner'];
  return namespace
    ? { namespace, labels: `${label}=${value}`, pods: snapshot.withLabel(Pod, namespace, label, value) }
    : undefined;
}
