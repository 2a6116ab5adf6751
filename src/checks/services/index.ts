import type { Check } from '../check.js';
import { certificateNotReady } from './certificate-not-ready.js';
import { clusterAwaitingEtcd } from './cluster-awaiting-etcd.js';
import { clusterControlPlaneDown } from './cluster-control-plane-down.js';
import { clusterWorkersMissing } from './cluster-workers-missing.js';
import { etcdUnhealthy } from './etcd-unhealthy.js';
import { loadbalancerPending } from './loadbalancer-pending.js';
import { migrationFailed } from './migration-failed.js';
import { postgresBackupFailing } from './postgres-backup-failing.js';
import { postgresUnhealthy } from './postgres-unhealthy.js';
import { storageNodeOffline } from './storage-node-offline.js';
import { storageQuorumLost } from './storage-quorum-lost.js';

export const SERVICE_CHECKS: readonly Check[] = [
  etcdUnhealthy,
  clusterControlPlaneDown,
  clusterAwaitingEtcd,
  clusterWorkersMissing,
  storageNodeOffline,
  storageQuorumLost,
  postgresUnhealthy,
  postgresBackupFailing,
  migrationFailed,
  certificateNotReady,
  loadbalancerPending,
];
