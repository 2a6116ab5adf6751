import { newestFirst } from '../../facts/backups/backup-jobs.js';
import { cycleOf, periodOf } from '../../facts/backups/schedule.js';
import { isDiskFull, isResting } from '../../facts/databases/postgres.js';
import { growDisk } from '../../remedies/databases/postgres.js';
import { describe } from '../../remedies/reads.js';
import { step } from '../../remedies/step.js';
import { conditionIf, describeCondition } from '../../resources/conditions.js';
import { HelmRelease } from '../../resources/kinds/helm-release.js';
import { BackupJob, PostgresBackup, PostgresCluster, ScheduledBackup } from '../../resources/kinds/postgres.js';
import { isDeleting, pathOf } from '../../resources/object.js';
import { need } from '../../snapshot/needs.js';
import { derived } from '../../snapshot/snapshot.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { groupBy } from '../../support/collections.js';
import { kubectl } from '../../support/shell.js';
import { earliest, formatDuration, formatTime, latest } from '../../support/time.js';
import { count } from '../../support/words.js';
import { examineBackupJob } from '../../verdicts/backups/backup-jobs.js';
import { findingsOn } from '../../verdicts/verdict.js';
import type { Context, Verdict } from '../../verdicts/verdict.js';
import { defineCheck } from '../check.js';

type Limits = 'archiving' | 'missedPeriods' | 'critical';

const clusterPath = ({ metadata, spec }: PostgresBackup | ScheduledBackup) =>
  `${metadata.namespace}/${spec?.cluster?.name}`;
const backupsByCluster = derived((snapshot) =>
  groupBy(snapshot.all(PostgresBackup).toSorted(newestFirst), clusterPath),
);
const schedulesByCluster = derived((snapshot) => groupBy(snapshot.all(ScheduledBackup), clusterPath));

const isCompleted = (backup: PostgresBackup | undefined) => backup?.status?.phase === 'completed';
const isFailed = ({ status }: PostgresBackup) => status?.phase === 'failed' || status?.phase === 'walArchivingFailing';

function historyOf(cluster: PostgresCluster, snapshot: Snapshot) {
  const backups = backupsByCluster(snapshot).get(pathOf(cluster)) ?? [];
  const completed = backups.find(isCompleted);
  return {
    backups,
    failures: backups.slice(0, completed && backups.indexOf(completed)).filter(isFailed),
    // The backup plugin never sets status.lastSuccessfulBackup.
    lastGood: latest([
      completed?.status?.stoppedAt ?? completed?.metadata.creationTimestamp,
      cluster.status?.lastSuccessfulBackup,
      conditionIf(cluster, 'LastBackupSucceeded', 'True')?.lastTransitionTime,
    ]),
  };
}
type History = ReturnType<typeof historyOf>;

function missedSchedule(schedule: ScheduledBackup, { backups, lastGood }: History, context: Context<Limits>) {
  const { snapshot, age, limits } = context;
  const { namespace, creationTimestamp } = schedule.metadata;
  if (schedule.spec?.suspend || isDeleting(schedule) || !snapshot.knowsAll(PostgresBackup, { namespace })) return [];
  const period = periodOf(schedule);
  const from = latest([lastGood, creationTimestamp]);
  if (!period || age(from) < limits.missedPeriods * period) return [];
  // After the long gap of an uneven schedule, such as weekdays only, the next backup is under way.
  const [newest, before] = backups;
  const isUnderWay =
    newest && !isFailed(newest) && !isCompleted(newest) && age(newest.metadata.creationTimestamp) < period;
  const mayBeGap = age(from) < limits.missedPeriods * (cycleOf(schedule) ?? Infinity);
  if (mayBeGap && isUnderWay && isCompleted(before)) return [];
  return [{ schedule, period, since: formatTime(context.now - age(from) + period) }];
}

function failedBackup(cluster: PostgresCluster, { failures, lastGood }: History, { age, limits }: Context<Limits>) {
  const condition = conditionIf(cluster, 'LastBackupSucceeded', 'False');
  if (condition?.reason !== 'LastBackupFailed') return undefined;
  const failedAt = latest([condition.lastTransitionTime, failures[0]?.metadata.creationTimestamp]);
  if (lastGood && age(lastGood) < age(failedAt)) return undefined;
  // The condition stays after backups have been turned off.
  const isConfigured = cluster.spec?.backup ?? cluster.spec?.plugins?.some(({ enabled }) => enabled !== false);
  return isConfigured || age(failedAt) < limits.critical ? condition : undefined;
}

