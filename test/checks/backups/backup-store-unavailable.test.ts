import { describe, expect, it } from 'vitest';
import { backupStoreUnavailable } from '../../../src/checks/backups/backup-store-unavailable.js';
import { BackupRepository } from '../../../src/resources/kinds/velero.js';
import { location } from '../../support/builders/backups.js';
import { created, object } from '../../support/builders/object.js';
import { brief, findingsOf, reportOf } from '../../support/diagnose.js';

const repository = (message) =>
  object(BackupRepository, 'cozy-velero/repo', {
    spec: { backupStorageLocation: 'cozy-default' },
    status: { phase: 'NotReady', message },
  });

describe('backup-store-unavailable', () => {
  it.each([
    ['an available location', [location('Available')]],
    [
      'a repository that reconnects',
      [location('Available'), repository('re-establish on BSL change, create or delete')],
    ],
    ['the repository of a deleted location', [repository('not found')]],
  ])('is quiet about %s', (_, objects) => {
    expect(findingsOf(backupStoreUnavailable, objects)).toEqual([]);
  });

  it('is early about a new location', () => {
    expect(findingsOf(backupStoreUnavailable, [location('Unavailable', created('2m'))])).toMatchObject([
      { early: true },
    ]);
  });

  it('lays a repository to its location', () => {
    const { incidents, findings } = reportOf([location('Unavailable'), repository('cannot connect')]);
    expect(findings.map(brief).sort()).toEqual([
      'warning backup-store-unavailable cozy-default',
      'warning backup-store-unavailable repo',
    ]);
    expect(incidents).toMatchObject([{ title: expect.stringContaining('AccessDenied') }]);
  });
});
