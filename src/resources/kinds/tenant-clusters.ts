import { defineKind } from '../kind.js';
import type { ObjectOf } from '../kind.js';
import { CONDITION, status } from '../object.js';
import { LABEL_SELECTOR } from '../selectors.js';
import { flag, number, omitted, open, scalar, text } from '../shape.js';

export const ROOT_TENANT = 'tenant-root';

export const EtcdCluster = defineKind({
  apiVersion: 'etcd-operator.cozystack.io/v1alpha2',
  kind: 'EtcdCluster',
  plural: 'etcdclusters',
  fields: {
    spec: { replicas: number, version: text, storage: { size: scalar, storageClassName: text } },
    status: status({ readyMembers: number, clusterID: text, clusterToken: omitted, observed: omitted }),
  },
});
export type EtcdCluster = ObjectOf<typeof EtcdCluster>;

/** Its spec can hold keys and passwords inline, so only the driver is kept. Cozystack names it after its etcd's namespace. */
export const DataStore = defineKind({
  apiVersion: 'kamaji.clastix.io/v1alpha1',
  kind: 'DataStore',
  plural: 'datastores',
  clusterScoped: true,
  fields: { spec: { driver: text }, status: status({ ready: flag, usedBy: omitted }) },
  // Every tenant may inherit the root's.
  tenantOf: ({ metadata: { name } }) => (name === ROOT_TENANT ? undefined : name),
});
export type DataStore = ObjectOf<typeof DataStore>;

export const TenantControlPlane = defineKind({
  apiVersion: 'kamaji.clastix.io/v1alpha1',
  kind: 'TenantControlPlane',
  plural: 'tenantcontrolplanes',
  keepsWriters: true,
  fields: {
    spec: { dataStore: text, kubernetes: { version: text }, controlPlane: { deployment: { replicas: number } } },
    // The rest of the status is checksums of Secrets.
    status: {
      observedGeneration: number,
      conditions: [CONDITION],
      controlPlaneEndpoint: text,
      kubernetesResources: {
        version: { status: text, version: text },
        deployment: { name: text, replicas: number, readyReplicas: number, lastUpdate: text, conditions: [CONDITION] },
      },
    },
  },
});
export type TenantControlPlane = ObjectOf<typeof TenantControlPlane>;

const apiVersion = 'cluster.x-k8s.io/v1beta1';
const REFERENCE = { kind: text, name: text } as const;
const MACHINE_SPEC = {
  clusterName: text,
  version: text,
  bootstrap: { configRef: REFERENCE },
  infrastructureRef: REFERENCE,
} as const;
/** The conditions that say why are kept apart from the older ones. */
const v1beta2 = open({ conditions: [CONDITION] });

export const CapiCluster = defineKind({
  apiVersion,
  kind: 'Cluster',
  plural: 'clusters',
  fields: {
    spec: { paused: flag, controlPlaneRef: REFERENCE, infrastructureRef: REFERENCE },
    status: status({ phase: text, failureMessage: text, v1beta2 }),
  },
});
export type CapiCluster = ObjectOf<typeof CapiCluster>;

export const MachineDeployment = defineKind({
  apiVersion,
  kind: 'MachineDeployment',
  plural: 'machinedeployments',
  fields: {
    spec: {
      clusterName: text,
      replicas: number,
      paused: flag,
      strategy: { type: text, rollingUpdate: { maxSurge: scalar, maxUnavailable: scalar } },
      template: { spec: MACHINE_SPEC },
    },
    status: status({ phase: text, replicas: number, readyReplicas: number, v1beta2 }),
  },
});
export type MachineDeployment = ObjectOf<typeof MachineDeployment>;

export const MachineSet = defineKind({
  apiVersion,
  kind: 'MachineSet',
  plural: 'machinesets',
  fields: {
    spec: { clusterName: text, replicas: number },
    status: status({ replicas: number, readyReplicas: number, v1beta2 }),
  },
});
export type MachineSet = ObjectOf<typeof MachineSet>;

export const Machine = defineKind({
  apiVersion,
  kind: 'Machine',
  plural: 'machines',
  fields: {
    spec: MACHINE_SPEC,
    status: status({
      phase: text,
      bootstrapReady: flag,
      failureMessage: text,
      nodeRef: { name: text },
      nodeInfo: { kubeletVersion: text, osImage: text },
      v1beta2,
    }),
  },
});
export type Machine = ObjectOf<typeof Machine>;

export const MachineHealthCheck = defineKind({
  apiVersion,
  kind: 'MachineHealthCheck',
  plural: 'machinehealthchecks',
  keepsWriters: true,
  fields: {
    spec: { clusterName: text, selector: LABEL_SELECTOR, maxUnhealthy: scalar, nodeStartupTimeout: text },
    status: status({ expectedMachines: number, currentHealthy: number, v1beta2 }),
  },
});
export type MachineHealthCheck = ObjectOf<typeof MachineHealthCheck>;

/** The label that names the EtcdCluster of a member's pod. */
export const ETCD_MEMBER_OF = 'etcd-operator.cozystack.io/cluster';

export const KamajiControlPlane = defineKind({
  apiVersion: 'controlplane.cluster.x-k8s.io/v1alpha1',
  kind: 'KamajiControlPlane',
  plural: 'kamajicontrolplanes',
  fields: { spec: { dataStoreName: text }, status: status({ ready: flag }) },
});
export type KamajiControlPlane = ObjectOf<typeof KamajiControlPlane>;
