import { PersistentVolumeClaim } from '../../resources/kinds/storage.js';
import type { Pod } from '../../resources/kinds/workloads.js';
import { annotationOf } from '../../resources/object.js';
import { claimNamesOf } from '../../resources/pods.js';
import type { Snapshot } from '../../snapshot/snapshot.js';

export const LINSTOR = 'linstor.csi.linbit.com';

export const claimsOf = (snapshot: Snapshot, pod: Pod): PersistentVolumeClaim[] =>
  claimNamesOf(pod).flatMap((name) => snapshot.get(PersistentVolumeClaim, pod.metadata.namespace, name) ?? []);

/** The node that the scheduler chose for a claim that waited for its first consumer. */
export const selectedNodeOf = (claim: PersistentVolumeClaim): string | undefined =>
  annotationOf(claim, 'volume.kubernetes.io/selected-node');

export const provisionerOf = (claim: PersistentVolumeClaim): string | undefined =>
  annotationOf(claim, 'volume.kubernetes.io/storage-provisioner');
