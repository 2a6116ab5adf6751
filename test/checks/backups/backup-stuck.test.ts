import { describe, expect, it } from 'vitest';
import { backupStuck } from '../../../src/checks/backups/backup-stuck.js';
import { PostgresBackup } from '../../../src/resources/kinds/postgres.js';
import { backupJob, location, plan, startedBy, veleroBackup, web } from '../../support/builders/backups.js';
import { ago, annotations, condition, conditions, created, object } from '../../support/builders/object.js';
import { headsOf, postgres } from '../../support/builders/services.js';
import { commandsOf, findingOf, findingsOf, reportOf, said } from '../../support/diagnose.js';

const withWork = (phase, age, ...patches) => {
  const job = backupJob('Running', age);
  return [web, job, veleroBackup(phase, age, startedBy(job), ...patches)];
};
const NO_CLASS = conditions(condition('Ready', 'False', '2m', 'BackupClassNotFound', 'BackupClass "x" not found'));
const pending = object(PostgresBackup, 'tenant-a/b', { spec: { cluster: { name: 'postgres-db' } } }, created('2h'));

describe('backup-stuck', () => {
  it.each([
    ['a long backup', withWork('InProgress', '5h')],
    [
      'a move of data within its own limit',
      withWork('WaitingForPluginOperations', '9h', { spec: { itemOperationTimeout: '24h0m0s' } }),
    ],
    ['a turn in the queue', [...withWork('Queued', '2h'), veleroBackup('InProgress', '3h')]],
    ['a job that has got what it waited for', [web, backupJob('Running', '1h', NO_CLASS)]],
    ['one that a success has followed', [web, backupJob('Running', '9d'), backupJob('Succeeded', '1d')]],
    ['a deleted application', [backupJob('Running', '9d')]],
    ['the work of a deleted job', [veleroBackup('New', '9d', startedBy(backupJob('Running', '9d')))]],
    ['a hibernated database', [postgres(annotations({ 'cnpg.io/hibernation': 'on' })), pending]],
  ])('is quiet about %s', (_, objects) => {
    expect(findingsOf(backupStuck, objects)).toEqual([]);
  });

  it.each([
    ['info', 'BackupClass "x" not found', [web, backupJob(undefined, '2m', NO_CLASS)]],
    ['warning', 'has not started in 31m', withWork(undefined, '31m')],
    ['warning', 'has not ended in 7h', withWork('InProgress', '7h')],
    [
      'warning',
      'no such location',
      withWork('FailedValidation', '1m', { status: { validationErrors: ['no such location'] } }),
    ],
    ['warning', 'Velero Backup cozy-velero/backup-1h has not started', [veleroBackup('New', '1h')]],
    ['warning', 'A backup of Postgres tenant-a/postgres-db has not started', [postgres(), pending]],
  ])('is %s and says %s', (severity, text, objects) => {
    const finding = findingOf(backupStuck, objects);
    expect(finding.severity).toBe(severity);
    expect(said(finding)).toContain(text);
  });

  it('files a pile under its oldest job, with the age of the last good backup', () => {
    const jobs = [backupJob('Succeeded', '3d'), backupJob('Running', '2d'), backupJob('Running', '1d')];
    const finding = findingOf(backupStuck, [web, ...jobs]);
    expect(finding).toMatchObject({ severity: 'critical', since: ago('2d'), resource: { name: 'job-2d' } });
    expect(said(finding)).toContain('The last good backup is 3d old.');
  });

  it('restarts Velero only for a backup in progress', () => {
    const commands = (phase) => commandsOf(findingOf(backupStuck, withWork(phase, '7h'))).join();
    expect(commands('InProgress')).toContain('rollout restart deployment/velero');
    expect(commands('New')).not.toContain('restart');
  });

  it('is one incident with the store that refuses it and the Plan that it holds up', () => {
    const report = reportOf([web, plan(), location('Unavailable'), backupJob('Running', '49h')]);
    expect(headsOf(report)).toEqual(['backup-store-unavailable']);
    expect(report.findings).toHaveLength(3);
    expect(commandsOf(report.incidents[0]).at(-1)).toContain('"kind":"BackupJob"');
  });
});
