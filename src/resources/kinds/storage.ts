import { defineKind } from '../kind.js';
import type { ObjectOf } from '../kind.js';
import { status } from '../object.js';
import { flag, freeForm, mapOf, omitted, scalar, text } from '../shape.js';
import { RESOURCES } from './pod-spec.js';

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
      dataSourceRef: { apiGroup: text, kind: text, name: text },
    },
    status: status({ phase: text, capacity: mapOf(scalar) }),
  },
});
export type PersistentVolumeClaim = ObjectOf<typeof PersistentVolumeClaim>;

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
