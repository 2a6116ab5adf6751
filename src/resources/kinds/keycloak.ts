import { defineKind } from '../kind.js';
import { status } from '../object.js';
import { flag, text } from '../shape.js';

export const ClusterKeycloak = defineKind({
  apiVersion: 'v1.edp.epam.com/v1alpha1',
  kind: 'ClusterKeycloak',
  plural: 'clusterkeycloaks',
  clusterScoped: true,
  keepsWriters: true,
  fields: { status: status({ connected: flag }) },
});

const SETTING = {
  spec: { clusterKeycloakRef: text, realmRef: { kind: text, name: text } },
  status: status({ value: text }),
} as const;

export const ClusterKeycloakRealm = defineKind({
  apiVersion: ClusterKeycloak.apiVersion,
  kind: 'ClusterKeycloakRealm',
  plural: 'clusterkeycloakrealms',
  clusterScoped: true,
  keepsWriters: true,
  fields: SETTING,
});

export const REALM_PARTS = ['KeycloakClient', 'KeycloakClientScope', 'KeycloakRealmGroup'].map((kind) =>
  defineKind({
    apiVersion: 'v1.edp.epam.com/v1',
    kind,
    plural: `${kind.toLowerCase()}s`,
    keepsWriters: true,
    fields: SETTING,
  }),
);
