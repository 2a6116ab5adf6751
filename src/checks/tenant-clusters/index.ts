import type { Check } from '../check.js';
import { clusterApiProviderFailing } from './cluster-api-provider-failing.js';
import { clusterApiUnhealthy } from './cluster-api-unhealthy.js';
import { clusterAwaitingEtcd } from './cluster-awaiting-etcd.js';
import { clusterControlPlaneDown } from './cluster-control-plane-down.js';
import { clusterWorkersMissing } from './cluster-workers-missing.js';
import { datastoreNotReady } from './datastore-not-ready.js';
import { etcdUnhealthy } from './etcd-unhealthy.js';

export const TENANT_CLUSTER_CHECKS: readonly Check[] = [
  etcdUnhealthy,
  clusterControlPlaneDown,
  clusterAwaitingEtcd,
  clusterWorkersMissing,
  datastoreNotReady,
  clusterApiUnhealthy,
  clusterApiProviderFailing,
];
