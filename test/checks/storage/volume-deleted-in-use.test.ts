import { describe, expect, it } from 'vitest';
import { volumeDeletedInUse } from '../../../src/checks/storage/volume-deleted-in-use.js';
import { PersistentVolume } from '../../../src/resources/kinds/storage.js';
import { claimIn, deleting, mounting } from '../../support/builders/cluster.js';
import { object } from '../../support/builders/object.js';
import { pod } from '../../support/builders/workloads.js';
import { commandsOf, findingOf, findingsOf } from '../../support/diagnose.js';

const deleted = (since = '2d') => claimIn('Bound', 'tenant-a/data', deleting(since));
const user = (...patches) => pod('tenant-a/db-0', mounting('data'), ...patches);
const volume = (persistentVolumeReclaimPolicy) =>
  object(PersistentVolume, 'pvc-1', { spec: { persistentVolumeReclaimPolicy } });

describe('volume-deleted-in-use', () => {
  it.each([
    ['a claim in use', [claimIn('Bound', 'tenant-a/data'), user()]],
    ['an application that is being removed', [deleted(), user(deleting('10s'))]],
    ['a pod that has finished', [deleted(), user({ status: { phase: 'Succeeded' } })]],
  ])('is quiet about %s', (_, objects) => {
    expect(findingsOf(volumeDeletedInUse, [volume('Delete'), ...objects])).toEqual([]);
  });

  it.each([
    ['critical', [volume('Delete')], 1],
    ['warning', [volume('Retain')], 0],
    ['warning', [], 1],
  ])('is %s, and retains a volume that may be deleted %#', (severity, volumes, patches) => {
    const finding = findingOf(volumeDeletedInUse, [deleted(), user(), ...volumes]);
    expect(finding.severity).toBe(severity);
    expect(commandsOf(finding)).toEqual(
      Array(patches).fill(expect.stringMatching(/patch persistentvolume pvc-1 .*Retain/)),
    );
  });

  it('is early at first', () => {
    expect(findingOf(volumeDeletedInUse, [deleted('1m'), user()]).early).toBe(true);
  });
});
