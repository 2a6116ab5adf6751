import { DataVolume } from '../../resources/kinds/kubevirt.js';
import { PersistentVolume, PersistentVolumeClaim, StorageClass } from '../../resources/kinds/storage.js';
import type { Pod } from '../../resources/kinds/workloads.js';
import { annotationOf, pathOf } from '../../resources/object.js';
import { claimNamesOf } from '../../resources/pods.js';
import { applicationOf, ownerRefs } from '../../snapshot/relations.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { podsUsing } from '../pods/workloads.js';

export const LINSTOR = 'linstor.csi.linbit.com';

export const claimsOf = (snapshot: Snapshot, pod: Pod): PersistentVolumeClaim[] =>
  claimNamesOf(pod).flatMap((name) => snapshot.get(PersistentVolumeClaim, pod.metadata.namespace, name) ?? []);

/** The node that the scheduler chose for a claim that waited for its first consumer. */
export const selectedNodeOf = (claim: PersistentVolumeClaim): string | undefined =>
  annotationOf(claim, 'volume.kubernetes.io/selected-node');

export const classOf = (snapshot: Snapshot, { spec }: PersistentVolumeClaim): StorageClass | undefined =>
  snapshot.get(StorageClass, undefined, spec?.storageClassName);

export const volumeOf = (snapshot: Snapshot, { spec }: PersistentVolumeClaim): PersistentVolume | undefined =>
  snapshot.get(PersistentVolume, undefined, spec?.volumeName);

export const isLinstorClaim = (snapshot: Snapshot, claim: PersistentVolumeClaim): boolean =>
  (classOf(snapshot, claim)?.provisioner ?? annotationOf(claim, 'volume.kubernetes.io/storage-provisioner')) ===
  LINSTOR;

/** A VM disk's claim, or one of CDI's own `prime-` and `tmp-pvc-` claims. */
export const belongsToDisk = (snapshot: Snapshot, claim: PersistentVolumeClaim): boolean =>
  /^(prime|tmp-pvc)-/.test(claim.metadata.name) ||
  claim.spec?.dataSourceRef?.apiGroup === DataVolume.group ||
  ownerRefs(snapshot, claim).some(({ kind }) => kind === DataVolume.kind);

/** `claim tenant-a/data-0 (Postgres db)` */
export function describeClaim(snapshot: Snapshot, claim: PersistentVolumeClaim): string {
  const users = [claim, ...podsUsing(snapshot, claim).slice(0, 1)];
  const application = users.map((user) => applicationOf(snapshot, user)).find(Boolean);
  return `claim ${pathOf(claim)}${application ? ` (${application.kind} ${application.name})` : ''}`;
}
