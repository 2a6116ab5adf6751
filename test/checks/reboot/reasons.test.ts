import { describe, expect, it } from 'vitest';
import { ResourceQuota } from '../../../src/resources/kinds/core.js';
import { VirtualMachineInstanceMigration } from '../../../src/resources/kinds/kubevirt.js';
import { cordoned, deployed, mounting, onNode, unready } from '../../support/builders/cluster.js';
import { condition, conditions, created, labels, NOW, object, patched } from '../../support/builders/object.js';
import { silent } from '../../support/builders/services.js';
import { pod } from '../../support/builders/workloads.js';
import {
  budget,
  drbd,
  localClaim,
  machine,
  metricsOf,
  NODES,
  raft,
  requesting,
  statefulOn,
  threeNodes,
  vmOn,
} from '../../support/three-nodes.js';
import { ask, outcomeOf } from './ask.js';

const readyFor = (since) => conditions(condition('Ready', 'True', since));
const plus = (...objects) => [...threeNodes(), ...objects.flat()];

/** Rows of: what the cluster has, its objects, what the reasons say, the root findings, and the metrics. */
function refusals(rows, node = 'node-1') {
  it.each(rows.map((row) => [...row, undefined].slice(0, 5)))(
    'says no with %s',
    (_, objects, words, roots, options) => {
      const report = ask(node, objects, options);
      expect(outcomeOf(report)).toEqual(['no', ...[roots].flat()]);
      expect(report.canReboot.reasons.join('\n')).toContain(words);
    },
  );
}

const allows = (rows, node = 'node-1') =>
  it.each(rows.map((row) => [...row, undefined].slice(0, 3)))('says yes with %s', (_, objects, options) => {
    expect(ask(node, objects, options).canReboot).toEqual({ node, answer: 'yes', reasons: [] });
  });

const doubts = (rows) =>
  it.each(rows.map((row) => [...row, undefined].slice(0, 4)))('cannot tell with %s', (_, objects, words, options) => {
    const { answer, reasons } = ask('node-1', objects, options).canReboot;
    expect([answer, reasons.join('\n')]).toEqual(['cannot tell', expect.stringContaining(words)]);
  });

describe('a healthy stock cluster', () => {
  it.each(NODES)('can spare %s, also once it is cordoned', (node) => {
    for (const objects of [threeNodes(), threeNodes({ [node]: cordoned('1m') })])
      expect(ask(node, objects).canReboot).toEqual({ node, answer: 'yes', reasons: [] });
  });

  it('lists what is in the way above the incidents', () => {
    const { sections, findings } = ask('node-1', threeNodes({ 'etcd-2': unready('1m') }));
    expect(sections.at(-1)).toMatchObject({
      lines: [`- [critical] ${findings[0].summary}`],
      findings: [findings[0].id],
    });
  });

  it('tells what to expect', () => {
    expect(ask('node-1', threeNodes()).findings.map(({ summary }) => summary)).toEqual(
      expect.arrayContaining([
        'Postgres tenant-a/postgres-db changes its primary, so its clients must reconnect.',
        'VM tenant-a/shop-md0-a is drained and restarted by Cluster API, as a worker of shop.',
        expect.stringContaining('Pod tenant-root/vmstorage-0 stays Pending until node node-1 is back'),
      ]),
    );
  });
});

