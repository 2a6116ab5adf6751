export type PlatformCheckId =
  | 'config-stale'
  | 'artifact-generator-stuck'
  | 'source-not-ready'
  | 'package-not-ready'
  | 'package-stopgap-left'
  | 'release-values-missing'
  | 'namespace-not-privileged'
  | 'migration-failed';
