import { describe, expect, it } from 'vitest';
import { drainBlocked } from '../../../src/checks/nodes/drain-blocked.js';
import { VirtualMachineInstanceMigration } from '../../../src/resources/kinds/kubevirt.js';
import { ResourceQuota } from '../../../src/resources/kinds/core.js';
import { cordoned, deployed, instanceOn, readyNode } from '../../support/builders/cluster.js';
import { condition, conditions, created, labels, object } from '../../support/builders/object.js';
import { pod, warningEvent } from '../../support/builders/workloads.js';
import { causesOf, findingOf, findingsOf, reportOf, said } from '../../support/diagnose.js';

const draining = readyNode('node-1', cordoned('40m'));
const vm = (...patches) => instanceOn('node-1', 'tenant-a/vm', ...patches);
const asked = { status: { evacuationNodeName: 'node-1' } };
const pinned = conditions(condition('LiveMigratable', 'False', '9d', 'DisksNotLiveMigratable', 'PVC is not shared'));
const migrating = { status: { migrationState: { targetNode: 'node-2' } } };
const launcher = pod('tenant-a/virt-launcher-vm', labels({ 'kubevirt.io': 'virt-launcher' }));
const migration = (since, ...patches) =>
  object(
    VirtualMachineInstanceMigration,
    'tenant-a/evacuation',
    created(since),
    { spec: { vmiName: 'vm' }, status: { phase: 'Pending' } },
    ...patches,
  );

describe('drain-blocked', () => {
  it.each([
    ['a young drain', [readyNode('node-1', cordoned('20m')), vm(asked, pinned)]],
    ['a cordon without a drain', [draining, vm(pinned), launcher, ...deployed('tenant-a/web', [{}])]],
    ['a VM that a drain simply stops', [draining, vm(pinned, { spec: { evictionStrategy: 'None' } }), launcher]],
    ['a VM that is migrating', [draining, vm(asked, migrating)]],
    ['a VM queued behind another', [draining, vm(asked), instanceOn('node-1', 'tenant-a/other', asked, migrating)]],
    ['a migration that was just asked for', [draining, vm(asked), migration('1m')]],
  ])('is quiet about %s', (_, objects) => {
    expect(findingsOf(drainBlocked, objects)).toEqual([]);
  });

  it.each([
    ['PVC is not shared', [vm(asked, pinned)]],
    ['DisksNotLiveMigratable', [vm(pinned), launcher]],
    ['failed: timeout', [vm(asked, { status: { migrationState: { failed: true, failureReason: 'timeout' } } })]],
    [
      'quota has no room',
      [vm(asked), migration('1m', conditions(condition('migrationRejectedByResourceQuota', 'True')))],
    ],
    ['Pending for 20m', [vm(asked), migration('20m')]],
    ['Cluster API', [vm(asked, { spec: { evictionStrategy: 'External' } })]],
  ])('reports "%s"', (words, objects) => {
    expect(said(findingOf(drainBlocked, [draining, ...objects]))).toContain(words);
  });

  it('is caused by the quota that refuses the second launcher', () => {
    const quota = object(ResourceQuota, 'tenant-a/tenant-quota', { status: { hard: { pods: 1 }, used: { pods: 1 } } });
    const event = warningEvent(
      vm(),
      'FailedCreate',
      'exceeded quota: tenant-quota, requested: pods=1, used: pods=1, limited: pods=1',
    );
    expect(causesOf(reportOf([draining, vm(asked), migration('20m'), quota, event]), 'drain-blocked')).toEqual([
      'quota-exceeded',
    ]);
  });

  it.each([
    ['a VM that can never migrate', [vm(asked, pinned)], 1],
    ['an old migration', [vm(asked), migration('40m')], 1],
    ['a young migration', [vm(asked), migration('20m')], 0],
    ['a VM that may be about to move', [vm(asked)], 0],
  ])('judges a cordon without a date by %s', (_, objects, expected) => {
    const node = readyNode('node-1', { spec: { unschedulable: true } });
    expect(findingsOf(drainBlocked, [node, ...objects])).toHaveLength(expected);
  });

  it.each([
    ['the migration', migration('35m'), [migration('35m')]],
    ['the instance, with no migration read', vm(), []],
  ])('follows a quota refusal that is recorded on %s', (_, about, more) => {
    const message = 'exceeded quota: q, requested: pods=1, used: pods=2, limited: pods=2';
    const quota = object(ResourceQuota, 'tenant-a/q', { status: { hard: { pods: '2' }, used: { pods: '2' } } });
    const report = reportOf([draining, vm(asked), ...more, quota, warningEvent(about, 'FailedCreate', message)]);
    expect(causesOf(report, 'drain-blocked')).toEqual(['quota-exceeded']);
  });
});
