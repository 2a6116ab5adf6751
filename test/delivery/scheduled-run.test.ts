import { describe, expect, test } from 'vitest';
import { Conflict } from '../../src/delivery/stores/store.js';
import { reportFrom } from '../support/builders/sketches.js';
import { doctor } from '../support/scheduled.js';

const LOOP = { a: 'critical loop web' };
const refuse = () => 404;
const accept = () => 200;

describe('a destination that fails', () => {
  test('stops no other, and gets its message on the next run', async () => {
    const { hook, run, told, lastAlerts, store } = await doctor();
    hook.answer = refuse;
    expect((await run(LOOP)).failed).toEqual(['Webhook']);
    expect([lastAlerts(), store.report.incidents.length]).toEqual([['a critical firing'], 1]);
    hook.answer = accept;
    await run(LOOP);
    await run(LOOP);
    expect(told()).toEqual(['new a']);
  });

  test('makes no other repeat itself', async () => {
    const { alerts, run, told, lastAlerts } = await doctor();
    await run(LOOP);
    alerts.answer = refuse;
    await run({});
    alerts.answer = accept;
    await run({});
    await run({});
    expect([told(), lastAlerts(), alerts.accepted.length]).toEqual([['new a', 'resolved a'], ['a critical ended'], 2]);
  });

  test.each([
    ['came and went', [], [LOOP, {}], {}, 'passed a'],
    ['came and grew worse', [], [{ a: 'warning loop web' }], LOOP, 'new a'],
    ['went and came back', [LOOP], [{}], LOOP, 'new a'],
    ['grew worse and went', [{ a: 'warning loop web' }], [LOOP], {}, 'resolved a'],
  ])('hears once of a fault that %s meanwhile', async (_, before, during, after, expected) => {
    const { hook, run, told } = await doctor();
    for (const sketch of before) await run(sketch);
    hook.answer = refuse;
    for (const sketch of during) await run(sketch);
    hook.answer = accept;
    await run(after);
    expect(told().slice(before.length)).toEqual([expected]);
  });
});

test('a webhook that is added later, or left out of one run, misses nothing', async () => {
  const { run, told } = await doctor();
  await run(LOOP, { destinations: [] });
  await run(LOOP);
  await run({}, { destinations: [] });
  await run({});
  expect(told()).toEqual(['new a', 'resolved a']);
});

test('a change of severity ends the alert with the old label', async () => {
  const { run, lastAlerts } = await doctor();
  await run({ a: 'warning loop web' });
  await run(LOOP);
  expect(lastAlerts()).toEqual(['a warning ended', 'a critical firing']);
});

test('a run that cannot read the cluster renews alerts, sends what waits, and is no success', async () => {
  const { hook, alerts, metrics, run, told, lastAlerts } = await doctor();
  hook.answer = refuse;
  await run(LOOP);
  hook.answer = accept;
  await run();
  expect([lastAlerts()[0], alerts.accepted.length]).toEqual(['a critical firing', 2]);
  await run(LOOP);
  expect(told()).toEqual(['new a, new blind', 'resolved blind']);
  const pushes = metrics.requests.map(({ method, body }) => [method, body.includes('last_success_timestamp')]);
  expect(pushes).toEqual([
    ['POST', false],
    ['POST', false],
    ['PUT', true],
  ]);
});

