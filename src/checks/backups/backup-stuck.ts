import {
  backupJobs,
  backupsAround,
  isUnfinished,
  postgresBackups,
  sinceLastSuccess,
  veleroBackups,
} from '../../facts/backups/attempts.js';
import {
  applicationIn,
  describeLastGood,
  isGone,
  LAST_BACKUP_NEEDS,
  plansOf,
} from '../../facts/backups/last-backup.js';
import { STALL_THRESHOLDS, stallOf } from '../../facts/backups/stalls.js';
import { isResting } from '../../facts/databases/postgres.js';
import { backUpAgain, backUpPostgresNow, endHungWork, lookInto } from '../../remedies/backups/backups.js';
import { BackupJob } from '../../resources/kinds/backups.js';
import { HelmRelease } from '../../resources/kinds/helm-release.js';
import { PostgresBackup, PostgresCluster } from '../../resources/kinds/postgres.js';
import { VeleroBackup, VeleroRestore } from '../../resources/kinds/velero.js';
import { nameOf } from '../../resources/object.js';
import type { KubeObject } from '../../resources/object.js';
import { need } from '../../snapshot/needs.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { count } from '../../support/words.js';
import { aboutAttempt, lastGoodBefore } from '../../verdicts/backups/attempts.js';
import { findingsOn } from '../../verdicts/verdict.js';
import { POD_CAUSE_NEEDS } from '../../verdicts/pods/pod-causes.js';
import { defineCheck } from '../check.js';

const clusterOf = (backup: KubeObject, snapshot: Snapshot) =>
  PostgresBackup.is(backup)
    ? snapshot.get(PostgresCluster, backup.metadata.namespace, backup.spec?.cluster?.name)
    : undefined;

/** Nobody waits for a backup of what has been deleted or put to rest. */
function isLeftOver(backup: KubeObject, snapshot: Snapshot): boolean {
  if (BackupJob.is(backup))
    return isGone(applicationIn(backup), snapshot) && plansOf(applicationIn(backup), snapshot).length === 0;
  if (!PostgresBackup.is(backup)) return false;
  const cluster = clusterOf(backup, snapshot);
  return cluster
    ? isResting(cluster)
    : snapshot.isMissing(PostgresCluster, backup.metadata.namespace, backup.spec?.cluster?.name);
}

export const backupStuck = defineCheck({
  id: 'backup-stuck',
  area: 'cluster',
  title: 'A backup never starts or never ends',
  explanation: {
    detects:
      "A BackupJob, or a Backup of Velero or CloudNativePG, that does not start or does not end, with no success after it. One finding speaks for all of an application's. It turns critical when they have piled up for a day.",
    why: 'Nothing has failed, so no alert fires and every release is Ready, while the last good backup grows old. A BackupJob whose Backup Velero has refused stays Running for ever.',
    lookAlikes:
      "A long backup within its time, one that waits its turn in Velero's queue, and one that was left behind by a later success, a deleted application or a hibernated database.",
    remedy:
      'Fix what the storage location or the log of the controller names, then take a backup. Restart Velero to end a backup that hangs in progress.',
    never: 'Do not delete good backups or the storage location to clear the queue.',
  },
  examines: [need(BackupJob), need(VeleroBackup), need(PostgresBackup)],
  consults: [...LAST_BACKUP_NEEDS, need(VeleroRestore), need(HelmRelease), ...POD_CAUSE_NEEDS],
  thresholds: {
    ...STALL_THRESHOLDS,
    critical: { default: '24h', meaning: 'After how long several stuck backups are critical.' },
  },
  subjects: ({ snapshot }) =>
    [backupJobs, veleroBackups, postgresBackups].flatMap((histories) => histories(snapshot).newest()),
  examine(newest, context) {
    const { snapshot, age, limits } = context;
    const history = backupsAround(newest, snapshot);
    const stuck = sinceLastSuccess(history).filter((one) => isUnfinished(one) && stallOf(one, context));
    const [latest, oldest] = [stuck[0], stuck.at(-1)];
    const stall = oldest && stallOf(oldest, context);
    if (!latest || !stall || isLeftOver(newest, snapshot)) return undefined;

    const { object, of, began } = oldest;
    const cluster = clusterOf(newest, snapshot);
    // The end of a log is likeliest to name the latest.
    const about = aboutAttempt(latest, snapshot);
    return {
      ...about,
      resource: object,
      covers: stuck.map((one) => one.object),
      severity: stuck.length > 1 && age(began) >= limits.critical ? 'critical' : 'warning',
      summary: `${of.endsWith(nameOf(object)) ? of : `A backup of ${of}`} ${stall.what}.`,
      since: began,
      grace: stall.grace,
      evidence: [
        stuck.length > 1 && `${count(stuck.length, 'backup')} are stuck, from ${object.metadata.name} on.`,
        ...about.evidence,
        describeLastGood(lastGoodBefore(history, snapshot), context),
      ],
      remedy: [...lookInto(latest), ...endHungWork(oldest), cluster ? backUpPostgresNow(cluster) : backUpAgain(latest)],
      afterCauses: BackupJob.is(latest.object) && backUpAgain(latest),
      causes: [...(about.causes ?? []), findingsOn(cluster, 'postgres-unhealthy', 'postgres-backup-failing')],
    };
  },
});
