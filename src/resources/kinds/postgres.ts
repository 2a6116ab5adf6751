import { defineKind } from '../kind.js';
import type { ObjectOf } from '../kind.js';
import { CONDITION, status } from '../object.js';
import { flag, number, omitted, scalar, text } from '../shape.js';

const apiVersion = 'postgresql.cnpg.io/v1';

export const PostgresCluster = defineKind({
  apiVersion,
  kind: 'Cluster',
  plural: 'clusters',
  keepsWriters: true,
  fields: {
    spec: {
      instances: number,
      imageName: text,
      storage: { size: scalar, storageClass: text },
      walStorage: { size: scalar },
      backup: { barmanObjectStore: {}, volumeSnapshot: {} },
      plugins: [{ name: text, enabled: flag, isWALArchiver: flag }],
    },
    status: status({
      phase: text,
      phaseReason: text,
      readyInstances: number,
      currentPrimary: text,
      targetPrimary: text,
      lastSuccessfulBackup: text,
      demotionToken: omitted,
      lastPromotionToken: omitted,
      secretsResourceVersion: omitted,
      managedRolesStatus: omitted,
    }),
  },
});
export type PostgresCluster = ObjectOf<typeof PostgresCluster>;

export const PostgresBackup = defineKind({
  apiVersion,
  kind: 'Backup',
  plural: 'backups',
  fields: {
    spec: { cluster: { name: text }, method: text },
    // The rest of the status describes the store: endpoint, bucket, credentials and the tool's raw output.
    status: {
      phase: text,
      error: text,
      startedAt: text,
      stoppedAt: text,
      observedGeneration: number,
      conditions: [CONDITION],
    },
  },
});
export type PostgresBackup = ObjectOf<typeof PostgresBackup>;

export const ScheduledBackup = defineKind({
  apiVersion,
  kind: 'ScheduledBackup',
  plural: 'scheduledbackups',
  keepsWriters: true,
  fields: {
    spec: { cluster: { name: text }, schedule: text, suspend: flag, method: text },
    status: status({ lastScheduleTime: text, nextScheduleTime: text }),
  },
});
export type ScheduledBackup = ObjectOf<typeof ScheduledBackup>;
