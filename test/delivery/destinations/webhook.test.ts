import { describe, expect, test } from 'vitest';
import { JSON_LIMIT } from '../../../src/delivery/destinations/fit-message.js';
import { many, step } from '../../support/builders/report.js';
import { doctor } from '../../support/scheduled.js';

const LOOP = { a: 'critical loop web' };
const HOURS = 60;

test('a change has the id that was announced, and commands for the id that the report has now', async () => {
  const { run, hook } = await doctor();
  const setting = { target: { context: 'eu 1' }, namespace: 'tenant-a' };
  await run({ aaaaaa111111: 'warning timeout web' });
  await run({ bbbbbb222222: 'critical loop web' }, { setting, each: { fixCommand: 'cozy doctor fix bbbbbb' } });
  await run({});
  const routing = { id: 'aaaaaa111111', shortId: 'aaaaaa', check: 'loop', tenant: 'tenant-a', move: 'operator' };
  const showCommand = "cozy doctor show bbbbbb -n tenant-a --context 'eu 1'";
  expect(hook.accepted.slice(1)).toMatchObject([
    { changes: [{ type: 'worse', ...routing, showCommand, fixCommand: 'cozy doctor fix bbbbbb' }] },
    { changes: [{ type: 'resolved', ...routing }] },
  ]);
  expect(hook.accepted[1].text).toContain(`Details: \`${showCommand}\`\nFix: \`cozy doctor fix bbbbbb\``);
});

describe('a reminder', () => {
  test('comes every four hours of silence, with the steps', async () => {
    const { run, hook } = await doctor();
    for (let hour = 0; hour <= 9; hour++) await run(LOOP, { after: hour && HOURS });
    expect(hook.accepted.map(({ changes: [{ type, at }] }) => `${type} ${at.slice(11, 16)}`)).toEqual([
      'new 13:45',
      'reminder 17:45',
      'reminder 21:45',
    ]);
    expect(hook.accepted[2].text).toMatch(/STILL OPEN\* · critical for 8h[^]*kubectl describe thing web/);
  });

  test.each([
    ['a warning', { a: 'warning loop web' }, { a: 'warning loop web' }, {}],
    ['a fault that has become mild', LOOP, { a: 'warning loop web' }, {}],
    ['a fix that is settling', LOOP, LOOP, { each: { settling: true } }],
    ['a fault that is out of sight', LOOP, {}, { more: { notChecked: [{ check: 'loop', reason: 'forbidden' }] } }],
  ])('is not sent for %s', async (_, first, later, options) => {
    const { run, told } = await doctor();
    await run(first);
    await run(later, { after: 5 * HOURS, ...options });
    expect(told()).toEqual(['new a']);
  });

  test('is not sent when turned off, or when it could not be recorded', async () => {
    const [off, full] = [await doctor({ remindAfter: 0 }), await doctor()];
    for (const { run } of [off, full]) await run(LOOP);
    await off.run(LOOP, { after: 99 * HOURS });
    await full.run(LOOP, { after: 99 * HOURS, ...full.unwritable });
    expect([off.told(), full.told()]).toEqual([['new a'], ['new a']]);
  });

  test('takes along those that are half due, and is sent again if it was refused', async () => {
    const { run, told, hook } = await doctor();
    const two = { ...LOOP, b: 'critical loop db' };
    const three = { ...two, c: 'critical loop vm' };
    await run(LOOP);
    await run(two, { after: HOURS });
    await run(three, { after: 2 * HOURS });
    hook.answer = () => 404;
    await run(three, { after: HOURS });
    hook.answer = () => 200;
    await run(three);
    expect(told().slice(3)).toEqual(['reminder a, reminder b']);
  });

  test('is sent for lasting blindness', async () => {
    const { run, told } = await doctor();
    await run();
    await run(undefined, { after: 4 * HOURS });
    expect(told()).toEqual(['new blind', 'reminder blind']);
  });
});

test('a flood stays within the limit, has the steps of the worst, and loses no change', async () => {
  const { run, hook } = await doctor();
  const flood = Object.fromEntries(many(600, (n) => [`i${n}`, `${n === 599 ? 'critical' : 'warning'} loop r${n}`]));
  const each = { remediation: [step('safe', `kubectl get pod ${'é'.repeat(500)}`)] };
  for (let runs = 0; runs < 3; runs++) await run(flood, { each });
  expect(Math.max(...hook.requests.map(({ body }) => Buffer.byteLength(body)))).toBeLessThanOrEqual(JSON_LIMIT);
  const [first] = hook.accepted;
  expect(first.changes[0]).toMatchObject({ id: 'i599', ...each });
  expect(first.changes.at(-1)).toMatchObject({ truncated: true, remediation: [] });
  expect(first.waiting).toBe(600 - first.changes.length);
  expect(hook.accepted.flatMap(({ changes }) => changes.map(({ id }) => id)).sort()).toEqual(Object.keys(flood).sort());
});