describe('quorums', () => {
  const CONTROL_PLANE = 'critical reboot-control-plane node-1';
  const OVN = 'critical reboot-ovn-quorum ovn-central';
  const worker = labels({ 'node-role.kubernetes.io/control-plane': undefined });
  allows([
    [
      'a worker, while the control plane is short',
      threeNodes({ 'node-1': worker, 'kube-apiserver-node-2': unready('1h') }),
    ],
    [
      'no API server pods at all, as on k3s',
      threeNodes(Object.fromEntries(NODES.map((one) => [`kube-apiserver-${one}`, null]))),
    ],
    [
      'its own members down',
      threeNodes({ 'kube-apiserver-node-1': unready('1h'), 'rabbitmq-0': unready('1h') }),
      metricsOf(drbd(), raft([0, 1, 1])),
    ],
  ]);
  refusals([
    [
      'an API server down',
      threeNodes({ 'kube-apiserver-node-2': unready('1m') }),
      'has 1 of 3 members and needs 2',
      CONTROL_PLANE,
    ],
    [
      'an API server not made again yet',
      threeNodes({ 'kube-apiserver-node-2': null }),
      'node-2 has no API server pod',
      CONTROL_PLANE,
    ],
    ['two control-plane nodes', threeNodes({ 'node-3': worker }), 'has 1 of 2 members and needs 2', CONTROL_PLANE],
    [
      'an etcd member down',
      threeNodes({ 'etcd-2': unready('1m') }),
      'etcd-2 is not Ready',
      'critical reboot-etcd-quorum etcd',
    ],
    [
      'an etcd member gone',
      threeNodes({ 'etcd-2': null }),
      'no pod exists for 1 of the 3',
      'critical reboot-etcd-quorum etcd',
    ],
    [
      'two etcd members on it',
      threeNodes({ 'etcd-2': onNode('node-1') }),
      'has 1 of 3',
      'critical reboot-etcd-quorum etcd',
    ],
    [
      'an OVN pod down, whatever the metrics say',
      threeNodes({ 'ovn-central-abc-2': unready('5s') }),
      'ovn-central-abc-2 is not Ready',
      OVN,
    ],
    ['an OVN member cut off', threeNodes(), '192.0.2.3 is cut off', OVN, metricsOf(drbd(), raft([1, 1, 0]))],
    ['a stale OVN member', threeNodes(), 'has 2 of 4 members and needs 3', OVN, metricsOf(drbd(), raft([1, 1, 1], 4))],
    [
      'a member of a set without a budget down',
      threeNodes({ 'rabbitmq-2': unready('1m') }),
      'has 1 of 3 members',
      'warning reboot-members rabbitmq',
    ],
    [
      'the other of two members gone',
      threeNodes({ 'vmstorage-1': null }),
      'has 0 of 2 members',
      'warning reboot-members vmstorage',
    ],
  ]);
  doubts([
    ['no answer of the plunger', threeNodes(), 'kube-ovn-plunger', metricsOf(drbd(), new Error('forbidden'))],
    [
      'old answers of the plunger',
      threeNodes(),
      'kube-ovn-plunger',
      metricsOf(drbd(), raft([1, 1, 1], 3, NOW - 600_000)),
    ],
    [
      "answers from before an OVN member's restart",
      threeNodes({ 'ovn-central-abc-2': readyFor('10s') }),
      'kube-ovn-plunger',
    ],
  ]);
});

