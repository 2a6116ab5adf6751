export type ApplicationCheckId =
  | 'app-false-ready'
  | 'kafka-pool-unlabeled'
  | 'opensearch-securityconfig-host'
  | 'opensearch-false-ready'
  | 'foundationdb-version-pin'
  | 'gateway-not-reconciled';
