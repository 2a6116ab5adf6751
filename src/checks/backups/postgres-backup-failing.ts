import {
  backupJobs,
  describeAttempt,
  failuresIn,
  isUnfinished,
  sinceLastSuccess,
  veleroBackups,
} from '../../facts/backups/attempts.js';
import type { Attempt } from '../../facts/backups/attempts.js';
import {
  activeSchedulesOf,
  backupsOfPostgres,
  describeLastGood,
  LAST_BACKUP_NEEDS,
  lastGoodBackupOfPostgres,
} from '../../facts/backups/last-backup.js';
import { inForceSince, lapseOf } from '../../facts/backups/schedule.js';
import { logAbout } from '../../facts/controllers/controller.js';
import { POSTGRES_OPERATOR } from '../../facts/controllers/data-controllers.js';
import { GROWTH_NEEDS } from '../../facts/databases/postgres-growth.js';
import { isDiskFull, isResting } from '../../facts/databases/postgres.js';
import { backUpPostgresNow, mendPostgresStore } from '../../remedies/backups/backups.js';
import { growDisk } from '../../remedies/databases/grow-disk.js';
import { describe, showLog } from '../../remedies/reads.js';
import { step } from '../../remedies/step.js';
import { conditionIf, describeCondition } from '../../resources/conditions.js';
import { BackupJob } from '../../resources/kinds/backups.js';
import { HelmRelease } from '../../resources/kinds/helm-release.js';
import { PostgresBackup, PostgresCluster } from '../../resources/kinds/postgres.js';
import { VeleroBackup, VeleroSchedule } from '../../resources/kinds/velero.js';
import { Pod } from '../../resources/kinds/workloads.js';
import { nameOf, pathOf } from '../../resources/object.js';
import type { KubeObject } from '../../resources/object.js';
import { postgresSchedule } from '../../resources/schedule.js';
import { need } from '../../snapshot/needs.js';
import { present } from '../../support/collections.js';
import { earliest, latest } from '../../support/time.js';
import { count } from '../../support/words.js';
import { examineFailures } from '../../verdicts/backups/failed-backup.js';
import { findingsOn } from '../../verdicts/verdict.js';
import type { Context, Verdict } from '../../verdicts/verdict.js';
import { POD_CAUSE_NEEDS } from '../../verdicts/pods/pod-causes.js';
import { defineCheck } from '../check.js';

type Limits = 'archiving' | 'missedPeriods' | 'critical';

interface History {
  /** The backups that no success has followed, newest first. */
  readonly tried: readonly Attempt[];
  readonly lastGood?: string;
}

function missedSchedule(cluster: PostgresCluster, { tried, lastGood }: History, context: Context<Limits>) {
  const { snapshot, now, age, limits } = context;
  const isSlow = tried.length > 0 && tried.every(isUnfinished) && age(tried.at(-1)?.began) < limits.critical;
  if (isSlow || !snapshot.knowsAll(PostgresBackup, { namespace: cluster.metadata.namespace })) return undefined;
  return activeSchedulesOf(cluster, snapshot).flatMap((schedule) => {
    const from = latest([lastGood, inForceSince(schedule)]);
    const lapse = lapseOf(postgresSchedule(schedule.spec?.schedule), from, limits.missedPeriods, now);
    return lapse && age(lapse.since) >= lapse.grace ? { schedule, since: lapse.since } : [];
  })[0];
}

function failedBackup(cluster: PostgresCluster, { tried, lastGood }: History, { age, limits }: Context<Limits>) {
  const condition = conditionIf(cluster, 'LastBackupSucceeded', 'False');
  if (condition?.reason !== 'LastBackupFailed') return undefined;
  const failedAt = latest([condition.lastTransitionTime, failuresIn(tried)[0]?.began]);
  if (lastGood && age(lastGood) < age(failedAt)) return undefined;
  // The condition stays after backups have been turned off.
  const isConfigured = cluster.spec?.backup ?? cluster.spec?.plugins?.some(({ enabled }) => enabled !== false);
  return isConfigured || age(failedAt) < limits.critical ? condition : undefined;
}

/** With the plugin, a sidecar talks to the store. */
const archiverOf = ({ spec }: PostgresCluster) =>
  spec?.plugins?.some(({ name, enabled }) => name?.startsWith('barman-cloud') && enabled !== false)
    ? 'plugin-barman-cloud'
    : 'postgres';