describe('replicated volumes', () => {
  const DISK = 'critical reboot-replicas disk';
  const having = (states, nodes?) => metricsOf(drbd(states, nodes));
  const [client, pair] = [{ client: true }, NODES.slice(0, 2)];
  const cutFrom = (peer, more = {}) => ({ peers: { [peer]: 'Connecting' }, ...more });
  allows([
    ['two disks and a tie-breaker', threeNodes(), having({ 'node-3': client })],
    ['only the tie-breaker on it', threeNodes(), having({ 'node-1': client })],
    ['two disks alone', threeNodes(), having({}, pair)],
    ['its own replica down', threeNodes(), having({ 'node-1': 'down' })],
    ['a resync between two other nodes', threeNodes(), having({ 'node-3': { disk: 'Inconsistent' } }, NODES.slice(1))],
  ]);
  refusals([
    [
      'a resync',
      threeNodes(),
      'is resyncing to node-3, with 3',
      'warning reboot-replicas disk',
      having({ 'node-3': { disk: 'Inconsistent' } }),
    ],
    ['a peer that has not brought the volume up', threeNodes(), 'has no quorum', DISK, having({ 'node-3': 'down' })],
    [
      'the tie-breaker on it and a disk down',
      threeNodes(),
      'has no quorum',
      DISK,
      having({ 'node-1': client, 'node-3': 'down' }),
    ],
    ['the only copy', threeNodes(), 'no up-to-date replica', DISK, having({}, ['node-1'])],
    [
      'a failed disk beside a tie-breaker',
      threeNodes(),
      'no up-to-date replica',
      DISK,
      having({ 'node-2': { disk: 'Diskless' }, 'node-3': client }),
    ],
    [
      'a split brain',
      threeNodes(),
      'no up-to-date replica',
      DISK,
      having({ 'node-1': { peers: { 'node-2': 'StandAlone' } }, 'node-2': cutFrom('node-1') }, pair),
    ],
    [
      'a user that reaches no other disk',
      threeNodes(),
      'no up-to-date replica',
      DISK,
      having({ 'node-2': cutFrom('node-3'), 'node-3': cutFrom('node-2', { ...client, primary: true }) }),
    ],
  ]);
  doubts([
    ...NODES.map((node) => [
      `no answer from ${node}`,
      threeNodes(),
      `satellite on ${node}`,
      metricsOf({ ...drbd(), [node]: new Error('timeout') }),
    ]),
    [
      'no answer from its one peer',
      threeNodes(),
      'satellite on node-2',
      metricsOf({ ...drbd({}, pair), 'node-2': new Error('timeout') }),
    ],
    ['no satellite pod on it', threeNodes({ 'linstor-satellite-node-1': null }), 'satellite on node-1'],
    ['--no-metrics', threeNodes(), 'DRBD metrics', { metrics: undefined }],
  ]);
});

describe('the other nodes', () => {
  const OTHER = 'warning reboot-other-node node-4';
  const starting = threeNodes({ 'node-3': readyFor('5m'), 'cilium-node-3': unready('5m') });
  allows([
    ['a worker that has long been down', plus(machine('node-4', silent('3d')))],
    ['a worker that has long been cordoned', plus(machine('node-4', cordoned('3d')))],
    ['a worker that has just joined', plus(machine('node-4', created('2m'), readyFor('1m')))],
    ['a worker that has settled', plus(machine('node-4', readyFor('2m')))],
    ['an agent that stays down', threeNodes({ 'node-3': readyFor('20m'), 'cilium-node-3': unready('20m') })],
    [
      'no time to settle',
      plus(machine('node-4', readyFor('1s'))),
      { settings: { thresholds: { 'reboot-other-node': { settle: '0s' } } } },
    ],
  ]);
  refusals([
    ['one rebooting', plus(machine('node-4', silent('2m'))), 'has been not Ready for 2m', OTHER],
    ['one being drained', plus(machine('node-4', cordoned('2m'))), 'has been cordoned for 2m', OTHER],
    [
      'one cordoned at an unknown time',
      plus(machine('node-4', { spec: { unschedulable: true } })),
      'is cordoned',
      OTHER,
    ],
    ['one only just back', plus(machine('node-4', readyFor('20s'))), 'came back 20s ago', OTHER],
    ['one whose agents are starting', starting, 'cozy-cilium/cilium-node-3', 'warning reboot-other-node node-3'],
  ]);
  doubts([['the node itself down', threeNodes({ 'node-1': silent('5m') }), 'node node-1 is not Ready']]);
});

