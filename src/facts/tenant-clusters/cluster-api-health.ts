import { conditionIf } from '../../resources/conditions.js';
import {
  broken,
  brokenBy,
  byCondition,
  currentIf,
  HEALTHY,
  resting,
  statusWrittenAt,
  UNKNOWN,
  working,
  workingOn,
} from '../../resources/health.js';
import type { Health } from '../../resources/health.js';
import {
  CapiCluster,
  KamajiControlPlane,
  Machine,
  MachineHealthCheck,
  TenantControlPlane,
} from '../../resources/kinds/tenant-clusters.js';
import type { KubeObject } from '../../resources/object.js';
import type { Run } from '../run.js';
import { reportedStateOf } from './control-plane.js';
import { groupWatchedBy, isWorking } from './machines.js';
import { lacksDataStore } from './tenant-cluster.js';

/** Cluster API repeats that a control plane is not ready, also of one that sleeps. Kamaji's own word is judged. */
function echoesKamaji({ metadata }: KubeObject, { snapshot }: Run): boolean {
  const plane = snapshot.get(TenantControlPlane, metadata.namespace, metadata.name);
  return plane !== undefined && reportedStateOf(plane) !== 'Ready';
}

/** A failure that a provider calls final. */
function failureOf(object: CapiCluster | Machine): Health | undefined {
  if (object.status?.phase !== 'Failed') return undefined;
  const unready = conditionIf(object, 'Ready', 'False');
  const message = object.status.failureMessage ?? unready?.message ?? 'its phase is Failed';
  return broken(message, unready?.lastTransitionTime, { means: 'has failed', isFinal: true });
}

function ofCluster(cluster: CapiCluster, run: Run): Health {
  if (cluster.spec?.paused) return resting('paused');
  const unready = currentIf(cluster, 'Ready', 'False');
  if (!unready) return failureOf(cluster) ?? byCondition(cluster, 'Ready');
  const isWaiting = ('severity' in unready && unready.severity === 'Info') || unready.reason?.startsWith('WaitingFor');
  return failureOf(cluster) ?? (echoesKamaji(cluster, run) ? UNKNOWN : (isWaiting ? workingOn : brokenBy)(unready));
}

function ofControlPlane(plane: KamajiControlPlane, run: Run): Health {
  if (lacksDataStore(plane.spec?.dataStoreName, run)) return UNKNOWN;
  const refused = currentIf(plane, 'TenantControlPlaneCreated', 'False');
  if (refused) return brokenBy(refused, { means: 'cannot be applied to Kamaji' });
  if (plane.status?.ready) return HEALTHY;
  const unmet = plane.status?.conditions?.find(({ status }) => status === 'False');
  return unmet && !echoesKamaji(plane, run) ? workingOn(unmet) : UNKNOWN;
}

/** It counts a starting worker as unhealthy, so a node group that was read is the better witness. */
function ofHealthCheck(check: MachineHealthCheck, { snapshot }: Run): Health {
  const { currentHealthy = 0, expectedMachines = 0 } = check.status ?? {};
  if (currentHealthy >= expectedMachines) return check.status ? HEALTHY : UNKNOWN;
  if (groupWatchedBy(snapshot, check)) return UNKNOWN;
  const tally = `${currentHealthy} of ${expectedMachines} Machines are healthy`;
  const since = statusWrittenAt(check);
  return (since ? working : broken)(tally, since, { means: 'sees unhealthy workers' });
}

export function clusterApiHealthOf(object: KubeObject, run: Run): Health {
  if (CapiCluster.is(object)) return ofCluster(object, run);
  if (KamajiControlPlane.is(object)) return ofControlPlane(object, run);
  if (MachineHealthCheck.is(object)) return ofHealthCheck(object, run);
  return Machine.is(object) ? (failureOf(object) ?? (isWorking(object) ? HEALTHY : UNKNOWN)) : UNKNOWN;
}
