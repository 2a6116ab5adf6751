import { describe, expect, it } from 'vitest';
import { postgresBackupFailing } from '../../../src/checks/backups/postgres-backup-failing.js';
import { PostgresBackup, ScheduledBackup } from '../../../src/resources/kinds/postgres.js';
import { condition, conditions, created, object, patched } from '../../support/builders/object.js';
import { backupJob, veleroBackup, web } from '../../support/builders/backups.js';
import { headsOf, postgres } from '../../support/builders/services.js';
import { causesOf, commandsOf, findingOf, findingsOf, reportOf, said } from '../../support/diagnose.js';

const OF_DB = { spec: { cluster: { name: 'postgres-db' } } };
const backedUp = (...list) => postgres({ spec: { plugins: [{ name: 'barman-cloud' }] } }, conditions(...list));
const notArchiving = (since) =>
  condition('ContinuousArchiving', 'False', since, 'ContinuousArchivingFailing', 'AccessDenied');
const lastBackup = (reason, since) => condition('LastBackupSucceeded', 'False', since, reason, 'exit status 4');
const backup = (phase, age) =>
  object(PostgresBackup, `tenant-a/backup-${age}`, OF_DB, { status: { phase } }, created(age));
const daily = (...patches) =>
  object(ScheduledBackup, 'tenant-a/daily', OF_DB, { spec: { schedule: '0 0 13 * * *' } }, ...patches);

describe('postgres-backup-failing', () => {
  it.each([
    ['no backups configured', [postgres()]],
    ['a running backup', [backedUp(lastBackup('BackupStarted', '1h'))]],
    [
      'a failure followed by a success',
      [backedUp(lastBackup('LastBackupFailed', '25h')), backup('failed', '25h'), backup('completed', '1h'), daily()],
    ],
    ['an old failure after backups were turned off', [postgres(conditions(lastBackup('LastBackupFailed', '9d')))]],
    ['a suspended schedule', [backedUp(), daily({ spec: { suspend: true } })]],
    ['a young schedule', [backedUp(), daily(created('20h'))]],
    ['the first backup after a weekend', [backedUp(), daily(), backup('completed', '73h'), backup('running', '1h')]],
    ['a BackupJob followed by a success', [web, backupJob('Failed', '25h'), backupJob('Succeeded', '1h')]],
    ['an old one-off failure of Velero', [veleroBackup('Failed', '2d')]],
    ['an old BackupJob of a deleted application', [backupJob('Failed', '9d')]],
  ])('is quiet about %s', (_, objects) => {
    expect(findingsOf(postgresBackupFailing, objects)).toEqual([]);
  });

  it.each([
    ['info', 'AccessDenied', [backedUp(notArchiving('14m'))]],
    ['warning', 'AccessDenied', [backedUp(notArchiving('16m'))]],
    ['critical', 'has not archived its WAL for 1d1h', [backedUp(notArchiving('25h'))]],
    ['warning', 'exit status 4', [backedUp(lastBackup('LastBackupFailed', '1h'))]],
    [
      'critical',
      '2 backups in a row',
      [backedUp(lastBackup('LastBackupFailed', '1h')), backup('failed', '25h'), backup('failed', '1h')],
    ],
    [
      'critical',
      'has the schedule "0 0 13 * * *"',
      [backedUp(), daily(), backup('completed', '73h'), backup('pending', '49h')],
    ],
    [
      'warning',
      'bucket is gone',
      [
        web,
        backupJob('Succeeded', '26h'),
        backupJob('Failed', '2h', { status: { message: 'bucket is gone' } }),
        backupJob('Running', '1m'),
      ],
    ],
    ['warning', 'PartiallyFailed: 2 errors', [veleroBackup('PartiallyFailed', '2h', { status: { errors: 2 } })]],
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
    expect(commandsOf(report.incidents[0])[0]).toContain('get pvc');
  });

  it('is a symptom of an outage that came first', () => {
    const down = patched(backedUp(condition('Ready', 'False', '3h'), lastBackup('LastBackupFailed', '1h')), {
      status: { phase: 'Failing over', readyInstances: 0 },
    });
    expect(headsOf(reportOf([down]))).toEqual(['postgres-unhealthy']);
  });

  it.each([
    ['0 0 2 * * *', '35h', 0],
    ['0 0 2 * * *', '37h', 1],
    ['0 0 2 * * 1,2', '3d', 0],
  ])('counts the due times of schedule %s since a backup %s old', (schedule, age, expected) => {
    const objects = [backedUp(), daily({ spec: { schedule } }), backup('completed', age)];
    expect(findingsOf(postgresBackupFailing, objects)).toHaveLength(expected);
  });

  it('gives the command for a new backup, by the method that the cluster uses', () => {
    const plugin = { spec: { plugins: [{ name: 'barman-cloud.cloudnative-pg.io', isWALArchiver: true }] } };
    const finding = findingOf(postgresBackupFailing, [patched(backedUp(notArchiving('1h')), plugin)]);
    expect(commandsOf(finding).at(-1)).toMatch(/"method":"plugin".*\| kubectl -n tenant-a create -f -$/);
  });
});