describe('VMs', () => {
  const STAYS = 'warning reboot-vm-cannot-migrate web-1';
  const web = (...patches) => threeNodes({ 'VirtualMachineInstance/web-1': patched({}, ...patches) });
  const pinned = conditions(condition('LiveMigratable', 'False', '1h', 'DisksNotLiveMigratable'));
  const failed = (name) =>
    object(VirtualMachineInstanceMigration, `tenant-a/${name}`, created('1h'), {
      spec: { vmiName: 'web-1' },
      status: { phase: 'Failed' },
    });
  const quota = (hard) =>
    object(ResourceQuota, 'tenant-a/tenant-quota', {
      spec: { hard: { 'requests.memory': hard } },
      status: { hard: { 'requests.memory': hard }, used: { 'requests.memory': '32Gi' } },
    });
  const [, launcher] = vmOn('node-2', 'tenant-a/web-2');
  const arriving = patched(launcher, { metadata: { name: 'virt-launcher-web-2-new' } }, onNode('node-1'));
  const model = (kind, name) => labels({ [`${kind}.node.kubevirt.io/${name}`]: 'true' });
  const newest = { 'node-1': model('host-model-cpu', 'Icelake') };
  const big = (count) => ['a', 'b', 'c'].slice(0, count).flatMap((name) => vmOn('node-1', `tenant-b/${name}`, '30Gi'));
  const unschedulable = labels({ 'kubevirt.io/schedulable': 'false' });
  const NO_ROOM = 'warning reboot-vm-no-room web-1';
  allows([
    [
      'TPM state on a local volume',
      [
        ...threeNodes({ 'virt-launcher-web-1': mounting('persistent-state-for-web-1') }),
        ...localClaim('tenant-a/persistent-state-for-web-1', 'node-1'),
      ],
    ],
    ['one failed migration', plus(failed('m1'))],
    ['a quota with just room for a second launcher', plus(quota('40Gi'))],
    ['a pinned VM on another node', threeNodes({ 'VirtualMachineInstance/web-2': pinned })],
    ['room for each large VM on a node of its own', plus(big(2))],
    [
      'another node that has its CPU model',
      threeNodes({ ...newest, 'node-3': model('cpu-model-migration', 'Icelake') }),
    ],
  ]);
  refusals([
    ['a pinned VM', web(pinned), '(DisksNotLiveMigratable), so a drain never ends', STAYS],
    [
      'one that a drain powers off',
      web(pinned, { spec: { evictionStrategy: 'LiveMigrateIfPossible' } }),
      'a drain shuts it down',
      STAYS,
    ],
    ['the strategy None', web({ spec: { evictionStrategy: 'None' } }), 'a drain shuts it down', STAYS],
    [
      'the strategy External and no Cluster API',
      web({ spec: { evictionStrategy: 'External' } }),
      'another controller',
      STAYS,
    ],
    ['two failed migrations', plus(failed('m1'), failed('m2')), 'has failed its last 2 migrations', STAYS],
    ['a full quota', plus(quota('39Gi')), 'too little requests.memory', STAYS],
    [
      'its virt-handler down',
      threeNodes({ 'virt-handler-node-1': unready('1h') }),
      'virt-handler-node-1 is not Ready',
      STAYS,
    ],
    [
      'a VM arriving',
      plus(arriving),
      'is migrating between nodes node-2 and node-1',
      'warning reboot-vm-cannot-migrate web-2',
    ],
    [
      "a cluster's last worker",
      threeNodes({ 'VirtualMachineInstance/shop-md0-b': unready('1m') }),
      'no Ready worker on another node',
      'warning reboot-vm-cannot-migrate shop-md0-a',
    ],
    [
      'room for each VM alone, and not for all',
      plus(big(3)),
      'it requests 30Gi of memory',
      'warning reboot-vm-no-room c',
    ],
    ['a CPU model that only it has', threeNodes(newest), 'CPU model', NO_ROOM],
    [
      'no other node that runs VMs',
      threeNodes({ 'node-2': unschedulable, 'node-3': unschedulable }),
      'labels',
      ['warning reboot-vm-no-room shop-md0-a', NO_ROOM],
    ],
  ]);
  doubts([
    ['a VM that does not say whether it can migrate', web(readyFor('1s')), 'does not say yet'],
    ['a VM that is still starting', web({ status: { phase: 'Scheduling', nodeName: undefined } }), 'belongs to no VM'],
    ['a VM without a launcher', threeNodes({ 'virt-launcher-web-1': null }), 'no launcher pod'],
  ]);
});

