import { describe, expect, it } from 'vitest';
import { RELEASE_CHECKS } from '../../../src/checks/releases/index.js';
import { VM_CHECKS } from '../../../src/checks/vms/index.js';
import { vmNotRunning } from '../../../src/checks/vms/vm-not-running.js';
import { PersistentVolumeClaim } from '../../../src/resources/kinds/storage.js';
import { onNode, readyNode, unschedulable } from '../../support/builders/cluster.js';
import { ago, condition, created, labels, object, patched } from '../../support/builders/object.js';
import { down, HALTED, vmDisk, vmInstance } from '../../support/builders/vms.js';
import { pod } from '../../support/builders/workloads.js';
import { brief, findingOf, findingsOf, reportOf, said } from '../../support/diagnose.js';

const web = (vm, more = {}) => vmInstance('tenant-a/web', { vm, ...more }).all;
const paused = (reason) => down('Paused', '1m', condition('Paused', 'True', '1m', reason));
const importing = (...patches) => vmDisk('tenant-a/web', 'ImportInProgress', '3h', ...patches).all;
const MOVING = { status: { progress: '63%', conditions: [condition('Running', 'True', '3h')] } };
const refused = (since) =>
  down('Starting', since, condition('Synchronized', 'False', since, 'FailedCreate', 'exceeded quota: tenant-quota'));
const failedStarts = (consecutiveFailCount) =>
  patched(down('Starting', '10s'), { status: { startFailure: { consecutiveFailCount } } });

