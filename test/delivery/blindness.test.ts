import { describe, expect, test } from 'vitest';
import { standardSchedule } from '../../src/resources/schedule.js';
import { doctor } from '../support/scheduled.js';

const LOOP = { a: 'critical loop web' };
const BLIND = undefined;
const schedule = standardSchedule('*/15 * * * *');

test('going blind is told once, with its reason, and so is seeing again', async () => {
  const { run, told, hook, lastAlerts, alerts } = await doctor();
  for (const sketch of [LOOP, BLIND, BLIND]) await run(sketch, { schedule });
  expect(lastAlerts()).toEqual(['a critical firing', 'blind critical firing']);
  expect(alerts.accepted.at(-1)[1].labels).toMatchObject({ alertname: 'CozyDoctorBlind', cluster: 'prod' });
  await run(LOOP, { schedule });
  expect(lastAlerts()).toEqual(['blind critical ended', 'a critical firing']);
  await run(LOOP, { schedule });
  expect(told()).toEqual(['new a', 'new blind', 'resolved blind']);
  expect(hook.accepted.slice(1).map(({ changes }) => changes[0].title)).toEqual([
    'cozy doctor cannot see the cluster. The connection was refused.',
    'cozy doctor sees the cluster again. It could not since 2026-08-28T14:15:00Z.',
  ]);
});

test('a first run that knows no name for the cluster still tells, and leaves no metrics under a wrong one', async () => {
  const { run, told, metrics, lastAlerts } = await doctor();
  await run(BLIND);
  expect([told(), metrics.requests]).toEqual([['new blind'], []]);
  await run({});
  expect(new Set(lastAlerts())).toEqual(new Set(['blind critical ended']));
});

test('when the state is lost with the cluster, the gap shows that sight has returned', async () => {
  const { run, told, store, alerts } = await doctor();
  const plan = { schedule, clusterName: 'prod' };
  await run({}, plan);
  await run(BLIND, { ...plan, store: { ...store, load: () => Promise.reject(new Error('refused')) } });
  await run({}, plan);
  expect(told()).toEqual(['new blind', 'resolved blind']);
  const [[fired], [ended]] = alerts.accepted;
  expect(ended.labels).toEqual(fired.labels);
  expect(Date.parse(ended.endsAt)).toBeLessThan(Date.now());
});

test('lost etcd is told although the state cannot be written, and recovery only once it can', async () => {
  const { run, told, unwritable } = await doctor();
  const lost = { e: 'critical node etcd' };
  await run({}, { schedule });
  await run(lost, { schedule, ...unwritable });
  await run(lost, { schedule, ...unwritable });
  await run({}, { schedule });
  expect(told()).toEqual(['new e', 'new e', 'resolved blind']);
});

describe('a pause between two runs', () => {
  test.each([
    ['as scheduled', '*/15 * * * *', 15, []],
    ['with a late start', '*/15 * * * *', 29, []],
    ['after a run by hand', '*/15 * * * *', 2, []],
    ['over a weekend without runs', '0 14 * * 1-5', 3 * 24 * 60, []],
    ['without a schedule', undefined, 600, []],
    ['with one run missed', '*/15 * * * *', 30, ['resolved blind']],
  ])('%s', async (_, cron, after, expected) => {
    const { run, told } = await doctor();
    await run({});
    await run({}, { after, schedule: standardSchedule(cron) });
    expect(told()).toEqual(expected);
  });
});
