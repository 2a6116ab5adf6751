import {
  DataStore,
  MachineDeployment,
  ROOT_TENANT,
  TenantControlPlane,
} from '../../resources/kinds/tenant-clusters.js';
import { pathOf } from '../../resources/object.js';
import type { KubeObject } from '../../resources/object.js';
import { derived } from '../../snapshot/snapshot.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { groupBy } from '../../support/collections.js';
import type { Run } from '../run.js';

// A tenant cluster's Cluster, control plane and release share one name.

const planesByStore = derived((snapshot) => groupBy(snapshot.all(TenantControlPlane), ({ spec }) => spec?.dataStore));

/** The control planes that keep their state in the etcd of a namespace. Its DataStore has the namespace's name. */
export const controlPlanesOn = (snapshot: Snapshot, namespace = ''): TenantControlPlane[] =>
  planesByStore(snapshot).get(namespace) ?? [];

const groupsByCluster = derived((snapshot) =>
  groupBy(snapshot.all(MachineDeployment), ({ metadata, spec }) => `${metadata.namespace}/${spec?.clusterName}`),
);

export const nodeGroupsOf = (snapshot: Snapshot, plane: KubeObject): MachineDeployment[] =>
  groupsByCluster(snapshot).get(pathOf(plane)) ?? [];

export function lacksDataStore(name: string | undefined, { snapshot, namespace }: Run): boolean {
  // Under -n, the stores of other tenants are not kept.
  const wasKept = !namespace || name === namespace || name === ROOT_TENANT;
  return wasKept && snapshot.isMissing(DataStore, undefined, name);
}