describe('vm-not-running', () => {
  it.each([
    ['a running VM', web({})],
    ['a halted VM', web(HALTED.vm, { vmi: false })],
    ['a halted VM with a broken disk', web(patched(HALTED.vm, down('DataVolumeError', '1d')), { vmi: false })],
    ['a Manual VM at rest', web(patched(down('Stopped', '1d'), { spec: { runStrategy: 'Manual' } }), { vmi: false })],
    ['a pause by its user', web(patched(paused('PausedByUser')))],
    ['a start without an error', web(down('Starting', '9m'))],
    ['a guest that boots', web(down('Running', '2m'), { vmi: created('2m') })],
    ['a slow import', [...web(down('Provisioning', '3h')), ...importing(MOVING)]],
    ['the target of a migration', web(down('WaitingForReceiver', '1d'))],
    [
      'a shutdown that has just begun',
      web({ status: { printableStatus: 'Stopping' } }, { vmi: { metadata: { deletionTimestamp: ago('1m') } } }),
    ],
  ])('is quiet for %s', (_, objects) => {
    expect(findingsOf(vmNotRunning, objects)).toEqual([]);
  });

  it.each([
    ['critical', 'ErrorUnschedulable', web(down('ErrorUnschedulable', '6m'))],
    ['critical', 'paused by an I/O error', web(paused('PausedIOError'))],
    ['critical', 'failed to start 3 times', web(failedStarts(3))],
    ['critical', 'should run', web(patched(failedStarts(3), down('Stopping', '10s')))],
    ['critical', 'Starting', web(down('Starting', '16m'))],
    ['critical', 'exceeded quota', web(refused('6m'))],
    ['critical', 'Stopped', web(down('Stopped', '6m'), { vmi: false })],
    ['critical', 'vm-disk-web does not exist', web(down('ErrorPvcNotFound', '6m'))],
    ['critical', 'Provisioning', [...web(down('Provisioning', '16m')), ...vmDisk('tenant-a/web').all]],
    ['warning', 'Running but not Ready', web(down('Running', '11m'))],
    [
      'warning',
      'does not stop',
      web({ status: { printableStatus: 'Stopping' } }, { vmi: { metadata: { deletionTimestamp: ago('12m') } } }),
    ],
  ])('is %s and says "%s"', (severity, fact, objects) => {
    const finding = findingOf(vmNotRunning, objects);
    expect([finding.severity, said(finding)]).toEqual([severity, expect.stringContaining(fact)]);
  });

  it.each([
    ['a young error', web(down('ErrorUnschedulable', '4m')), '4m'],
    ['a launcher that was just refused', web(refused('1m')), '1m'],
    ['two failed starts', web(failedStarts(2)), '10s'],
    ['a guest that has just stopped being Ready', web(down('Running', '2m'), { vmi: created('9d') }), '2m'],
  ])('shows %s early', (_, objects, since) => {
    expect(findingOf(vmNotRunning, objects)).toMatchObject({ severity: 'info', early: true, since: ago(since) });
  });

  it('names the label that no node has, and where the VM is edited', () => {
    const { all, vmi } = vmInstance('tenant-a/web', {
      vm: down('ErrorUnschedulable', '1h'),
      vmi: { status: { phase: 'Scheduling', nodeName: undefined } },
    });
    const launcher = pod(
      'tenant-a/virt-launcher-web',
      labels({ 'kubevirt.io/created-by': vmi.metadata.uid }),
      unschedulable('1h', "0/1 nodes are available: 1 node(s) didn't match Pod's node affinity/selector."),
      { spec: { nodeSelector: { gpu: 'a100' } } },
    );
    const { summary, remediation } = findingOf(vmNotRunning, [
      ...all,
      ...vmDisk('tenant-a/web').all,
      launcher,
      readyNode('node-1'),
    ]);
    expect(summary).toContain('asks for gpu=a100, which no node has');
    expect(remediation.map(({ description }) => description).join()).toContain('VMInstance application tenant-a/web');
  });

  it("quotes the virt-handler of the VM's node, and never its launcher", () => {
    const { all, vmi } = vmInstance('tenant-a/web', { vm: down('Starting', '20m') });
    const handler = (node) =>
      pod(`cozy-kubevirt/virt-handler-${node}`, labels({ 'kubevirt.io': 'virt-handler' }), onNode(node));
    const launcher = pod('tenant-a/virt-launcher-web', labels({ 'kubevirt.io/created-by': vmi.metadata.uid }));
    const line = (msg) => JSON.stringify({ level: 'error', name: 'vm-instance-web', namespace: 'tenant-a', msg });
    const logs = {
      'cozy-kubevirt/virt-handler-node-1/virt-handler': line('failed to configure vmi network'),
      'cozy-kubevirt/virt-handler-node-2/virt-handler': line('failed elsewhere'),
      'tenant-a/virt-launcher-web/guest-console-log': line('failed login on the console'),
    };
    const text = said(findingOf(vmNotRunning, [...all, launcher, handler('node-1'), handler('node-2')], { logs }));
    expect(text).toContain('failed to configure vmi network');
    expect(text).not.toMatch(/elsewhere|console/);
  });

  it('does not wait out its own limit when the claim of a disk cannot be provisioned', () => {
    const claim = object(PersistentVolumeClaim, 'tenant-a/vm-disk-web', {
      spec: { storageClassName: 'gone' },
      status: { phase: 'Pending' },
    });
    expect(said(findingOf(vmNotRunning, [...web(down('WaitingForVolumeBinding', '1m')), claim]))).toContain(
      'vm-disk-web is not usable (Pending)',
    );
  });

  it('stands between a dead disk and the loop of its release', () => {
    const objects = [
      ...web(down('DataVolumeError', '1m'), { attempts: 12 }),
      ...importing({ status: { restartCount: 31 } }),
    ];
    const { findings, incidents } = reportOf(objects, { checks: [...RELEASE_CHECKS, ...VM_CHECKS] });
    expect(incidents).toHaveLength(1);
    expect(findings.map(brief)).toEqual([
      'critical disk-not-populated vm-disk-web',
      'critical vm-not-running vm-instance-web',
      'critical release-loop vm-instance-web',
    ]);
  });
});

describe('a disk that does not exist', () => {
  it.each([
    ['asks for a restart of an instance that never started', { vmi: { status: { phase: 'Pending' } } }, true],
    ['needs no restart without an instance', { vmi: false }, false],
  ])('%s', (_, instance, restarts) => {
    const { remediation } = findingOf(vmNotRunning, web(down('ErrorPvcNotFound', '1h'), instance));
    expect(remediation.some(({ command }) => command?.includes('restart'))).toBe(restarts);
  });
});
