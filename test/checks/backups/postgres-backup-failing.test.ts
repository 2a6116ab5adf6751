import { describe, expect, it } from 'vitest';
import { postgresBackupFailing } from '../../../src/checks/backups/postgres-backup-failing.js';
import { BackupJob } from '../../../src/resources/kinds/backups.js';
import { PostgresBackup, ScheduledBackup } from '../../../src/resources/kinds/postgres.js';
import { formatTime, HOUR } from '../../../src/support/time.js';
import { ago, condition, conditions, created, NOW, object, patched } from '../../support/builders/object.js';
import { applicationRelease } from '../../support/builders/releases.js';
import { headsOf, postgres } from '../../support/builders/services.js';
import { causesOf, findingOf, findingsOf, reportOf, said } from '../../support/diagnose.js';

const OF_DB = { spec: { cluster: { name: 'postgres-db' } } };
const backedUp = (...list) => postgres({ spec: { plugins: [{ name: 'barman-cloud' }] } }, conditions(...list));
const notArchiving = (since) =>
  condition('ContinuousArchiving', 'False', since, 'ContinuousArchivingFailing', 'AccessDenied');
const lastBackup = (reason, since) => condition('LastBackupSucceeded', 'False', since, reason, 'exit status 4');
const backup = (phase, age) =>
  object(PostgresBackup, `tenant-a/backup-${age}`, OF_DB, { status: { phase } }, created(age));
const daily = (...patches) =>
  object(
    ScheduledBackup,
    'tenant-a/daily',
    OF_DB,
    { status: { lastScheduleTime: ago('1h'), nextScheduleTime: formatTime(NOW + 23 * HOUR) } },
    ...patches,
  );
const backupJob = (phase, age) =>
  object(
    BackupJob,
    `tenant-a/job-${age}`,
    { spec: { applicationRef: { kind: 'VMInstance', name: 'web' } }, status: { phase, message: 'bucket is gone' } },
    created(age),
  );
const web = applicationRelease('tenant-a/vm-instance-web', 'VMInstance', 'web');

describe('postgres-backup-failing', () => {
  it.each([
    ['no backups configured', [postgres()]],
    ['a hiccup in archiving', [backedUp(notArchiving('14m'))]],
    ['a running backup', [backedUp(lastBackup('BackupStarted', '1h'))]],
    [
      'a failure followed by a success',
      [backedUp(lastBackup('LastBackupFailed', '25h')), backup('failed', '25h'), backup('completed', '1h'), daily()],
    ],
    ['an old failure after backups were turned off', [postgres(conditions(lastBackup('LastBackupFailed', '9d')))]],
    ['a suspended schedule', [backedUp(), daily({ spec: { suspend: true } })]],
    ['a young schedule', [backedUp(), daily(created('30h'))]],
    ['the first backup after a weekend', [backedUp(), daily(), backup('completed', '73h'), backup('running', '1h')]],
    ['a BackupJob followed by a success', [web, backupJob('Failed', '25h'), backupJob('Succeeded', '1h')]],
    ['an old BackupJob of a deleted application', [backupJob('Failed', '9d')]],
  ])('is quiet about %s', (_, objects) => {
    expect(findingsOf(postgresBackupFailing, objects)).toEqual([]);
  });

  it.each([
    ['warning', 'AccessDenied', [backedUp(notArchiving('16m'))]],
    ['critical', 'has not archived its WAL for 1d1h', [backedUp(notArchiving('25h'))]],
    ['warning', 'exit status 4', [backedUp(lastBackup('LastBackupFailed', '1h'))]],
    [
      'critical',
      '2 backups in a row',
      [backedUp(lastBackup('LastBackupFailed', '1h')), backup('failed', '25h'), backup('failed', '1h')],
    ],
    ['critical', 'is due every 1d', [backedUp(), daily(), backup('completed', '73h'), backup('pending', '49h')]],
    [
      'warning',
      'bucket is gone',
      [web, backupJob('Succeeded', '26h'), backupJob('Failed', '2h'), backupJob('Running', '1m')],
    ],
    ['critical', 'VMInstance tenant-a/web', [web, backupJob('Failed', '26h'), backupJob('Failed', '2h')]],
  ])('is %s and says %s', (severity, text, objects) => {
    const finding = findingOf(postgresBackupFailing, objects);
    expect(finding.severity).toBe(severity);
    expect(said(finding)).toContain(text);
  });

  it('does not take Backups that it could not read for none', () => {
    expect(findingsOf(postgresBackupFailing, [backedUp(), daily()], { unreadable: [PostgresBackup] })).toEqual([]);
  });

  it('heads the incident of the disk that it filled, and makes room first', () => {
    const full = patched(backedUp(notArchiving('5h')), {
      status: { phase: 'Not enough disk space', readyInstances: 0 },
    });
    const report = reportOf([full]);
    expect(causesOf(report, 'postgres-unhealthy')).toEqual([postgresBackupFailing.id]);
    expect(report.incidents[0].remediation[0].description).toContain('Raise the size');
  });

  it('is a symptom of an outage that came first', () => {
    const down = patched(backedUp(condition('Ready', 'False', '3h'), lastBackup('LastBackupFailed', '1h')), {
      status: { phase: 'Failing over', readyInstances: 0 },
    });
    expect(headsOf(reportOf([down]))).toEqual(['postgres-unhealthy']);
  });

  it.each([
    ['0 0 2 * * *', '47h', 0],
    ['0 0 2 * * *', '49h', 1],
    ['0 0 2 * *', '49h', 1],
    ['0 30 * * * ?', '3h', 1],
    ['0 0 2 * * 0', '13d', 0],
    ['0 0 2 * * 0', '15d', 1],
    ['0 0 2 1 * *', '29d', 0],
    ['@daily', '49h', 1],
    ['@every 6h', '13h', 1],
    ['nonsense', '29d', 0],
  ])('reads schedule %s, which never ran, with a last backup %s old', (schedule, age, expected) => {
    const objects = [backedUp(), daily({ spec: { schedule }, status: undefined }), backup('completed', age)];
    expect(findingsOf(postgresBackupFailing, objects)).toHaveLength(expected);
  });

  it.each([
    ['0 0 2 * * 1-5', 0],
    ['0 0 2 * * *', 1],
  ])('excuses a gap of three days only on an uneven schedule: %s', (schedule, expected) => {
    const objects = [backedUp(), daily({ spec: { schedule } }), backup('completed', '73h'), backup('running', '1h')];
    expect(findingsOf(postgresBackupFailing, objects)).toHaveLength(expected);
  });
});
