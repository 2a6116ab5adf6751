import { describe, expect, it } from 'vitest';
import { nodeNotReady } from '../../../src/checks/nodes/node-not-ready.js';
import { VirtualMachine } from '../../../src/resources/kinds/kubevirt.js';
import {
  claimIn,
  cordoned,
  crashing,
  deleting,
  deployed,
  instanceOn,
  mounting,
  onNode,
  readyNode,
  silentNode,
  unready,
  unschedulable,
} from '../../support/builders/cluster.js';
import {
  ago,
  annotations,
  applicationLabels,
  condition,
  conditions,
  created,
  labels,
  object,
  ownedBy,
  patched,
  renderedBy,
} from '../../support/builders/object.js';
import { applicationRelease, timingOutOn } from '../../support/builders/releases.js';
import { pod } from '../../support/builders/workloads.js';
import { commandsOf, findingOf, findingsOf, reportOf } from '../../support/diagnose.js';

const stranded = patched(unready('30m'), onNode('node-3'), deleting('24m'));
const TAINTED = '1 node(s) had untolerated taint {node.kubernetes.io/unreachable: }';
const noRoom = (since) => unschedulable(since, `0/3 nodes are available: ${TAINTED}, 2 Insufficient memory.`);
const pressed = (since) =>
  readyNode('node-1', conditions(condition('Ready', 'True'), condition('DiskPressure', 'True', since)));
const rootsOf = (report) => report.incidents.flatMap(({ roots }) => roots);

function application(tenant) {
  const owner = applicationRelease(`${tenant}/redis-cache`, 'Redis', 'cache');
  const [workload, ...rest] = deployed(`${tenant}/cache`, [...Array(8).fill(stranded), noRoom('24m')], 8);
  return [patched(owner, timingOutOn([workload], 2)), patched(workload, renderedBy(owner)), ...rest];
}

function machine(name) {
  const down = conditions(condition('Ready', 'False', '30m'));
  const vm = object(VirtualMachine, `tenant-v/${name}`, applicationLabels('VMInstance', name), down, {
    spec: { runStrategy: 'Always' },
    status: { printableStatus: 'Running', created: true },
  });
  const instance = instanceOn(
    'node-3',
    `tenant-v/${name}`,
    ownedBy(vm),
    down,
    deleting('24m', 'kubevirt.io/virtualMachineControllerFinalize'),
  );
  return [
    vm,
    instance,
    pod(`tenant-v/virt-launcher-${name}`, stranded, ownedBy(instance), labels({ 'kubevirt.io': 'virt-launcher' })),
  ];
}

const TENANTS = ['tenant-a', 'tenant-b', 'tenant-c', 'tenant-d', 'tenant-e'];
const outage = [
  readyNode('node-1'),
  silentNode('node-3'),
  ...TENANTS.flatMap(application),
  ...['x', 'y', 'z'].flatMap(machine),
];

