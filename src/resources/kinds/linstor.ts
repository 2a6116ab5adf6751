import { defineKind } from '../kind.js';
import type { ObjectOf } from '../kind.js';
import { text } from '../shape.js';

export const LinstorCluster = defineKind({
  apiVersion: 'piraeus.io/v1',
  kind: 'LinstorCluster',
  plural: 'linstorclusters',
  clusterScoped: true,
});
export type LinstorCluster = ObjectOf<typeof LinstorCluster>;

/** It has its node's name. */
export const LinstorSatellite = defineKind({
  apiVersion: 'piraeus.io/v1',
  kind: 'LinstorSatellite',
  plural: 'linstorsatellites',
  clusterScoped: true,
  fields: { spec: { clusterRef: { name: text }, deletionPolicy: text } },
});
export type LinstorSatellite = ObjectOf<typeof LinstorSatellite>;

export const LinstorSatelliteConfiguration = defineKind({
  apiVersion: 'piraeus.io/v1',
  kind: 'LinstorSatelliteConfiguration',
  plural: 'linstorsatelliteconfigurations',
  clusterScoped: true,
});

export const LinstorNodeConnection = defineKind({
  apiVersion: 'piraeus.io/v1',
  kind: 'LinstorNodeConnection',
  plural: 'linstornodeconnections',
  clusterScoped: true,
});
