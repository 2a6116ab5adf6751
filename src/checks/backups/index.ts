import type { Check } from '../check.js';
import { backupOverdue } from './backup-overdue.js';
import { backupStoreUnavailable } from './backup-store-unavailable.js';
import { backupStuck } from './backup-stuck.js';
import { postgresBackupFailing } from './postgres-backup-failing.js';
import { restoreFailing } from './restore-failing.js';

export const BACKUP_CHECKS: readonly Check[] = [
  postgresBackupFailing,
  backupStuck,
  backupOverdue,
  restoreFailing,
  backupStoreUnavailable,
];
