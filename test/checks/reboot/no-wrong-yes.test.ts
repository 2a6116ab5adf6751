import { describe, expect, it } from 'vitest';
import { canReboot } from '../../../src/app/index.js';
import { readConfig } from '../../../src/config/index.js';
import { diagnose, planFor } from '../../../src/diagnosis/diagnose.js';
import { exitStatus } from '../../../src/diagnosis/report.js';
import { rebootQuestion } from '../../../src/diagnosis/views/node-reboot.js';
import { Node } from '../../../src/resources/kinds/node.js';
import { OPERATOR_NEED } from '../../../src/snapshot/installation.js';
import { Snapshot } from '../../../src/snapshot/snapshot.js';
import { unready } from '../../support/builders/cluster.js';
import { condition, conditions } from '../../support/builders/object.js';
import { cozy, dumpFile, scratchFile } from '../../support/cli.js';
import { snapshotOf } from '../../support/diagnose.js';
import { budget, machine, metricsOf, threeNodes, vmOn } from '../../support/three-nodes.js';
import { ask, outcomeOf } from './ask.js';

const question = { ...rebootQuestion('node-1'), ...metricsOf() };
const KINDS = [...new Set(planFor(question).requests.map(({ kind }) => kind))].map((kind) => [kind.id, kind] as const);
const PINNED = conditions(condition('LiveMigratable', 'False'));
const pinnedVm = threeNodes({ 'VirtualMachineInstance/web-1': PINNED });

const BLOCKED = [
  pinnedVm,
  threeNodes({ 'etcd-2': unready('1m') }),
  threeNodes({ 'postgres-db-2': unready('1m') }),
  threeNodes({ 'kube-apiserver-node-2': unready('1m') }),
  [...threeNodes(), budget('tenant-a/rabbitmq', { app: 'rabbitmq' }, 3, 3)],
];

/** The answer when a kind's objects are withheld, and its list is said to be in that state. */
function answerWithout(kind, state, objects) {
  const read = snapshotOf(objects, { ...question, unreadable: [kind] });
  const readings = read.readings.map((one) => (one.kind === kind.id ? { ...one, state } : one));
  const snapshot = new Snapshot(read.objects, readings, read.origin, read.kinds, read.evidence);
  return diagnose(snapshot, question).report.canReboot.answer;
}

describe('what was not read', () => {
  it('includes every kind that matters', () => {
    expect(KINDS.map(([id]) => id)).toEqual(
      expect.arrayContaining(['Node', 'Pod', OPERATOR_NEED.kind.id, 'PodDisruptionBudget.policy']),
    );
  });

  it.each(KINDS)('leaves it open without %s, and turns no refusal into a yes', (_, kind) => {
    for (const state of ['unreadable', 'partial']) {
      expect(answerWithout(kind, state, threeNodes())).toBe('cannot tell');
      for (const objects of BLOCKED) expect(answerWithout(kind, state, objects)).not.toBe('yes');
    }
  });

  it.each(KINDS.filter(([, { apiVersion }]) => apiVersion.includes('.')))(
    'gives no wrong yes when a starting API server denies having %s',
    (_, kind) => {
      for (const objects of BLOCKED) expect(answerWithout(kind, 'absent', objects)).not.toBe('yes');
    },
  );

  it.each(['tenant-a', 'tenant-b'])('gives no yes with -n %s', (namespace) => {
    expect(ask('node-1', threeNodes(), { namespace }).canReboot.answer).toBe('cannot tell');
    for (const objects of BLOCKED) expect(ask('node-1', objects, { namespace }).canReboot.answer).not.toBe('yes');
  });

  it('does not call a node unknown when nodes were not read', () => {
    expect(ask('node-9', threeNodes(), { unreadable: [Node] }).canReboot.answer).toBe('cannot tell');
  });

  it.each(['node-9', 'undefined/node-1', 'node'])('refuses the unknown node %s', (name) => {
    expect(() => ask(name, threeNodes())).toThrow(`There is no node "${name}"`);
  });
});

describe('an ignore rule', () => {
  const askWith = async (rule, objects = BLOCKED[1]) => {
    const file = scratchFile('doctor.yaml', JSON.stringify({ ignore: [{ reason: 'planned', ...rule }] }));
    return ask('node-1', objects, { settings: await readConfig(file) });
  };

  it.each([
    { namespace: 'tenant-*', symptoms: true },
    { name: 'etcd' },
    { kind: 'EtcdCluster' },
    { check: '*', name: '*' },
    { check: '*quorum*' },
    { check: '*-*' },
    { check: 're*' },
    { check: '*boot*' },
    { check: 'reboot-etcd-quorum', namespace: 'tenant-other' },
    { check: 'reboot-etcd-quorum', expires: '2026-01-01' },
    { incident: ask('node-1', BLOCKED[1]).incidents[0].id },
  ])('%j accepts no risk', async (rule) => {
    expect(outcomeOf(await askWith(rule))).toEqual(['no', 'critical reboot-etcd-quorum etcd']);
  });

  it.each(['reboot-etcd-quorum', 'reboot-*'])('for %s accepts it, on the record', async (check) => {
    const { canReboot, ignored } = await askWith({ check, name: 'etcd' });
    expect([canReboot.answer, ignored.map((one) => one.check)]).toEqual(['yes', ['reboot-etcd-quorum']]);
  });

  it('accepts no doubt', async () => {
    const report = await askWith({ check: 'reboot-*' }, threeNodes({ 'linstor-satellite-node-1': null }));
    expect(report.canReboot.answer).toBe('cannot tell');
  });
});

it('has the exit status of its answer, whatever is to fail', () => {
  for (const failOn of ['info', 'critical', 'never'] as const)
    expect([threeNodes(), pinnedVm].map((objects) => exitStatus(ask('node-1', objects), failOn))).toEqual([0, 1]);
});

describe('from a dump', () => {
  const dumpOf = (...patches) =>
    dumpFile([machine('node-1'), machine('node-2'), ...vmOn('node-1', 'a/web', '8Gi', ...patches)]);

  it.each([
    [0, 'Yes, node node-1 can reboot', ['NODE-1', '--assume-complete'], {}],
    [1, 'No, node node-1 cannot reboot now', ['node-1', '--assume-complete'], PINNED],
    [3, 'Cannot tell whether node node-1 can reboot', ['node-1'], {}],
    [2, 'There is no node "node-3"', ['node-3', '--assume-complete', '--wait', '1m'], {}],
    [2, "needs a node's name", [''], {}],
    [2, 'does not take --check', ['node-1', '--check', 'reboot-budget'], PINNED],
    [2, 'does not take --fail-on', ['node-1', '--fail-on', 'never'], PINNED],
  ])('the command exits %i with "%s"', async (status, words, args, patch) => {
    const result = await cozy(['doctor', 'node', ...args, '--can-reboot', '--from', dumpOf(patch)]);
    expect([result.status, result.stdout + result.stderr]).toEqual([status, expect.stringContaining(words)]);
  });

  it('the library answers too, and refuses to leave a reason out', async () => {
    const options = { from: [dumpOf(PINNED)], assumeComplete: true };
    expect(await canReboot('node-1', options)).toMatchObject({
      answer: 'no',
      reasons: [expect.stringContaining('VM a/web')],
    });
    for (const narrowing of [{ skip: ['reboot-vm-cannot-migrate'] }, { incident: 'abcd' }])
      await expect(canReboot('node-1', { ...options, ...narrowing })).rejects.toThrow('weighs every reason');
  });
});
