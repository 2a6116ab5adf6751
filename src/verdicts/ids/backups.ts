export type BackupCheckId = 'postgres-backup-failing';
