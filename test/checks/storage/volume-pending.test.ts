import { describe, expect, it } from 'vitest';
import { volumePending } from '../../../src/checks/storage/volume-pending.js';
import { PersistentVolume, StorageClass } from '../../../src/resources/kinds/storage.js';
import { DataVolume } from '../../../src/resources/kinds/kubevirt.js';
import { LinstorSatellite } from '../../../src/resources/kinds/linstor.js';
import { claimIn, mounting, readyNode, unschedulable } from '../../support/builders/cluster.js';
import { annotations, condition, conditions, created, labels, object, ownedBy } from '../../support/builders/object.js';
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
    for (const { risk, onlyIf } of finding.remediation.filter(({ command }) => command?.includes('delete')))
      expect([risk, onlyIf]).toEqual(['destructive', expect.stringContaining('still Pending')]);
  });

  it('shows a young error early, under the id that it keeps', () => {
    const early = findingOf(volumePending, [...CLASSES, claim(created('1m')), failed(FULL)]);
    const late = findingOf(volumePending, [...CLASSES, claim(), failed(FULL)]);
    expect(early).toMatchObject({ early: true, severity: 'info', id: late.id });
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

describe('a claim that nothing provisions for', () => {
  const unclassed = (...patches) => claim({ spec: { storageClassName: '' } }, ...patches);
  const volume = (name, ...patches) =>
    object(
      PersistentVolume,
      name,
      { spec: { accessModes: ['ReadWriteOnce'], capacity: { storage: '10Gi' } }, status: { phase: 'Available' } },
      ...patches,
    );
  const heldBy = (phase, uid = 'u1') => ({
    spec: { claimRef: { namespace: 'tenant-b', name: 'old', uid } },
    status: { phase },
  });
  const onHost = (name) => ({
    spec: {
      nodeAffinity: {
        required: { nodeSelectorTerms: [{ matchExpressions: [{ key: 'host', operator: 'In', values: [name] }] }] },
      },
    },
  });
  const summary = (...objects) => findingOf(volumePending, [...CLASSES, ...objects]).summary;

  it('is quiet while a volume that fits is being bound', () => {
    expect(findingsOf(volumePending, [unclassed(created('5s')), volume('pv')])).toEqual([]);
  });

  it.each([
    ['has storage class hdd where the claim names no storage class', { spec: { storageClassName: 'hdd' } }],
    ['offers the access mode ReadOnlyMany, not ReadWriteOnce', { spec: { accessModes: ['ReadOnlyMany'] } }],
    ['has the volume mode Block, not Filesystem', { spec: { volumeMode: 'Block' } }],
    ['has a capacity of 10G, less than the 10Gi asked for', { spec: { capacity: { storage: '10G' } } }],
    ['is already bound to claim tenant-b/old', heldBy('Bound')],
    ['is still reserved for the deleted claim tenant-b/old', heldBy('Released')],
    ['has the node affinity host=gone, which no node open to pod web meets', onHost('gone')],
  ])('says that the nearest volume %s', (clause, patch) => {
    const far = volume('far', { spec: { volumeMode: 'Block', capacity: { storage: '1Mi' } } });
    expect(summary(unclassed(), far, volume('pv', patch), consumer('1h'), readyNode('node-1'))).toContain(
      `pv, ${clause}.`,
    );
  });

  it('gives the label that the selector asks for, and the one present', () => {
    const picky = unclassed({ spec: { selector: { matchLabels: { disk: 'ssd' } } } });
    expect(summary(picky, volume('pv', labels({ disk: 'hdd' })))).toMatch(/label disk=hdd .* asks for disk=ssd/);
  });

  it("does not offer another claim's provisioned volume", () => {
    expect(summary(unclassed(), volume('pvc-u1', heldBy('Bound')))).toContain('no volume matches it');
  });

  it('does not take a volume of unknown access modes for one that fits', () => {
    expect(summary(unclassed(), volume('pv', { spec: { accessModes: undefined } }))).toContain('no volume matches it');
  });

  it('compares a claim that names its volume with that one alone', () => {
    const named = claim({ spec: { volumeName: 'pvc-u1' } });
    const released = volume('pvc-u1', heldBy('Released'), { spec: { storageClassName: 'replicated' } });
    const finding = findingOf(volumePending, [...CLASSES, named, released, volume('other')]);
    expect(finding.remediation[0]).toMatchObject({ risk: 'destructive', onlyIf: expect.stringContaining('overwrite') });
    expect(commandsOf(finding)[0]).toMatch(/patch persistentvolume pvc-u1 .*"namespace":"tenant-a","name":"data"/);
  });
});
