import { expect, it } from 'vitest';
import { defineCheck } from '../../src/checks/check.js';
import { volumeDeletedInUse } from '../../src/checks/storage/volume-deleted-in-use.js';
import { deleteObject, restart } from '../../src/remedies/changes.js';
import { step } from '../../src/remedies/step.js';
import { PersistentVolume } from '../../src/resources/kinds/storage.js';
import { claimIn, deleting, deployed, mounting } from '../support/builders/cluster.js';
import { object } from '../support/builders/object.js';
import { reportOf } from '../support/diagnose.js';

const workload = deployed('tenant-a/db', [mounting('data')]);
const remedy = [step('Delete it.', deleteObject(workload[2])), step('Restart it.', restart(workload[0]))];
const check = defineCheck({
  ...volumeDeletedInUse,
  subjects: ({ snapshot }) => snapshot.all(PersistentVolume),
  examine: () => ({ severity: 'warning', summary: 'It fails.', evidence: [], remedy }),
});

it.each([
  [
    'deleted',
    deleting('1h'),
    'Delete',
    { risk: 'destructive', onlyIf: expect.stringContaining('pv-1 is set to Retain') },
  ],
  ['deleted and retained', deleting('1h'), 'Retain', { risk: 'disruptive' }],
  ['in order', {}, 'Delete', { risk: 'disruptive' }],
])('rates ending the pod of a claim that is %s', (_, state, policy, expected) => {
  const claim = claimIn('Bound', 'tenant-a/data', state, { spec: { volumeName: 'pv-1' } });
  const volume = object(PersistentVolume, 'pv-1', { spec: { persistentVolumeReclaimPolicy: policy } });
  const { incidents } = reportOf([...workload, claim, volume], { checks: [check] });
  expect(incidents[0].remediation).toMatchObject([expected, expected]);
});
