import { defineKind } from '../kind.js';
import type { ObjectOf } from '../kind.js';
import { status } from '../object.js';
import { freeForm, mapOf, number, scalar, text } from '../shape.js';

export const Namespace = defineKind({
  apiVersion: 'v1',
  kind: 'Namespace',
  plural: 'namespaces',
  clusterScoped: true,
  fields: { spec: { finalizers: [text] }, status: status({ phase: text }) },
  tenantOf: (namespace) => namespace.metadata.name,
});
export type Namespace = ObjectOf<typeof Namespace>;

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

export const ResourceQuota = defineKind({
  apiVersion: 'v1',
  kind: 'ResourceQuota',
  plural: 'resourcequotas',
  fields: { spec: { hard: mapOf(scalar) }, status: status({ hard: mapOf(scalar), used: mapOf(scalar) }) },
});
export type ResourceQuota = ObjectOf<typeof ResourceQuota>;