describe('the state', () => {
  test.each([
    [undefined, 'There is no state in the store'],
    ['{"version":1,"incid', 'is damaged (it is not JSON)'],
    ['null', 'is damaged (it is not an object)'],
    ['{"version":1,"incidents":[{}],"observations":{}}', 'is damaged (it has no valid incidents.0.id'],
    ['{"version":2}', 'has version 2'],
  ])('%s starts afresh and says so', async (text, why) => {
    const { hook, store, run } = await doctor();
    store.text = text;
    const { failed, log } = await run(LOOP);
    expect(failed).toEqual([]);
    for (const said of [log, hook.accepted[0].notice, store.report.notes[0]]) expect(said).toContain(why);
    expect((await run(LOOP)).log).not.toContain('afresh');
  });

  test('that cannot be read is not written over, and the others are still told', async () => {
    const { store, run, told } = await doctor();
    await run(LOOP);
    const { text } = store;
    const unreadable = { ...store, load: () => Promise.reject(new Error('forbidden')) };
    const { failed, log } = await run({ b: 'critical loop db' }, { store: unreadable });
    expect([failed, store.text, told()]).toEqual([['the store'], text, ['new a', 'new b']]);
    expect(log).toContain('could not be read');
  });

  test('that cannot be written costs a repeat, and loses nothing', async () => {
    const { unwritable, run, told } = await doctor();
    expect((await run(LOOP, unwritable)).failed).toEqual(['the store']);
    await run(LOOP);
    expect(told()).toEqual(['new a', 'new a']);
  });

  test('that cannot be written holds back an ending, since a return would be no news', async () => {
    const { unwritable, run, told, lastAlerts } = await doctor();
    await run(LOOP);
    expect((await run({ b: 'warning loop db' }, unwritable)).log).toContain('Holding back 1 ending');
    expect(lastAlerts()).toEqual(['b warning firing', 'a critical firing']);
    await run(LOOP);
    expect(told()).toEqual(['new a', 'new b']);
    await run({}, unwritable);
    await run({});
    expect([told().slice(2), lastAlerts()]).toEqual([['resolved a'], ['a critical ended']]);
  });

  test('that cannot be written still lets out an ending that was saved before', async () => {
    const { hook, unwritable, run, told } = await doctor();
    await run(LOOP);
    hook.answer = refuse;
    await run({});
    hook.answer = accept;
    await run({}, unwritable);
    await run(LOOP);
    expect(told()).toEqual(['new a', 'resolved a', 'new a']);
  });

  /** A store in which another run finishes just before the nth save. */
  const racing = (store, nth, otherRun) => {
    let saves = 0;
    const save = async (...what) => {
      if (++saves !== nth) return store.save(...what);
      await otherRun();
      throw new Conflict();
    };
    return { ...store, save };
  };

  test('that another run wrote first is the one to compare with', async () => {
    const { store, run, told } = await doctor();
    const { failed } = await run(LOOP, { store: racing(store, 1, () => run(LOOP)) });
    expect([failed, told()]).toEqual([[], ['new a']]);
  });

  test("that another run wrote during delivery keeps that run's news", async () => {
    const { store, run, told } = await doctor();
    const both = { ...LOOP, b: 'critical loop db' };
    await run(LOOP, { store: racing(store, 2, () => run(both, { destinations: [] })) });
    await run(both);
    expect(told()).toEqual(['new a', 'new b']);
  });

  test('that never stops changing fails the run', async () => {
    const { store, run } = await doctor();
    const busy = { ...store, save: () => Promise.reject(new Conflict()) };
    expect((await run(LOOP, { store: busy })).log).toContain('the store: failed: another run keeps changing it.');
  });

  test('keeps the observations of a check that had no full look', async () => {
    const { store, run } = await doctor();
    const seen = { value: 7, since: '2026-08-28T14:00:00Z', at: '2026-08-28T14:00:00Z' };
    await run({}, { observations: { 'loop:web': seen, 'lag:vm': seen } });
    await run({}, { more: { namespace: 'tenant-b' } });
    await run({}, { more: { notChecked: [{ check: 'loop', reason: 'forbidden' }] } });
    let handed;
    await run({}, { diagnose: (previous) => ({ report: reportFrom({}), observations: (handed = previous) }) });
    expect(handed).toEqual({ 'loop:web': seen });
    await run({}, { diagnose: () => ({ report: reportFrom({}, 8 * 24 * 60, { checks: [] }), observations: {} }) });
    expect(JSON.parse(store.text).observations).toEqual({});
  });
});

test("another cluster's report resolves nothing", async () => {
  const { run, told } = await doctor();
  const named = (name) => ({ namesCluster: true, more: { cluster: { name } } });
  await run({ ...LOOP, b: 'warning loop db' }, named('prod'));
  expect((await run(LOOP, named('staging'))).log).toContain('kept for prod and this is staging');
  expect(told()).toEqual(['new a, new b']);
});
