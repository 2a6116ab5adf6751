import type { Check } from '../check.js';
import { postgresBackupFailing } from './postgres-backup-failing.js';

export const BACKUP_CHECKS: readonly Check[] = [postgresBackupFailing];
