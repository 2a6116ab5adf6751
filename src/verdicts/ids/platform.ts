export type PlatformCheckId =
  | 'config-stale'
  | 'artifact-generator-stuck'
  | 'source-not-ready'
  | 'package-not-ready'
  | 'release-values-missing'
  | 'namespace-not-privileged'
  | 'migration-failed';
