import { describe, expect, it } from 'vitest';
import { backupOverdue } from '../../../src/checks/backups/backup-overdue.js';
import { BackupJob, StoredBackup } from '../../../src/resources/kinds/backups.js';
import { VeleroSchedule } from '../../../src/resources/kinds/velero.js';
import { backupJob, plan, veleroBackup, web, WEB } from '../../support/builders/backups.js';
import { ago, created, labels, object } from '../../support/builders/object.js';
import { findingOf, findingsOf, said } from '../../support/diagnose.js';

const every = (cron) => ({ spec: { schedule: { cron } } });
const schedule = (...patches) =>
  object(VeleroSchedule, 'cozy-velero/daily', { spec: { schedule: '0 13 * * *' } }, ...patches);
const SCHEDULED = labels({ 'velero.io/schedule-name': 'daily' });
const EDITED = { metadata: { managedFields: [{ time: ago('30m'), fieldsV1: { 'f:spec': {} } }] } };
const stored = object(StoredBackup, 'tenant-a/b', {
  spec: { applicationRef: WEB, takenAt: ago('50m') },
  status: { phase: 'Ready' },
});

describe('backup-overdue', () => {
  it.each([
    ['a Plan that is kept', [plan(), backupJob('Succeeded', '1h')]],
    ['a Plan whose jobs were pruned', [plan(), stored]],
    ['a new Plan', [plan(created('30m'))]],
    ['a schedule that was just edited', [plan(EDITED), backupJob('Succeeded', '6d')]],
    ['the gap of an uneven schedule', [plan(every('0 13 * * 1,2')), backupJob('Succeeded', '73h')]],
    [
      'a backup that outlasts its period',
      [plan(every('0 * * * *')), backupJob('Succeeded', '5h'), backupJob('Running', '4h')],
    ],
    ['one failure', [plan(), backupJob('Succeeded', '25h'), backupJob('Failed', '1h')]],
    ['a schedule that only its controller can read', [plan(every('*/90 * * * *')), backupJob('Succeeded', '1h')]],
    ['a paused Schedule', [schedule({ spec: { paused: true } })]],
    ['a Schedule whose backups have expired', [schedule({ status: { lastBackup: ago('1h') } })]],
  ])('is quiet about %s', (_, objects) => {
    expect(findingsOf(backupOverdue, [web, ...objects])).toEqual([]);
  });

  it.each([
    ['info', 'No backup was created', [plan(), backupJob('Succeeded', '25h')]],
    ['warning', 'no good backup for 5h', [plan(every('@hourly')), backupJob('Succeeded', '5h')]],
    ['critical', 'VMInstance tenant-a/web has had no good backup on record', [plan()]],
    ['warning', '"0 0 2 * * *" is not valid', [plan(every('0 0 2 * * *'))]],
    ['warning', 'bad field', [schedule({ status: { phase: 'FailedValidation', validationErrors: ['bad field'] } })]],
    [
      'critical',
      'Velero Schedule cozy-velero/daily has had no good backup for 3d1h',
      [schedule(), veleroBackup('Completed', '73h', SCHEDULED)],
    ],
  ])('is %s and says %s', (severity, text, objects) => {
    const finding = findingOf(backupOverdue, [web, ...objects]);
    expect(finding.severity).toBe(severity);
    expect(said(finding)).toContain(text);
  });

  it('does not take jobs that it could not read for none', () => {
    expect(findingsOf(backupOverdue, [web, plan()], { unreadable: [BackupJob] })).toEqual([]);
  });
});