describe('databases', () => {
  const DATABASE = 'warning reboot-database-primary postgres-db';
  const beside = onNode('node-1');
  const redis = (...patches) => deployed('tenant-a/redis', [labels({ 'redisfailovers-role': 'master' }), ...patches]);
  allows([
    ['a replica beside the primary that can move', threeNodes({ 'postgres-db-2': beside })],
    ['the same on a cordoned node', threeNodes({ 'postgres-db-2': beside, 'node-1': cordoned('1m') })],
    ['a Redis with a replica elsewhere', plus(redis(onNode('node-2')))],
  ]);
  refusals([
    [
      'one instance',
      threeNodes({ 'Cluster/postgres-db': { spec: { instances: 1 } }, 'postgres-db-2': null }),
      'it has no replica',
      DATABASE,
    ],
    [
      'a replica that is not Ready',
      threeNodes({ 'postgres-db-2': unready('10s') }),
      'postgres-db-2 is not Ready',
      DATABASE,
    ],
    ['a replica that is gone', threeNodes({ 'postgres-db-2': null }), 'it has 0 of 1 replicas', DATABASE],
    [
      'a switchover',
      threeNodes({ 'Cluster/postgres-db': { status: { targetPrimary: 'postgres-db-2' } } }),
      'is under way',
      DATABASE,
    ],
    ['its operator down', threeNodes({ 'cnpg-abc-0': unready('1h') }), 'the Postgres operator is not Ready', DATABASE],
    [
      'a replica tied to the same node',
      [...threeNodes({ 'postgres-db-2': patched(beside, mounting('db')) }), ...localClaim('tenant-a/db', 'node-1')],
      'is on the same node',
      [DATABASE, 'warning reboot-pod-stranded postgres-db-2'],
    ],
    [
      'a Redis whose replica is down',
      plus(redis(patched(onNode('node-2'), unready('1m')))),
      'no replica is Ready',
      'warning reboot-database-primary redis-abc-0',
    ],
  ]);
});

describe('pods and their budgets', () => {
  const BUDGET = 'warning reboot-budget api';
  const api = (...more) => [...deployed('tenant-b/api', [{}, onNode('node-2')]), ...more];
  const over = (healthy, desired, name = 'api') => budget(`tenant-b/${name}`, { app: 'api' }, healthy, desired);
  allows([
    ['a single pod that starts elsewhere', plus(deployed('tenant-b/api', [{}]))],
    ['a pod without an owner', plus(pod('tenant-b/debug'))],
    ['a budget that allows one eviction', plus(api(over(2, 1)))],
    ['two pods that leave one after the other', plus(deployed('tenant-b/api', [{}, {}]), over(2, 1))],
    ['a closed budget over pods elsewhere', plus(deployed('tenant-b/api', [onNode('node-2')]), over(1, 1))],
  ]);
  refusals([
    ['a closed budget', plus(api(over(2, 2))), 'needs 2 healthy pods and has 2 of 2', BUDGET],
    ['two budgets over one pod', plus(api(over(2, 1), over(2, 1, 'other'))), 'both select it', BUDGET],
    [
      'a budget that the drain uses up',
      plus(statefulOn('tenant-b/api', ['node-1', 'node-1', 'node-2']), over(3, 2)),
      'allows 1 eviction and has 2 pods',
      BUDGET,
    ],
    [
      'a single pod on a local volume',
      plus(statefulOn('tenant-b/api', ['node-1'])),
      'is on no other node',
      'warning reboot-pod-stranded api-0',
    ],
    [
      'a single pod too large for the others',
      plus(deployed('tenant-b/api', [requesting('60Gi')])),
      'it requests 60Gi',
      'warning reboot-pod-stranded api-abc-0',
    ],
  ]);
  doubts([
    ['a budget without a status', plus(api(patched(over(2, 1), { status: undefined }))), 'has no status'],
    ['a budget that was just edited', plus(api(patched(over(2, 1), { metadata: { generation: 2 } }))), 'has no status'],
  ]);
});
