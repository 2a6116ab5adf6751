import { defineKind } from '../kind.js';
import type { ObjectOf } from '../kind.js';
import { status } from '../object.js';
import { flag, freeForm, labels, mapOf, number, omitted, open, scalar, text } from '../shape.js';
import { RESOURCES } from './pod-spec.js';

export const Namespace = defineKind({
  apiVersion: 'v1',
  kind: 'Namespace',
  plural: 'namespaces',
  clusterScoped: true,
  fields: { spec: { finalizers: [text] }, status: status({ phase: text }) },
  tenantOf: (namespace) => namespace.metadata.name,
});
export type Namespace = ObjectOf<typeof Namespace>;

export const Node = defineKind({
  apiVersion: 'v1',
  kind: 'Node',
  plural: 'nodes',
  clusterScoped: true,
  fields: {
    spec: { unschedulable: flag, podCIDR: text, taints: [{ key: text, value: text, effect: text, timeAdded: text }] },
    status: status({
      nodeInfo: open({ kubeletVersion: text, osImage: text }),
      allocatable: mapOf(scalar),
      images: omitted,
      volumesAttached: omitted,
      volumesInUse: omitted,
    }),
  },
});
export type Node = ObjectOf<typeof Node>;

export const Event = defineKind({
  apiVersion: 'v1',
  kind: 'Event',
  plural: 'events',
  fields: {
    type: text,
    reason: text,
    message: text,
    involvedObject: { apiVersion: text, kind: text, namespace: text, name: text, uid: text, fieldPath: text },
    source: { component: text, host: text },
    count: number,
    firstTimestamp: text,
    lastTimestamp: text,
    eventTime: text,
    series: { count: number, lastObservedTime: text },
  },
});
export type Event = ObjectOf<typeof Event>;

export const ConfigMap = defineKind({
  apiVersion: 'v1',
  kind: 'ConfigMap',
  plural: 'configmaps',
  fields: { data: freeForm({ version: text }) },
});
export type ConfigMap = ObjectOf<typeof ConfigMap>;

export const Service = defineKind({
  apiVersion: 'v1',
  kind: 'Service',
  plural: 'services',
  fields: {
    spec: {
      type: text,
      selector: labels,
      clusterIP: text,
      externalIPs: [text],
      externalName: text,
      ipFamilies: [text],
      loadBalancerIP: text,
      loadBalancerClass: text,
      ports: [{ name: text, port: number, protocol: text, targetPort: scalar }],
    },
    status: status({ loadBalancer: { ingress: [{ ip: text, hostname: text }] } }),
  },
});
export type Service = ObjectOf<typeof Service>;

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

export const ResourceQuota = defineKind({
  apiVersion: 'v1',
  kind: 'ResourceQuota',
  plural: 'resourcequotas',
  fields: { spec: { hard: mapOf(scalar) }, status: status({ hard: mapOf(scalar), used: mapOf(scalar) }) },
});
export type ResourceQuota = ObjectOf<typeof ResourceQuota>;
