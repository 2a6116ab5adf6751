import { describe, expect, it } from 'vitest';
import { describeLastBackup } from '../../../src/facts/backups/last-backup.js';
import { CronJob } from '../../../src/resources/kinds/workloads.js';
import { formatDuration } from '../../../src/support/time.js';
import { backupJob, plan } from '../../support/builders/backups.js';
import { ago, condition, conditions, NOW, object } from '../../support/builders/object.js';
import { postgres } from '../../support/builders/services.js';
import { snapshotOf } from '../../support/diagnose.js';

const cronJob = object(CronJob, 'tenant-a/mariadb-db-backup', {
  spec: { schedule: '@daily' },
  status: { lastSuccessfulTime: ago('3h') },
});

describe("an application's last backup", () => {
  it.each([
    ['VMInstance', 'other', [plan(), backupJob('Succeeded', '1h')], undefined],
    ['VMInstance', 'web', [plan()], 'No good backup is on record. Schedule: "0 13 * * *".'],
    ['VMInstance', 'web', [backupJob('Succeeded', '2d'), backupJob('Failed', '1d')], 'The last good backup is 2d old.'],
    [
      'Postgres',
      'db',
      [postgres(conditions(condition('LastBackupSucceeded', 'True', '5h')))],
      'The last good backup is 5h old.',
    ],
    ['MariaDB', 'db', [cronJob], 'The last good backup is 3h old. Schedule: "@daily".'],
  ])('is told for %s %s', (kind, name, objects, text) => {
    const run = { snapshot: snapshotOf(objects), ago: (time) => formatDuration(NOW - Date.parse(time)) };
    expect(describeLastBackup({ namespace: 'tenant-a', kind, name }, run)).toBe(text);
  });
});
