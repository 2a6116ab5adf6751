import { describe, expect, it } from 'vitest';
import { drainBlocked } from '../../../src/checks/nodes/drain-blocked.js';
import { vmMigrationStuck } from '../../../src/checks/vms/vm-migration-stuck.js';
import { VirtualMachineInstanceMigration } from '../../../src/resources/kinds/kubevirt.js';
import { cordoned, readyNode, unschedulable } from '../../support/builders/cluster.js';
import { ago, condition, conditions, created, labels, object, patched } from '../../support/builders/object.js';
import { vmInstance } from '../../support/builders/vms.js';
import { pod } from '../../support/builders/workloads.js';
import { brief, commandsOf, findingOf, findingsOf, reportOf, said } from '../../support/diagnose.js';

const web = (vmi = {}) => vmInstance('tenant-a/web', { vmi }).all;
const RESIZED = patched(conditions(condition('HotMemoryChange', 'True')), {
  spec: { domain: { memory: { guest: '8Gi' } } },
  status: { memory: { guestCurrent: '4Gi' } },
});
const migration = (phase, age, ...patches) =>
  object(
    VirtualMachineInstanceMigration,
    `tenant-a/move-${age}`,
    created(age),
    { spec: { vmiName: 'vm-instance-web' }, status: { phase } },
    ...patches,
  );
const OTHER_VM = { spec: { vmiName: 'other' } };

function homeless(age) {
  const attempt = migration('Scheduling', age);
  const refusal = unschedulable(age, '0/3 nodes are available: 3 Insufficient memory.');
  return [attempt, pod('tenant-a/target', labels({ 'kubevirt.io/migrationJobUID': attempt.metadata.uid }), refusal)];
}

describe('vm-migration-stuck', () => {
  it.each([
    ['a resize under way', [...web(RESIZED), migration('Scheduling', '2m')]],
    ['a large guest being copied', [...web(), migration('Running', '2h')]],
    ['a retry that goes well', [...web(RESIZED), migration('Failed', '20m'), migration('Running', '9m')]],
    [
      'failures before a success',
      [...web(), migration('Failed', '30m'), migration('Failed', '20m'), migration('Succeeded', '9m')],
    ],
    ['one failure that nothing depends on', [...web(), migration('Failed', '20m')]],
    ['old failures', [...web(), migration('Failed', '3h'), migration('Failed', '2h')]],
    ['failures before a restart', [...web(created('5m')), migration('Failed', '30m'), migration('Failed', '20m')]],
    ['a queue that moves', [...web(), migration('Pending', '2h'), migration('Running', '1m', OTHER_VM)]],
    ['a queue between two migrations', [...web(), migration('Pending', '2h'), migration('Succeeded', '1m', OTHER_VM)]],
  ])('is quiet about %s', (_, objects) => {
    expect(findingsOf(vmMigrationStuck, objects)).toEqual([]);
  });

  it.each([
    ['memory from 4Gi to 8Gi', [...web(RESIZED), migration('Failed', '6m'), ...homeless('1m')]],
    ['to be resized, and cannot: 1 migration has failed', [...web(RESIZED), migration('Failed', '20m')]],
    ['2 migrations have failed', [...web(), migration('Failed', '30m'), migration('Failed', '20m')]],
    [
      'quota has no room',
      [...web(), migration('Pending', '6m', conditions(condition('migrationRejectedByResourceQuota', 'True')))],
    ],
    ['Pending for 40m', [...web(), migration('Pending', '40m')]],
    ['Running for 7h', [...web(), migration('Running', '7h')]],
  ])('warns of "%s"', (fact, objects) => {
    const finding = findingOf(vmMigrationStuck, objects);
    expect([finding.severity, finding.resource.kind]).toEqual(['warning', 'VirtualMachine']);
    expect(said(finding)).toContain(fact);
  });

  it('shows a first attempt that finds no node early, with what the nodes lack', () => {
    const finding = findingOf(vmMigrationStuck, [...web(RESIZED), ...homeless('1m')]);
    expect(finding).toMatchObject({ early: true, since: ago('1m'), summary: expect.stringContaining('memory') });
  });

  it("does not blame the anti-affinity that keeps the target off the VM's own node", () => {
    const [attempt, target] = homeless('9m');
    const own = { 'kubevirt.io/created-by': 'uid' };
    const term = { labelSelector: { matchLabels: own }, topologyKey: 'kubernetes.io/hostname' };
    const apart = patched(
      target,
      unschedulable(
        '9m',
        "0/2 nodes are available: 1 Insufficient memory, 1 node(s) didn't match pod anti-affinity rules.",
      ),
      { spec: { affinity: { podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [term] } } } },
    );
    const { summary, remediation } = findingOf(vmMigrationStuck, [...web(), attempt, apart]);
    expect(summary).toContain('memory');
    expect(JSON.stringify([summary, remediation])).not.toContain('anti-affinity');
  });

  it('offers to cancel a migration that hangs, and not one that fails by itself', () => {
    const cancels = (...objects) =>
      commandsOf(findingOf(vmMigrationStuck, [...web(), ...objects]))
        .join()
        .includes('delete');
    expect([cancels(migration('Running', '7h')), cancels(...homeless('9m'))]).toEqual([true, false]);
  });

  it('leaves a VM that blocks a drain to that check', () => {
    const objects = [
      readyNode('node-1', cordoned('1h')),
      ...web({ status: { evacuationNodeName: 'node-1' } }),
      ...homeless('9m'),
    ];
    const { findings } = reportOf(objects, { checks: [drainBlocked, vmMigrationStuck] });
    expect(findings.map(brief)).toEqual(['warning drain-blocked node-1']);
    expect(said(findings[0])).toContain('no other node can take it');
  });
});
