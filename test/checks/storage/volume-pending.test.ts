import { describe, expect, it } from 'vitest';
import { volumePending } from '../../../src/checks/storage/volume-pending.js';
import { StorageClass } from '../../../src/resources/kinds/storage.js';
import { DataVolume } from '../../../src/resources/kinds/kubevirt.js';
import { LinstorSatellite } from '../../../src/resources/kinds/linstor.js';
import { claimIn, mounting, unschedulable } from '../../support/builders/cluster.js';
import { annotations, condition, conditions, created, object, ownedBy } from '../../support/builders/object.js';
import { pod, warningEvent } from '../../support/builders/workloads.js';
import { causesOf, commandsOf, findingOf, findingsOf, reportOf, said } from '../../support/diagnose.js';

const storageClass = (name, volumeBindingMode, layers) =>
  object(StorageClass, name, {
    provisioner: 'linstor.csi.linbit.com',
    volumeBindingMode,
    parameters: { 'linstor.csi.linbit.com/layerList': layers },
  });
const CLASSES = [
  storageClass('local', 'WaitForFirstConsumer', 'storage'),
  storageClass('replicated', 'Immediate', 'drbd storage'),
];
const claim = (...patches) => claimIn('Pending', 'tenant-a/data', ...patches);
const local = { spec: { storageClassName: 'local' } };
const placed = annotations({ 'volume.kubernetes.io/selected-node': 'node-1' });
const consumer = (since) => pod('tenant-a/web', mounting('data'), unschedulable(since, 'unbound'));
const disk = (phase) => object(DataVolume, 'tenant-a/data', { status: { phase } });
const FULL = 'rpc error: code = ResourceExhausted desc = Not enough available nodes';
const failed = (message) => warningEvent(claim(), 'ProvisioningFailed', message);

describe('volume-pending', () => {
  it.each([
    ['a young claim', [claim(created('9m'))]],
    ['a claim that waits for a consumer', [claim(local)]],
    ['a claim whose pod finds no node', [claim(local), consumer('1h')]],
    ['an old claim with a young consumer', [claim(local, placed), consumer('2m')]],
    ['a disk that is being filled', [claim(placed, ownedBy(disk('ImportInProgress'))), disk('ImportInProgress')]],
    ['an old error of a bound claim', [claimIn('Bound', 'tenant-a/data'), failed(FULL)]],
  ])('is quiet about %s', (_, objects) => {
    expect(findingsOf(volumePending, [...CLASSES, ...objects])).toEqual([]);
  });

  it.each([
    ['Not enough available nodes', [claim(), failed(FULL)]],
    ['too few storage nodes', [claim(local), consumer('1h'), failed(FULL)]],
    ['storage class does not exist', [claim({ spec: { storageClassName: 'fast' } })]],
    ['no DRBD layer', [claim(local, placed, { spec: { accessModes: ['ReadWriteMany'] } })]],
    ['No event says why', [claim(local, placed, ownedBy(disk('WaitForFirstConsumer'))), disk('WaitForFirstConsumer')]],
    ['lost its volume', [claimIn('Lost', 'tenant-a/data')]],
  ])('reports "%s"', (words, objects) => {
    const finding = findingOf(volumePending, [...CLASSES, ...objects]);
    expect(said(finding)).toContain(words);
    expect(commandsOf(finding).join()).not.toContain('delete');
  });

  it('does not guess without storage classes', () => {
    const report = reportOf([claim(local)], { checks: [volumePending], unreadable: [StorageClass] });
    expect(report).toMatchObject({ findings: [], notChecked: [{ check: 'volume-pending' }] });
  });

  it('gives one incident for the claims of a missing class', () => {
    expect(reportOf([claim(), claimIn('Pending', 'tenant-b/data')]).incidents).toMatchObject([
      { title: expect.stringContaining('2 claims') },
    ]);
  });

  it('stands between an offline satellite and the pod', () => {
    const satellite = object(LinstorSatellite, 'node-2', conditions(condition('Available', 'False')));
    const report = reportOf([...CLASSES, claim(), failed(FULL), consumer('1h'), satellite]);
    expect(causesOf(report, 'volume-pending')).toEqual(['storage-node-offline']);
    expect(causesOf(report, 'pods-failing')).toEqual(['volume-pending']);
  });
});
