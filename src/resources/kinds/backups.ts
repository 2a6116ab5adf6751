import { defineKind } from '../kind.js';
import type { ObjectOf } from '../kind.js';
import { status } from '../object.js';
import { number, text } from '../shape.js';

const apiVersion = 'backups.cozystack.io/v1alpha1';
const APPLICATION = { apiGroup: text, kind: text, name: text } as const;
const JOB_STATUS = status({ phase: text, message: text, startedAt: text, completedAt: text });

/** The labels with which a BackupJob or a RestoreJob marks the object of the tool that does its work. */
export const JOB_NAME = 'backups.cozystack.io/owned-by.BackupJobName';
export const JOB_NAMESPACE = 'backups.cozystack.io/owned-by.BackupJobNamespace';

export const Plan = defineKind({
  apiVersion,
  kind: 'Plan',
  plural: 'plans',
  keepsWriters: true,
  fields: { spec: { applicationRef: APPLICATION, backupClassName: text, schedule: { cron: text } } },
});
export type Plan = ObjectOf<typeof Plan>;

/** Cozystack's own backup of an application of any kind. */
export const BackupJob = defineKind({
  apiVersion,
  kind: 'BackupJob',
  plural: 'backupjobs',
  fields: { spec: { applicationRef: APPLICATION, backupClassName: text, planRef: { name: text } }, status: JOB_STATUS },
});
export type BackupJob = ObjectOf<typeof BackupJob>;

/** What a BackupJob leaves behind. The rest of its status holds the application's values. */
export const StoredBackup = defineKind({
  apiVersion,
  kind: 'Backup',
  plural: 'backups',
  fields: { spec: { applicationRef: APPLICATION, takenAt: text }, status: { phase: text, observedGeneration: number } },
});

export const RestoreJob = defineKind({
  apiVersion,
  kind: 'RestoreJob',
  plural: 'restorejobs',
  fields: { spec: { backupRef: { name: text }, targetApplicationRef: APPLICATION }, status: JOB_STATUS },
});
export type RestoreJob = ObjectOf<typeof RestoreJob>;
