import type { Controller } from '../applications/operators.js';

const named = (name: string, namespace: string, label: string, container = 'manager'): Controller => ({
  name,
  namespace,
  labels: `app.kubernetes.io/name=${label}`,
  container,
});

export const POSTGRES_OPERATOR = named('the Postgres operator', 'cozy-postgres-operator', 'cloudnative-pg');
export const ETCD_OPERATOR = named('the etcd operator', 'cozy-etcd-operator', 'etcd-operator');
export const KAMAJI = named('Kamaji', 'cozy-kamaji', 'kamaji');
export const CAPI_OPERATOR: Controller = {
  name: 'the Cluster API operator',
  namespace: 'cozy-cluster-api',
  labels: 'clusterctl.cluster.x-k8s.io/core=capi-operator',
  container: 'manager',
};
export const VELERO = named('Velero', 'cozy-velero', 'velero', 'velero');

const ofBackups = (name: string): Controller => ({
  name,
  namespace: 'cozy-backup-controller',
  labels: `app=${name}`,
  container: name,
});

/** Turns a Plan into BackupJobs. */
export const PLAN_CONTROLLER = ofBackups('backup-controller');
/** Carries out BackupJobs and RestoreJobs. */
export const STRATEGY_CONTROLLER = ofBackups('backupstrategy-controller');

const provider = (name: string, label: string, container = 'manager'): Controller => ({
  name,
  namespace: 'cozy-cluster-api',
  labels: `cluster.x-k8s.io/provider=${label}`,
  container,
});

export const CLUSTER_API = provider('Cluster API', 'cluster-api');
export const KUBEVIRT_PROVIDER = provider("Cluster API's KubeVirt provider", 'kubevirt');
export const KAMAJI_PROVIDER = provider("Cluster API's Kamaji provider", 'kamaji', 'controller');
export const TALOS_PROVIDER = provider("Cluster API's Talos provider", 'bootstrap-talos');
export const KUBEADM_PROVIDER = provider("Cluster API's kubeadm provider", 'bootstrap-kubeadm');
