import { defineKind } from '../kind.js';
import type { ObjectOf } from '../kind.js';
import { status } from '../object.js';
import { flag, number, text } from '../shape.js';

const apiVersion = 'velero.io/v1';
const RUN_STATUS = status({
  phase: text,
  failureReason: text,
  validationErrors: [text],
  errors: number,
  startTimestamp: text,
  completionTimestamp: text,
});

export const VeleroBackup = defineKind({
  apiVersion,
  kind: 'Backup',
  plural: 'backups',
  fields: { spec: { storageLocation: text, itemOperationTimeout: text }, status: RUN_STATUS },
});
export type VeleroBackup = ObjectOf<typeof VeleroBackup>;

export const VeleroRestore = defineKind({
  apiVersion,
  kind: 'Restore',
  plural: 'restores',
  fields: { spec: { backupName: text, itemOperationTimeout: text }, status: RUN_STATUS },
});
export type VeleroRestore = ObjectOf<typeof VeleroRestore>;

export const VeleroSchedule = defineKind({
  apiVersion,
  kind: 'Schedule',
  plural: 'schedules',
  keepsWriters: true,
  fields: {
    spec: { schedule: text, paused: flag },
    status: status({ phase: text, lastBackup: text, lastSkipped: text, validationErrors: [text] }),
  },
});
export type VeleroSchedule = ObjectOf<typeof VeleroSchedule>;

export const BackupStorageLocation = defineKind({
  apiVersion,
  kind: 'BackupStorageLocation',
  plural: 'backupstoragelocations',
  fields: { status: status({ phase: text, message: text }) },
});
export type BackupStorageLocation = ObjectOf<typeof BackupStorageLocation>;

export const BackupRepository = defineKind({
  apiVersion,
  kind: 'BackupRepository',
  plural: 'backuprepositories',
  fields: { spec: { backupStorageLocation: text }, status: status({ phase: text, message: text }) },
});
export type BackupRepository = ObjectOf<typeof BackupRepository>;
