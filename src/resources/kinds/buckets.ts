import { defineKind } from '../kind.js';
import type { ObjectOf } from '../kind.js';
import { status } from '../object.js';
import { flag, text } from '../shape.js';

/** COSI's cluster-scoped bucket, not Cozystack's application of the same name. */
export const CosiBucket = defineKind({
  apiVersion: 'objectstorage.k8s.io/v1alpha1',
  kind: 'Bucket',
  plural: 'buckets',
  clusterScoped: true,
  fields: {
    spec: { driverName: text, bucketClaim: { namespace: text, name: text } },
    status: status({ bucketReady: flag }),
  },
  tenantOf: ({ spec }) => spec?.bucketClaim?.namespace,
});
export type CosiBucket = ObjectOf<typeof CosiBucket>;

export const BucketAccess = defineKind({
  apiVersion: 'objectstorage.k8s.io/v1alpha1',
  kind: 'BucketAccess',
  plural: 'bucketaccesses',
  fields: { spec: { bucketClaimName: text }, status: status({ accessGranted: flag }) },
});
export type BucketAccess = ObjectOf<typeof BucketAccess>;
