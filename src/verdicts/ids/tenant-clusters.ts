export type TenantClusterCheckId =
  | 'etcd-unhealthy'
  | 'cluster-control-plane-down'
  | 'cluster-awaiting-etcd'
  | 'cluster-workers-missing'
  | 'datastore-not-ready'
  | 'cluster-api-unhealthy'
  | 'cluster-api-provider-failing';