function examineCluster(cluster: PostgresCluster, context: Context<Limits>): Verdict | undefined {
  if (isResting(cluster)) return undefined;
  const { snapshot, age, ago, limits } = context;
  const history = historyOf(cluster, snapshot);
  const notArchiving = conditionIf(cluster, 'ContinuousArchiving', 'False');
  const archiving = age(notArchiving?.lastTransitionTime) >= limits.archiving ? notArchiving : undefined;
  const failed = failedBackup(cluster, history, context);
  const [missed] = (schedulesByCluster(snapshot).get(pathOf(cluster)) ?? []).flatMap((one) =>
    missedSchedule(one, history, context),
  );
  if (!archiving && !failed && !missed) return undefined;

  const { backups, failures, lastGood } = history;
  const since = earliest([
    archiving?.lastTransitionTime,
    failed?.lastTransitionTime,
    failed && failures.at(-1)?.metadata.creationTimestamp,
    missed?.since,
  ]);
  const what = archiving
    ? `has not archived its WAL for ${ago(archiving.lastTransitionTime)}`
    : failed
      ? `has had failing backups for ${ago(since)}`
      : `has missed its scheduled backups for ${ago(since)}`;
  const newest = isCompleted(backups[0]) ? undefined : backups[0];
  const error = failures[0]?.status?.error;
  const { currentPrimary, readyInstances = 0 } = cluster.status ?? {};
  const outage = readyInstances === 0 && !isDiskFull(cluster) ? conditionIf(cluster, 'Ready', 'False') : undefined;
  const lacksTools = [archiving?.message, failed?.message, error].some((text) =>
    /barman-cloud.*executable file not found/.test(text ?? ''),
  );
  return {
    severity: age(since) >= limits.critical ? 'critical' : 'warning',
    criticalIfCausing: ['postgres-unhealthy'],
    summary: `Postgres ${pathOf(cluster)} ${what}.`,
    evidence: [
      archiving && describeCondition(archiving),
      failed && describeCondition(failed),
      error && error !== failed?.message && `Backup ${failures[0]?.metadata.name} failed: ${error}`,
      lastGood ? `The last good backup is ${ago(lastGood)} old.` : 'No completed backup is on record.',
      archiving && 'Unarchived WAL piles up until the disk is full, and none of it can be restored.',
      missed && `ScheduledBackup ${missed.schedule.metadata.name} is due every ${formatDuration(missed.period)}.`,
      failures.length > 1 && `${count(failures.length, 'backup')} in a row have failed.`,
      newest &&
        !isFailed(newest) &&
        `Backup ${newest.metadata.name} is still ${newest.status?.phase ?? 'not started'}.`,
    ],
    remedy: [
      isDiskFull(cluster) && growDisk(cluster, snapshot),
      archiving &&
        currentPrimary &&
        step(
          "Read the archiver's error in the primary's log.",
          kubectl`-n ${cluster.metadata.namespace} logs ${currentPrimary} --all-containers --tail=100`,
        ),
      step('Read the state of its backups.', describe(newest ?? missed?.schedule ?? cluster)),
      lacksTools
        ? step(
            'Its image lacks the Barman tools. Move its backups to the barman-cloud plugin, or return to an image that has them.',
          )
        : step("Fix what the error names: the store's endpoint, bucket, credentials or free space."),
      step('Then take a backup, and see that it completes.'),
    ],
    causes: [outage && age(outage.lastTransitionTime) >= age(since) && findingsOn(cluster, 'postgres-unhealthy')],
  };
}

export const postgresBackupFailing = defineCheck<PostgresCluster | BackupJob, Limits>({
  id: 'postgres-backup-failing',
  area: 'cluster',
  title: 'Backups or WAL archiving are failing',
  explanation: {
    detects:
      'A CloudNativePG Cluster whose WAL archiving fails, whose last backup failed, or whose schedule has completed no backup for two periods; and an application of any kind whose newest finished BackupJob failed. It turns critical after a day.',
    why: 'The database and its release stay Ready, while nothing recent can be restored and unarchived WAL fills the disk.',
    lookAlikes:
      'A backup that is under way, a failure followed by a success, a suspended schedule, a hibernated cluster, and one with no backups configured.',
    remedy:
      "Fix the store or the credentials that the error names, then take a backup. If the disk is filling, raise the application's size.",
    never:
      'Do not delete files from pg_wal to make room: the database may not start again. Do not delete its claims or the Cluster.',
  },
  examines: [need(PostgresCluster), need(BackupJob)],
  consults: [need(PostgresBackup), need(ScheduledBackup), need(HelmRelease)],
  thresholds: {
    archiving: { default: '15m', meaning: 'How long WAL archiving may fail.' },
    missedPeriods: { default: 2, meaning: 'How many periods of a schedule may pass without a completed backup.' },
    critical: { default: '24h', meaning: 'After how long failing backups are critical.' },
  },
  subjects: ({ snapshot }) => [...snapshot.all(PostgresCluster), ...snapshot.all(BackupJob)],
  examine: (subject, context) =>
    subject.kind === BackupJob.kind
      ? examineBackupJob(subject as BackupJob, context)
      : examineCluster(subject as PostgresCluster, context),
});
