import { PersistentVolumeClaim } from '../../../src/resources/kinds/storage.js';
import { LinstorCluster, LinstorSatellite } from '../../../src/resources/kinds/linstor.js';
import { PostgresCluster } from '../../../src/resources/kinds/postgres.js';
import { EtcdCluster, MachineDeployment, TenantControlPlane } from '../../../src/resources/kinds/tenant-clusters.js';
import { condition, conditions, labels, object, patched } from './object.js';
import { pod } from './workloads.js';

export const silent = (since) => conditions(condition('Ready', 'Unknown', since, 'NodeStatusUnknown'));
export const CORDONED = { spec: { unschedulable: true } };

export { onNode, readyNode as node } from '../../support/builders/cluster.js';
export const unready = (since) => conditions(condition('Ready', 'False', since));
export const crashing = (since) =>
  patched(unready(since), {
    status: {
      containerStatuses: [
        { name: 'main', ready: false, restartCount: 9, state: { waiting: { reason: 'CrashLoopBackOff' } } },
      ],
    },
  });

export const claim = (path, phase, ...patches) =>
  object(PersistentVolumeClaim, path, { spec: { storageClassName: 'replicated' }, status: { phase } }, ...patches);

export const etcd = (...patches) =>
  object(
    EtcdCluster,
    'tenant-root/etcd',
    { spec: { replicas: 3 }, status: { readyMembers: 3, clusterID: 'c1' } },
    conditions(condition('Available', 'True', '9d', 'QuorumHealthy')),
    ...patches,
  );
export const etcdMember = (name, ...patches) =>
  pod(`tenant-root/etcd-${name}`, labels({ 'etcd-operator.cozystack.io/cluster': 'etcd' }), ...patches);
export const quorumLost = (since) =>
  patched(
    { status: { readyMembers: 1 } },
    conditions(condition('Available', 'False', since, 'QuorumLost', '1/3 members ready, quorum lost')),
  );
export const degraded = (since) =>
  patched(
    { status: { readyMembers: 2 } },
    conditions(
      condition('Available', 'True', '9d', 'QuorumAvailable', '2/3 members ready'),
      condition('Degraded', 'True', since, 'MembersUnhealthy', '2/3 members ready'),
    ),
  );

export const controlPlane = (state, deployment = {}, ...patches) =>
  object(
    TenantControlPlane,
    'tenant-a/kubernetes-shop',
    {
      spec: { dataStore: 'tenant-root' },
      status: { kubernetesResources: { version: { status: state, version: 'v1.34.3' }, deployment } },
    },
    ...patches,
  );
export const unavailable = (since) => ({
  conditions: [condition('Available', 'False', since, 'MinimumReplicasUnavailable')],
});

export const nodeGroup = (readyReplicas, replicas, ...patches) =>
  object(
    MachineDeployment,
    'tenant-a/kubernetes-shop-md0',
    { spec: { clusterName: 'kubernetes-shop', replicas }, status: { readyReplicas } },
    conditions(condition('Available', 'True', '30d')),
    ...patches,
  );
export const newerConditions = (...list) => ({ status: { v1beta2: { conditions: list } } });

export const postgres = (...patches) =>
  object(
    PostgresCluster,
    'tenant-a/postgres-db',
    {
      spec: { instances: 2, storage: { size: '10Gi' } },
      status: { phase: 'Cluster in healthy state', readyInstances: 2, currentPrimary: 'postgres-db-1' },
    },
    conditions(condition('Ready', 'True', '9d')),
    ...patches,
  );
export const inPhase = (phase, since, readyInstances = 1) =>
  patched({ status: { phase, readyInstances } }, unready(since));
export const instance = (number, ...patches) =>
  pod(`tenant-a/postgres-db-${number}`, labels({ 'cnpg.io/cluster': 'postgres-db' }), ...patches);

const ONLINE = conditions(condition('Available', 'True', '9d'), condition('Configured', 'True', '9d'));
export const linstorCluster = (...patches) => object(LinstorCluster, 'linstorcluster', ONLINE, ...patches);
export const satellite = (name, ...patches) => object(LinstorSatellite, name, ONLINE, ...patches);
export const offline = (since, message = 'Error: satellite not online') =>
  conditions(condition('Available', 'False', since, 'Error', message));

/** The check of each incident's first root. */
export const headsOf = ({ incidents }) => incidents.map(({ roots }) => roots[0].split(':')[0]);
