import fc from 'fast-check';
import { expect, test } from 'vitest';
import { SLACK_LIMIT, slackText } from '../../../src/delivery/destinations/slack.js';
import { effectOf } from '../../../src/remedies/operation.js';

const times = { firstSeen: '2026-08-28T14:00:00Z', at: '2026-08-28T14:30:00Z' };
const change = (more = {}) => ({ type: 'new', id: 'a1', severity: 'critical', title: 'Web loops.', ...times, ...more });
const textOf = (changes, more = {}) =>
  slackText({ schemaVersion: 1, cluster: 'prod', openIncidents: 1, changes, ...more });
const step = (command) => ({ description: 'Do it.', command, risk: 'disruptive' });

test('a message names the cluster, each change and its fix', () => {
  const changes = [
    change({
      id: '93a1d06dd6ca',
      since: '2026-08-28T12:30:00Z',
      move: 'operator',
      findingCount: 3,
      tenants: ['tenant-a'],
      showCommand: 'cozy doctor show 93a1d0',
      fixCommand: 'cozy doctor fix 93a1d0',
      remediation: [step('kubectl get pod <name>')],
    }),
    change({ type: 'resolved', id: 'b2', severity: 'warning', title: 'Db is suspended.' }),
  ];
  expect(textOf(changes).split('\n')).toEqual([
    '*cozy doctor* on `prod`: 1 new, 1 resolved',
    '',
    ":red_circle: *NEW* · critical for 2h · the operator's move · 3 findings · `tenant-a` · `93a1d0`",
    '`Web loops.`',
    'Details: `cozy doctor show 93a1d0`',
    'Fix: `cozy doctor fix 93a1d0`',
    '```',
    '# 1. (disruptive) Do it.',
    '# kubectl get pod &lt;name&gt;',
    '```',
    '',
    ':white_check_mark: *RESOLVED* · was warning for 30m · `b2`',
    '`Db is suspended.`',
    '',
    '1 incident open.',
  ]);
});

test('a pasted block runs nothing that needs a decision, nor what builds on it', () => {
  const safely = (type, command, more?) => ({
    ...step(command),
    risk: 'safe',
    effect: effectOf({ type }),
    operation: { type },
    ...more,
  });
  for (const held of [
    { risk: 'destructive' },
    { risk: 'disruptive' },
    { onlyIf: 'so' },
    { effect: 'manual' },
    { effect: undefined, operation: undefined },
  ]) {
    const remediation = [
      safely('patch', 'first'),
      safely('patch', 'held', held),
      safely('patch', 'next'),
      safely('read', 'look'),
    ];
    const [, block] = textOf([change({ remediation })]).split('```');
    expect(block.split('\n').filter((line) => /^\w/.test(line))).toEqual(['first', 'look']);
  }
});

test("a tenant's words cannot mention, link or leave their code span", () => {
  const text = textOf([change({ title: '` <!channel> <http://x|y> & *z*\n```' })]);
  expect(text).toContain("\n`' &lt;!channel&gt; &lt;http://x|y&gt; &amp; *z* '''`\n");
});

test.each([['x'.repeat(5000)], ["kubectl get pod '```'"]])(
  'a command that cannot be shown whole ends the steps',
  (command) => {
    const text = textOf([change({ remediation: [step('kubectl one'), step(command), step('kubectl three')] })]);
    expect(text).toContain('kubectl one\n# cozy doctor show gives 2 more steps.\n```');
  },
);

test('any message is within the limit, and names or counts every change', () => {
  const words = fc
    .tuple(fc.constantFrom('&', '`', 'a', '😀'), fc.integer({ min: 1, max: 600 }))
    .map(([one, n]) => one.repeat(n));
  const type = fc.constantFrom('new', 'worse', 'resolved', 'passed');
  const one = fc.record({
    type,
    title: words,
    fixCommand: words,
    tenants: fc.array(words),
    remediation: fc.array(words.map(step)),
  });
  fc.assert(
    fc.property(fc.array(one.map(change), { minLength: 1, maxLength: 60, size: 'max' }), words, (changes, name) => {
      const text = textOf(changes, { cluster: name, notice: name, doctorCommand: name });
      const unnamed = Number(/… and (\d+) more:/.exec(text)?.[1] ?? 0);
      expect(text.length).toBeLessThanOrEqual(SLACK_LIMIT);
      expect(text.split('`a1`').length - 1 + unnamed).toBe(changes.length);
    }),
    { seed: 1 },
  );
});
