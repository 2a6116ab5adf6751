import { defineKind } from '../kind.js';
import type { ObjectOf } from '../kind.js';
import { status } from '../object.js';
import { LABEL_SELECTOR } from '../selectors.js';
import { flag, freeForm, mapOf, omitted, scalar, text } from '../shape.js';
import { NODE_SELECTOR, RESOURCES } from './pod-spec.js';

export const PersistentVolumeClaim = defineKind({
  apiVersion: 'v1',
  kind: 'PersistentVolumeClaim',
  plural: 'persistentvolumeclaims',
  fields: {
    spec: {
      accessModes: [text],
      storageClassName: text,
      volumeMode: text,
      volumeName: text,
      resources: RESOURCES,
      selector: LABEL_SELECTOR,
      dataSourceRef: { apiGroup: text, kind: text, name: text },
    },
    status: status({ phase: text, capacity: mapOf(scalar) }),
  },
});
export type PersistentVolumeClaim = ObjectOf<typeof PersistentVolumeClaim>;

export const PersistentVolume = defineKind({
  apiVersion: 'v1',
  kind: 'PersistentVolume',
  plural: 'persistentvolumes',
  clusterScoped: true,
  fields: {
    spec: {
      accessModes: [text],
      capacity: mapOf(scalar),
      claimRef: { namespace: text, name: text, uid: text },
      csi: { driver: text },
      nodeAffinity: { required: NODE_SELECTOR },
      persistentVolumeReclaimPolicy: text,
      storageClassName: text,
      volumeMode: text,
    },
    status: status({ phase: text, message: text, lastPhaseTransitionTime: text }),
  },
  tenantOf: ({ spec }) => spec?.claimRef?.namespace,
});
export type PersistentVolume = ObjectOf<typeof PersistentVolume>;

export const StorageClass = defineKind({
  apiVersion: 'storage.k8s.io/v1',
  kind: 'StorageClass',
  plural: 'storageclasses',
  clusterScoped: true,
  fields: {
    provisioner: text,
    volumeBindingMode: text,
    reclaimPolicy: text,
    allowVolumeExpansion: flag,
    parameters: freeForm({
      'linstor.csi.linbit.com/storagePool': text,
      'linstor.csi.linbit.com/layerList': text,
      'linstor.csi.linbit.com/autoPlace': text,
    }),
  },
});
export type StorageClass = ObjectOf<typeof StorageClass>;

const VOLUME_ERROR = { message: text, time: text } as const;

export const VolumeAttachment = defineKind({
  apiVersion: 'storage.k8s.io/v1',
  kind: 'VolumeAttachment',
  plural: 'volumeattachments',
  clusterScoped: true,
  fields: {
    spec: { attacher: text, nodeName: text, source: { persistentVolumeName: text } },
    status: status({
      attached: flag,
      attachError: VOLUME_ERROR,
      detachError: VOLUME_ERROR,
      attachmentMetadata: omitted,
    }),
  },
  // Nothing in it tells whose volume it is, so under -n each counts as another tenant's.
  tenantOf: () => 'tenant-',
});
export type VolumeAttachment = ObjectOf<typeof VolumeAttachment>;

const SNAPSHOT_STATUS = status({ readyToUse: flag, error: VOLUME_ERROR });

export const VolumeSnapshot = defineKind({
  apiVersion: 'snapshot.storage.k8s.io/v1',
  kind: 'VolumeSnapshot',
  plural: 'volumesnapshots',
  fields: { spec: { source: { persistentVolumeClaimName: text } }, status: SNAPSHOT_STATUS },
});
export type VolumeSnapshot = ObjectOf<typeof VolumeSnapshot>;

export const VolumeSnapshotContent = defineKind({
  apiVersion: 'snapshot.storage.k8s.io/v1',
  kind: 'VolumeSnapshotContent',
  plural: 'volumesnapshotcontents',
  clusterScoped: true,
  fields: { spec: { volumeSnapshotRef: { namespace: text, name: text } }, status: SNAPSHOT_STATUS },
  tenantOf: ({ spec }) => spec?.volumeSnapshotRef?.namespace,
});
export type VolumeSnapshotContent = ObjectOf<typeof VolumeSnapshotContent>;
