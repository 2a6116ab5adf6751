import type { Check } from '../check.js';
import { clusterAwaitingEtcd } from './cluster-awaiting-etcd.js';
import { clusterControlPlaneDown } from './cluster-control-plane-down.js';
import { clusterWorkersMissing } from './cluster-workers-missing.js';
import { etcdUnhealthy } from './etcd-unhealthy.js';

export const TENANT_CLUSTER_CHECKS: readonly Check[] = [
  etcdUnhealthy,
  clusterControlPlaneDown,
  clusterAwaitingEtcd,
  clusterWorkersMissing,
];
