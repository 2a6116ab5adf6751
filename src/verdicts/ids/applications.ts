export type ApplicationCheckId =
  | 'app-false-ready'
  | 'app-not-ready'
  | 'kafka-pool-unlabeled'
  | 'opensearch-securityconfig-host'
  | 'opensearch-false-ready'
  | 'foundationdb-version-pin'
  | 'gateway-not-reconciled'
  | 'openbao-sealed'
  /** The rows of the table of operator health, whatever their subject. */
  | `${string}-unhealthy`
  | `house-${string}`;
