export type ClusterCheckId =
  | 'webhook-unavailable'
  | 'webhook-fails-open'
  | 'quota-full'
  | 'apiservice-unavailable'
  | 'quota-exceeded'
  | 'namespace-stuck'
  | 'deletion-stuck';
