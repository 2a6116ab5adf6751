export type BackupCheckId =
  'postgres-backup-failing' | 'backup-stuck' | 'backup-overdue' | 'restore-failing' | 'backup-store-unavailable';