function examineCluster(cluster: PostgresCluster, context: Context<Limits>): Verdict | undefined {
  if (isResting(cluster)) return undefined;
  const { snapshot, age, ago, limits } = context;
  const tried = sinceLastSuccess(backupsOfPostgres(cluster, snapshot));
  const history = { tried, lastGood: lastGoodBackupOfPostgres(cluster, snapshot) };
  const archiving = conditionIf(cluster, 'ContinuousArchiving', 'False');
  const failed = failedBackup(cluster, history, context);
  const missed = missedSchedule(cluster, history, context);
  if (!archiving && !failed && !missed) return undefined;

  const failures = failuresIn(tried);
  const [newest] = tried;
  const since = earliest([
    archiving?.lastTransitionTime,
    failed?.lastTransitionTime,
    failed && failures.at(-1)?.began,
    missed?.since,
  ]);
  const name = `Postgres ${pathOf(cluster)}`;
  const what = archiving
    ? `has not archived its WAL for ${ago(archiving.lastTransitionTime)}`
    : `has ${failed ? 'had failing' : 'missed its scheduled'} backups for ${ago(since)}`;
  const error = failures[0]?.error;
  const isFull = isDiskFull(cluster);
  const { currentPrimary, readyInstances = 0 } = cluster.status ?? {};
  const primary = (archiving ?? failed) && currentPrimary && Pod.ref(cluster.metadata.namespace, currentPrimary);
  const suspect = newest?.object ?? missed?.schedule ?? cluster;
  const outage = readyInstances === 0 && !isFull ? conditionIf(cluster, 'Ready', 'False') : undefined;
  const errors = present([archiving?.message, failed?.message, error]);
  return {
    severity: age(since) >= limits.critical ? 'critical' : 'warning',
    criticalIfCausing: ['postgres-unhealthy'],
    summary: `${name} ${what}.`,
    since,
    grace: failed || missed || isFull ? undefined : limits.archiving,
    logs: [
      primary
        ? { of: 'container', pod: primary, container: archiverOf(cluster) }
        : logAbout(suspect, POSTGRES_OPERATOR),
    ],
    evidence: [
      archiving && describeCondition(archiving),
      failed && describeCondition(failed),
      failures[0] && error && error !== failed?.message && describeAttempt(failures[0]),
      describeLastGood(history.lastGood, context),
      archiving && 'Unarchived WAL piles up until the disk is full, and none of it can be restored.',
      missed &&
        `ScheduledBackup ${missed.schedule.metadata.name} has the schedule "${missed.schedule.spec?.schedule}".`,
      failures.length > 1 && `${count(failures.length, 'backup')} in a row have failed.`,
      newest && isUnfinished(newest) && describeAttempt(newest),
    ],
    remedy: [
      ...(isFull ? growDisk(cluster, snapshot) : []),
      primary &&
        step(`Read the store's error in the log of the primary, ${primary.name}.`, showLog(primary, { tail: 100 })),
      step(`Read the status and events of ${nameOf(suspect)}.`, describe(suspect)),
      mendPostgresStore(cluster, errors),
      backUpPostgresNow(cluster),
    ],
    causes: [outage && age(outage.lastTransitionTime) >= age(since) && findingsOn(cluster, 'postgres-unhealthy')],
  };
}

export const postgresBackupFailing = defineCheck<KubeObject, Limits>({
  id: 'postgres-backup-failing',
  area: 'cluster',
  title: 'Backups or WAL archiving are failing',
  explanation: {
    detects:
      'A CloudNativePG Cluster whose WAL archiving fails, whose last backup failed, or that has completed no backup at two due times of its schedule; and an application of any kind, or a Velero Schedule, whose newest finished backup failed. It turns critical after a day.',
    why: 'The database and its release stay Ready, while nothing recent can be restored and unarchived WAL fills the disk.',
    lookAlikes:
      'A backup that is under way, a failure followed by a success, a suspended schedule, a hibernated cluster, and one with no backups configured.',
    remedy:
      'Fix the store or the credentials that the error names, then take a backup. If the disk is full, grow its claims first.',
    never:
      'Do not delete files from pg_wal to make room: the database may not start again. Do not delete its claims or the Cluster.',
  },
  examines: [need(PostgresCluster), need(BackupJob), need(VeleroBackup)],
  consults: [...LAST_BACKUP_NEEDS, ...GROWTH_NEEDS, need(VeleroSchedule), need(HelmRelease), ...POD_CAUSE_NEEDS],
  thresholds: {
    archiving: { default: '15m', meaning: 'How long WAL archiving may fail.' },
    missedPeriods: { default: 2, meaning: 'How many periods of a schedule may pass without a completed backup.' },
    critical: { default: '24h', meaning: 'After how long failing backups are critical.' },
  },
  subjects: ({ snapshot }) => [
    ...snapshot.all(PostgresCluster),
    ...backupJobs(snapshot).newest(),
    ...veleroBackups(snapshot).newest(),
  ],
  examine: (subject, context) =>
    PostgresCluster.is(subject) ? examineCluster(subject, context) : examineFailures(subject, context),
});