describe('node-not-ready', () => {
  it.each([
    [[], readyNode('node-1')],
    [[], readyNode('node-1', created('1m'), conditions(condition('Ready', 'False', '1m')))],
    [['info'], readyNode('node-1', created('2m'), conditions(condition('Ready', 'False', '1m')))],
    [['info'], readyNode('node-1', cordoned('2d'))],
    [['info'], silentNode('node-1', '14m', cordoned('20m'))],
    [['warning'], pressed('6m')],
    [['critical'], silentNode('node-1', '3m')],
    [['critical'], silentNode('node-1', '16m', cordoned('20m'))],
  ])('gives %j for state %#', (severities, node) => {
    expect(findingsOf(nodeNotReady, [node]).map(({ severity }) => severity)).toEqual(severities);
  });

  it('offers the out-of-service taint only for a node that does not answer', () => {
    const answering = readyNode(
      'node-1',
      conditions(condition('Ready', 'False', '9m', 'KubeletNotReady', 'PLEG is not healthy')),
    );
    expect(commandsOf(findingOf(nodeNotReady, [silentNode('node-1')])).join()).toContain('out-of-service');
    expect(commandsOf(findingOf(nodeNotReady, [answering])).join()).not.toContain('taint');
  });

  it.each([
    ['a silent node', silentNode('node-1', '2m'), '2m'],
    ['pressure', pressed('4m'), '4m'],
  ])('shows %s early, and offers no taint yet', (_, node, since) => {
    const finding = findingOf(nodeNotReady, [node]);
    expect(finding).toMatchObject({ severity: 'info', early: true, since: ago(since) });
    expect(commandsOf(finding).join()).not.toContain('taint');
  });

  it('takes a planned reboot for no fault, however young', () => {
    expect(findingOf(nodeNotReady, [silentNode('node-1', '1m', cordoned('5m'))]).early).toBeUndefined();
  });

  it('rates the taint destructive, makes it conditional and follows it with its undo', () => {
    const { remediation } = findingOf(nodeNotReady, [silentNode('node-1')]);
    expect(remediation.filter(({ operation }) => operation.type === 'taint')).toMatchObject([
      { risk: 'destructive', onlyIf: expect.stringContaining('powered off') },
      { command: expect.stringMatching(/out-of-service:NoExecute-$/), onlyIf: expect.stringContaining('Ready again') },
    ]);
  });

  describe('with a kubelet that names what failed', () => {
    const failing = (message, osImage = 'Talos (v1.13.0)') =>
      readyNode('node-1', conditions(condition('Ready', 'False', '9m', 'KubeletNotReady', message)), {
        status: { nodeInfo: { osImage }, addresses: [{ type: 'InternalIP', address: '192.0.2.1' }] },
      });

    it.each([
      ['container runtime is down', 'container runtime', 'talosctl -n 192.0.2.1 logs cri'],
      ['[container runtime is down, container runtime network not ready]', 'container runtime', 'logs cri'],
      ['container runtime network not ready: NetworkReady=false', 'network plugin', 'spec.nodeName=node-1'],
      ['node is shutting down', 'shutting down', 'talosctl -n 192.0.2.1 dmesg'],
    ])('reads "%s"', (message, blame, command) => {
      const finding = findingOf(nodeNotReady, [failing(message)]);
      expect(finding.summary).toContain(blame);
      expect(commandsOf(finding)[0]).toContain(command);
    });

    it('prints no talosctl for another system', () => {
      const finding = findingOf(nodeNotReady, [failing('container runtime is down', 'Ubuntu 24.04')]);
      expect(commandsOf(finding).join()).not.toContain('talosctl');
    });
  });

  it.each([
    ['30m', 1],
    ['40m', 2],
  ])('makes of nodes lost 30m and %s ago %i incidents', (since, incidents) => {
    expect(reportOf([silentNode('node-1', '30m'), silentNode('node-2', since)]).incidents).toHaveLength(incidents);
  });

  it('heads one incident for forty pods, three VMs and five releases, and names whom it hurts', () => {
    const report = reportOf(outage);
    expect(rootsOf(report)).toEqual(['node-not-ready:Node/node-3']);
    expect(report.findings.filter(({ resource }) => /^(HelmRelease|VirtualMachine)$/.test(resource.kind))).toHaveLength(
      8,
    );
    expect(report.incidents[0].tenants).toEqual([...TENANTS, 'tenant-v']);
    expect(report.incidents[0].applications).toHaveLength(8);
  });

  it('heads the incident of one tenant, and is not shown to a tenant that it spares', () => {
    const report = reportOf(outage, { namespace: 'tenant-b' });
    expect(rootsOf(report)).toEqual(['node-not-ready:Node/node-3']);
    expect(report.incidents[0].tenants).toEqual(['tenant-b']);
    expect(reportOf(outage, { namespace: 'tenant-q' }).findings).toEqual([]);
  });

  it.each([
    ['a crash on another node', [crashing('1h')]],
    ['a crash beside a stranded sibling', [crashing('1h'), stranded]],
    ['a pod that found no room before the node fell', [noRoom('2h')]],
    ['a new pod that finds no room', [noRoom('11m')]],
  ])('leaves %s its own incident', (_, pods) => {
    expect(reportOf([silentNode('node-3'), ...deployed('tenant-a/web', pods)]).incidents).toHaveLength(2);
  });

  it('explains a pod whose volume is on it', () => {
    const pinned = patched(unschedulable('11m', '2 node(s) had volume node affinity conflict'), mounting('data'));
    const claim = claimIn('Bound', 'tenant-a/data', annotations({ 'volume.kubernetes.io/selected-node': 'node-3' }));
    const report = reportOf([silentNode('node-3'), silentNode('node-2'), claim, ...deployed('tenant-a/web', [pinned])]);
    expect(report.findings.find(({ check }) => check === 'pods-failing')?.causedBy).toEqual([
      'node-not-ready:Node/node-3',
    ]);
  });

  it('names only a few of many fallen nodes for a pod that any of them could take, its own first', () => {
    const nodes = Array.from({ length: 9 }, (_, at) => silentNode(`node-${at + 1}`));
    const homeless = unschedulable('25m', '9 node(s) had untolerated taint {node.kubernetes.io/unreachable: }');
    const { findings } = reportOf([
      ...nodes,
      ...deployed('tenant-a/web', [homeless, patched(onNode('node-9'), unready('30m'))]),
    ]);
    const causes = findings.flatMap(({ causedBy }) => causedBy);
    expect(causes).toHaveLength(5);
    expect(causes.join()).toContain('node-9');
  });
});
