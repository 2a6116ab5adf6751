import { broken, HEALTHY, patientWhileNew, statusWrittenAt, UNKNOWN, working } from '../../resources/health.js';
import { ClusterKeycloak, ClusterKeycloakRealm, REALM_PARTS } from '../../resources/kinds/keycloak.js';
import { StatefulSet } from '../../resources/kinds/workloads.js';
import { conditionIf } from '../../resources/conditions.js';
import { need } from '../../snapshot/needs.js';
import { statusCheck } from '../status.js';

const NAMESPACE = 'cozy-keycloak';
const controller = { name: 'keycloak-operator', namespace: NAMESPACE, labels: 'name=keycloak-operator' };

export const keycloakUnhealthy = statusCheck({
  id: 'keycloak-unhealthy',
  area: 'applications',
  title: 'The operator cannot log in to Keycloak',
  explanation: {
    detects: 'A ClusterKeycloak that is not connected.',
    why: 'No realm, client or group is made or changed, so new tenants and clusters get no login.',
    lookAlikes: 'A new installation, in which Keycloak is still starting.',
    remedy: "Repair Keycloak's pods or its database. If they run, the operator's log says why the login fails.",
    never: 'Do not delete the realm object: the operator deletes the realm with its users.',
  },
  kinds: [ClusterKeycloak],
  health(keycloak) {
    const { connected } = keycloak.status ?? {};
    const details = { means: 'is not connected' };
    if (connected) return HEALTHY;
    // The operator writes the status only when it changes, so one that has never connected has none.
    return connected === false
      ? broken('its operator cannot log in to Keycloak', statusWrittenAt(keycloak), details)
      : working('its operator has never logged in to Keycloak', keycloak.metadata.creationTimestamp, details);
  },
  severity: 'warning',
  grace: '10m',
  controller,
  parent: () => StatefulSet.ref(NAMESPACE, 'keycloak'),
});

export const keycloakSettingUnhealthy = statusCheck({
  id: 'keycloak-setting-unhealthy',
  area: 'applications',
  title: 'A realm, client or group of Keycloak fails',
  explanation: {
    detects:
      'A ClusterKeycloakRealm, KeycloakClient, KeycloakClientScope or KeycloakRealmGroup whose status holds an error.',
    why: 'The login to a dashboard or a tenant cluster fails, or a tenant lacks its groups.',
    lookAlikes: 'New ones wait for the realm and for each other. Those of a Keycloak that is down are its symptoms.',
    remedy: 'Repair what the message names. The operator retries, with growing pauses.',
    never: 'Do not delete the realm or a group to have it made again: its users or members are lost.',
  },
  kinds: [ClusterKeycloakRealm, ...REALM_PARTS],
  health(setting) {
    const { value } = setting.status ?? {};
    if (!value || value === 'OK') return value ? HEALTHY : UNKNOWN;
    const since = conditionIf(setting, 'Ready', 'False')?.lastTransitionTime ?? statusWrittenAt(setting);
    return patientWhileNew(setting, broken(value, since));
  },
  severity: 'warning',
  grace: '10m',
  controller,
  parent({ spec: { clusterKeycloakRef, realmRef } = {} }, { snapshot }) {
    if (clusterKeycloakRef) return ClusterKeycloak.ref(undefined, clusterKeycloakRef);
    if (realmRef?.kind !== ClusterKeycloakRealm.kind || !realmRef.name) return undefined;
    // A realm keeps its last status while the operator cannot log in.
    const server = snapshot.get(ClusterKeycloakRealm, undefined, realmRef.name)?.spec?.clusterKeycloakRef;
    const keycloak = snapshot.get(ClusterKeycloak, undefined, server);
    return keycloak && !keycloak.status?.connected ? keycloak : ClusterKeycloakRealm.ref(undefined, realmRef.name);
  },
  consults: [need(ClusterKeycloak)],
});
