import { describe, expect, it } from 'vitest';
import { restoreFailing } from '../../../src/checks/backups/restore-failing.js';
import { RestoreJob, StoredBackup } from '../../../src/resources/kinds/backups.js';
import { VeleroRestore } from '../../../src/resources/kinds/velero.js';
import { startedBy, WEB } from '../../support/builders/backups.js';
import { created, object } from '../../support/builders/object.js';
import { findingOf, findingsOf, said } from '../../support/diagnose.js';

const job = (phase, age, backup = 'monday') =>
  object(RestoreJob, `tenant-a/r-${age}`, { spec: { backupRef: { name: backup } }, status: { phase } }, created(age));
const work = (status, ...patches) =>
  object(VeleroRestore, 'cozy-velero/r', { spec: { backupName: 'b' }, status }, created('1h'), ...patches);
const backups = ['monday', 'sunday'].map((name) =>
  object(StoredBackup, `tenant-a/${name}`, { spec: { applicationRef: WEB } }),
);

describe('restore-failing', () => {
  it.each([
    ['a running restore', [job('Running', '2h')]],
    ['an old failure', [job('Failed', '4d')]],
    ['a failure that another backup made good', [job('Failed', '3h'), job('Succeeded', '1h', 'sunday')]],
  ])('is quiet about %s', (_, objects) => {
    expect(findingsOf(restoreFailing, [...backups, ...objects])).toEqual([]);
  });

  it.each([
    ['The restore of VMInstance tenant-a/web failed, 1h ago.', [job('Failed', '1h')]],
    ['has not ended in 7h', [job('Running', '7h')]],
    ['refused by Velero', [job('Running', '1h'), work({ phase: 'FailedValidation' }, startedBy(job('Running', '1h')))]],
    ['is Failed: timed out', [work({ phase: 'Failed', failureReason: 'timed out' })]],
  ])('says %s', (text, objects) => {
    const finding = findingOf(restoreFailing, [...backups, ...objects]);
    expect(finding.severity).toBe('warning');
    expect(said(finding)).toContain(text);
  });
});
