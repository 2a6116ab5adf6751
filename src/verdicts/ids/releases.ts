export type ReleaseCheckId =
  | 'release-loop'
  | 'release-timeout'
  | 'release-failed'
  | 'release-blocked'
  | 'release-suspended'
  | 'release-unreconciled'
  | 'release-rollback-risk'
  | 'release-dead-health-check'
  | 'release-settings-drift'
  | 'shard-starved'
  | 'release-object-missing';
