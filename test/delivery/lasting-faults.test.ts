import { expect, test } from 'vitest';
import { advance } from '../../src/delivery/advance.js';
import { FRESH_STATE } from '../../src/delivery/state.js';
import { CHECKS } from '../../src/checks/index.js';
import { diagnose, planFor } from '../../src/diagnosis/diagnose.js';
import { SnapshotBuilder } from '../../src/snapshot/builder.js';
import { discounted } from '../../src/sources/live/server-facts.js';
import { crashing, deployed, readyNode, silentNode } from '../support/builders/cluster.js';
import { ago, condition, conditions, created, NOW } from '../support/builders/object.js';
import { failing, release } from '../support/builders/releases.js';
import { snapshotOf } from '../support/diagnose.js';

/** What each of a series of real diagnoses announces. */
function announced(snapshots, options?) {
  let state = FRESH_STATE;
  return snapshots.map((snapshot) => {
    const step = advance(state, diagnose(snapshot, { checks: CHECKS }), options);
    state = step.state;
    return step.changes.map(({ type }) => type).join();
  });
}

const web = (...patches) => snapshotOf(deployed('tenant-a/web', [Object.assign({}, ...patches)]));
const crashed = web(crashing('3h'));
const replaced = web(crashing('40s'), created('40s'));
const caughtRunning = web({
  status: {
    containerStatuses: [
      {
        name: 'main',
        ready: true,
        restartCount: 33,
        state: { running: { startedAt: ago('18s') } },
        lastState: { terminated: { exitCode: 1, reason: 'Error', startedAt: ago('6m'), finishedAt: ago('5m') } },
      },
    ],
  },
});
const node = (one) => snapshotOf([readyNode('n1'), one]);
const silent = node(silentNode('n2'));
const justBack = node(readyNode('n2', conditions(condition('Ready', 'False', '30s', 'KubeletNotReady'))));

test.each([
  ['a crashing pod is replaced', [crashed, replaced, crashed, web()]],
  ['a crash loop is caught running', [crashed, caughtRunning, crashed, web()]],
  ['a silent node reports that it is not Ready', [silent, justBack, silent, node(readyNode('n2'))]],
])('when %s, the fault is new once and resolved only at its end', (_, snapshots) => {
  expect(announced(snapshots)).toEqual(['new', '', '', 'resolved']);
});

test('an early fault is announced when it has come of age, or on request', () => {
  expect(announced([replaced, web(), replaced, crashed])).toEqual(['', '', '', 'new']);
  expect(announced([replaced, crashed], { withInfo: true })).toEqual(['new', 'worse']);
});

test('an API server that is starting, and denies having custom resources, resolves nothing', () => {
  const denying = (isStarting) => {
    const builder = new SnapshotBuilder(planFor({ checks: CHECKS }));
    for (const request of builder.plan.requests) {
      const state = request.kind.group.includes('.') ? 'absent' : 'complete';
      builder.record(request, discounted({ state }, { isStarting, hasLostEtcd: false }));
    }
    return builder.finish({ source: 'live', name: 'test', time: NOW, clock: 'flag' });
  };
  const looping = snapshotOf([release('tenant-a/web', failing('boom', 10))]);
  expect(announced([looping, denying(true), looping, denying(false)])).toEqual(['new', '', '', 'resolved']);
});
