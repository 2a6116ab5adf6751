import { describe, expect, it } from 'vitest';
import { volumeAttachFailed } from '../../../src/checks/storage/volume-attach-failed.js';
import { ReplicaSet } from '../../../src/resources/kinds/workloads.js';
import { VolumeAttachment } from '../../../src/resources/kinds/storage.js';
import { VirtualMachine, VirtualMachineInstance } from '../../../src/resources/kinds/kubevirt.js';
import {
  claimIn,
  creating,
  deleting,
  deployed,
  mounting,
  onNode,
  readyNode,
  silentNode,
  unready,
} from '../../support/builders/cluster.js';
import { condition, conditions, labels, object, ownedBy, patched } from '../../support/builders/object.js';
import { linstorPod } from '../../support/builders/storage.js';
import { deployment, pod, warningEvent } from '../../support/builders/workloads.js';
import { causesOf, commandsOf, findingOf, findingsOf, reportOf, said, snapshotOf } from '../../support/diagnose.js';

const claim = claimIn('Bound', 'tenant-a/data');
const stuck = (since = '20m') => pod('tenant-a/web', creating(since), mounting('data'));
const event = (reason, message, since?) => warningEvent(stuck(), reason, message, since);
const attachment = (nodeName, status) =>
  object(VolumeAttachment, `csi-${nodeName}`, {
    spec: { nodeName, source: { persistentVolumeName: 'pvc-1' } },
    status,
  });

describe('volume-attach-failed', () => {
  it.each([
    ['Multi-Attach just after a move', [stuck('4m'), event('FailedAttachVolume', 'Multi-Attach error')]],
    ['an error of a pod that runs', [pod('tenant-a/web', mounting('data')), event('FailedMount', 'timeout')]],
    [
      'a missing Secret',
      [
        stuck(),
        event('FailedMount', 'Unable to attach or mount volumes'),
        event('FailedMount', 'secret "tls" not found', '2m'),
      ],
    ],
    [
      'a pod that has got as far as its network',
      [stuck(), event('FailedMount', 'timeout', '15m'), event('FailedCreatePodSandBox', 'no address')],
    ],
  ])('is quiet about %s', (_, objects) => {
    expect(findingsOf(volumeAttachFailed, [claim, ...objects])).toEqual([]);
  });

  it.each([
    [
      'bad superblock',
      [event('FailedMount', 'Unable to attach or mount volumes'), event('FailedMount', 'bad superblock', '2m')],
    ],
    [
      'not attached to node-1: no quorum',
      [attachment('node-1', { attached: false, attachError: { message: 'no quorum' } })],
    ],
    ['node-3 still holds', [attachment('node-3', { attached: true })]],
  ])('reports "%s"', (words, objects) => {
    expect(said(findingOf(volumeAttachFailed, [claim, stuck(), ...objects]))).toContain(words);
  });

  it("shows a driver's refusal early", () => {
    const finding = findingOf(volumeAttachFailed, [claim, stuck('1m'), event('FailedMount', 'bad superblock')]);
    expect(finding.early).toBe(true);
  });

  it('ends the deadlock of a rolling update, and leaves two replicas of one template alone', () => {
    const commandsWith = (oldSet, replicas) => {
      const web = deployment('tenant-a/web', {}, { spec: { replicas } });
      const sets = {
        old: object(ReplicaSet, 'tenant-a/web-a', ownedBy(web)),
        new: object(ReplicaSet, 'tenant-a/web-b', ownedBy(web)),
      };
      const pods = [
        pod('tenant-a/web-1', mounting('data'), onNode('node-2'), ownedBy(sets[oldSet])),
        pod('tenant-a/web-2', mounting('data'), creating('20m'), ownedBy(sets.new)),
      ];
      return commandsOf(findingOf(volumeAttachFailed, [claim, web, sets.old, sets.new, ...pods])).join();
    };
    expect(commandsWith('old', 1)).toContain('"type":"Recreate"');
    expect(commandsWith('new', 2)).not.toContain('Recreate');
  });

  it('replaces a Ready CSI agent that the kubelet does not know', () => {
    const error = event(
      'FailedMount',
      'driver name linstor.csi.linbit.com not found in the list of registered CSI drivers',
    );
    const finding = findingOf(volumeAttachFailed, [claim, stuck(), error, linstorPod('csi-node', 'node-1')]);
    expect(commandsOf(finding)[0]).toContain('delete pod linstor-csi-node-node-1');
  });

  it.each([undefined, 'tenant-a'])(
    'joins the fallen node that holds the volume, with no event left, in namespace %s',
    (namespace) => {
      const pods = [patched(unready('30m'), onNode('node-3'), deleting('24m')), creating('24m')];
      const web = deployed(
        'tenant-a/web',
        pods.map((patch) => patched(patch, mounting('data'))),
        1,
      );
      const report = reportOf([silentNode('node-3'), claim, ...web], { namespace });
      expect(causesOf(report, 'volume-attach-failed')).toEqual(['node-not-ready']);
      expect(report.incidents).toHaveLength(1);
    },
  );

  it("keeps attachments out of one tenant's snapshot", () => {
    expect(snapshotOf([attachment('node-1', {})], { namespace: 'tenant-a' }).objects).toEqual([]);
  });

  it('gives a node that has just come back time to mount', () => {
    const node = readyNode('node-1', conditions(condition('Ready', 'True', '2m')));
    expect(findingsOf(volumeAttachFailed, [node, claim, stuck(), event('FailedMount', 'driver not found')])).toEqual(
      [],
    );
  });

  it("keeps an incident's id when the pod is replaced", () => {
    const waits = patched(creating('20m'), mounting('data'));
    const idOf = (...pods) =>
      reportOf([claim, attachment('node-1', { attached: false }), ...deployed('tenant-a/web', pods)], {
        checks: [volumeAttachFailed],
      }).incidents.map(({ id }) => id);
    expect(idOf(waits)).toHaveLength(1);
    expect(idOf({}, waits)).toEqual(idOf(waits));
  });

  it('explains the VM that owns the pod', () => {
    const vm = object(
      VirtualMachine,
      'tenant-a/vm',
      { spec: { runStrategy: 'Always' }, status: { printableStatus: 'Starting' } },
      conditions(condition('Ready', 'False', '1h')),
    );
    const instance = object(VirtualMachineInstance, 'tenant-a/vm', ownedBy(vm), { status: { phase: 'Scheduling' } });
    const launcher = patched(stuck(), ownedBy(instance), labels({ 'kubevirt.io': 'virt-launcher' }));
    const report = reportOf([vm, instance, launcher, claim, event('FailedMapVolume', 'no device')]);
    expect(causesOf(report, 'vm-not-running')).toEqual(['volume-attach-failed']);
  });
});
