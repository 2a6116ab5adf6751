import { describe, expect, it } from 'vitest';
import { RELEASE_CHECKS } from '../../../src/checks/releases/index.js';
import { releaseUnreconciled } from '../../../src/checks/releases/release-unreconciled.js';
import { shardStarved } from '../../../src/checks/releases/shard-starved.js';
import { Namespace } from '../../../src/resources/kinds/core.js';
import { ago, condition, conditions, created, labels, object, patched } from '../../support/builders/object.js';
import { failing, release } from '../../support/builders/releases.js';
import { midAttempt, notReady, onShard, shard, UNTOUCHED } from '../../support/builders/shards.js';
import { brief, causesOf, commandsOf, findingOf, findingsOf, reportOf } from '../../support/diagnose.js';

const app = (name, ...patches) => release(`tenant-a/${name}`, onShard('shard0'), ...patches);
const loops = (n, ...patches) =>
  Array.from({ length: n }, (_, i) => app(`loop${i}`, failing('context deadline exceeded', 12), ...patches));
const untouched = (age, ...patches) => app('new', UNTOUCHED, created(age), ...patches);
const edited = (since) => ({
  metadata: { generation: 2, managedFields: since && [{ manager: 'api', time: ago(since) }] },
});
const DOWN = patched({ status: { readyReplicas: undefined } }, conditions(condition('Available', 'False', '20m')));

describe('shard-starved', () => {
  it.each([
    ['four slow loops on five workers', loops(4)],
    ['loops that fail within seconds', loops(20, { status: { lastAttemptedReleaseActionDuration: '1.2s' } })],
    ['suspended loops', loops(9, { spec: { suspend: true } })],
    [
      'a wave of upgrades with nothing queued for long',
      [...[1, 2, 3, 4, 5].map((i) => midAttempt(app(`up${i}`))), untouched('1m')],
    ],
  ])('is quiet for %s', (_, releases) => {
    expect(findingsOf(shardStarved, [shard('shard0'), ...releases])).toEqual([]);
  });

  it('is quiet for a drained shard that is down', () => {
    expect(findingsOf(shardStarved, [shard('tenants', 5, DOWN), app('a')])).toEqual([]);
  });

  it.each([
    ['warning', 'loops hold the workers', [shard('shard0'), ...loops(5)]],
    ['critical', 'a release is queued behind them', [shard('shard0'), ...loops(5), untouched('8m')]],
    [
      'critical',
      'first attempts hold them and one is queued',
      [shard('shard0', 1), midAttempt(app('up')), untouched('8m')],
    ],
    [
      'critical',
      'it never had one',
      [shard('shard0', 5, { status: { readyReplicas: undefined, conditions: undefined } }), app('a')],
    ],
    ['critical', 'it has no ready replica', [shard('shard0', 5, DOWN), app('a')]],
  ])('is %s when %s', (severity, _, objects) => {
    expect(findingOf(shardStarved, objects).severity).toBe(severity);
  });

  it.each([
    ['NewReplicaSetAvailable', [true]],
    ['ReplicaSetUpdated', []],
  ])('is early on a shard that just lost its replica, unless it is rolling (%s)', (reason, early) => {
    const lost = conditions(condition('Available', 'False', '1m'), condition('Progressing', 'True', '1m', reason));
    expect(findingsOf(shardStarved, [shard('shard0', 5, DOWN, lost), app('a')]).map((one) => one.early)).toEqual(early);
  });

  it('starts a shard that is scaled to zero only on a condition, and waits for it', () => {
    const { remediation } = findingOf(shardStarved, [shard('shard0', 5, DOWN, { spec: { replicas: 0 } }), app('a')]);
    expect(remediation).toMatchObject([
      {
        command: expect.stringContaining('--replicas=1'),
        risk: 'disruptive',
        onlyIf: expect.stringContaining('on purpose'),
      },
      { command: expect.stringContaining('rollout status') },
    ]);
  });

  it('ends by waiting for a queued release', () => {
    expect(commandsOf(findingOf(shardStarved, [shard('shard0'), ...loops(5), untouched('8m')])).at(-1)).toBe(
      'kubectl -n tenant-a wait helmrelease/new --for=condition=Ready --timeout=15m',
    );
  });

  it('is not checked when only the namespace of the shards is read', () => {
    const { notChecked } = reportOf([shard('shard0'), ...loops(5)], {
      checks: [shardStarved],
      namespace: 'cozy-fluxcd',
    });
    expect(notChecked.map(({ check }) => check)).toEqual(['shard-starved']);
  });

  it('stands between the loops and the queued release', () => {
    const report = reportOf([shard('shard0', 2), ...loops(2), untouched('8m')], { checks: RELEASE_CHECKS });
    expect(causesOf(report, 'shard-starved')).toEqual(['release-loop', 'release-loop']);
    expect(causesOf(report, 'release-unreconciled')).toEqual(['shard-starved']);
  });
});

describe('release-unreconciled', () => {
  it.each([
    ['a release of seconds that is yet to be moved', untouched('4s', onShard('tenants'))],
    ['an edit queued behind its own attempt', midAttempt(app('a', edited('9m')), '9m')],
    ['a suspended release', app('a', edited('1d'), { spec: { suspend: true } })],
    ['a release that waits for a dependency', app('a', edited('1d'), notReady('DependencyNotReady', ''))],
    ['a generation that was attempted', app('a', edited('1d'), { status: { lastAttemptedGeneration: 2 } })],
    ['an edit without a date on a healthy shard', app('a', edited(undefined))],
  ])('is quiet for %s', (_, one) => {
    expect(findingsOf(releaseUnreconciled, [shard('shard0'), one])).toEqual([]);
  });

  it('skips the selector test when no controller was read', () => {
    expect(findingsOf(releaseUnreconciled, [app('a', onShard('tenants'))])).toEqual([]);
  });

  it.each([
    ['warning', 'an old edit', [shard('shard0'), app('a', edited('6m'))]],
    ['warning', 'an attempt far past its timeout', [shard('shard0'), midAttempt(app('a'), '36m')]],
    [
      'warning',
      'an edit without a date on a starved shard',
      [shard('shard0'), ...loops(5), app('a', edited(undefined))],
    ],
    ['critical', 'an edit on a shard that is down', [shard('shard0', 5, DOWN), app('a', edited('6m'))]],
  ])('is %s for %s', (severity, _, objects) => {
    expect(findingsOf(releaseUnreconciled, objects).map(brief)).toEqual([`${severity} release-unreconciled a`]);
  });

  it("relabels an orphan only with its namespace's own shard", () => {
    const objects = [shard('shard0'), shard('shard1'), untouched('52m', onShard('tenants'))];
    expect(commandsOf(findingOf(releaseUnreconciled, objects)).join()).not.toContain('label');
    const namespace = object(Namespace, 'tenant-a', labels({ 'internal.cozystack.io/flux-shard': 'shard1' }));
    expect(commandsOf(findingOf(releaseUnreconciled, [...objects, namespace]))).toContain(
      'kubectl -n tenant-a label helmrelease new --overwrite sharding.fluxcd.io/key=shard1',
    );
  });
});
