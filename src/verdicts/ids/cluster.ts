export type ClusterCheckId =
  'webhook-unavailable' | 'apiservice-unavailable' | 'quota-exceeded' | 'namespace-stuck' | 'deletion-stuck';
