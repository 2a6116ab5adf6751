import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { track } from '../../src/delivery/track.js';
import { MINUTE } from '../../src/support/time.js';
import { findingFrom, reportFrom } from '../support/builders/sketches.js';

/** Runs 15 minutes apart, each a sketch or a sketch with more of the report. Gives what each run announces. */
function follow(runs, options?) {
  let open = [];
  const told = runs.map((run, index) => {
    const [sketch, more] = [run].flat();
    const { incidents, changes } = track(open, reportFrom(sketch, index * 15, more), options);
    open = JSON.parse(JSON.stringify(incidents));
    return changes.map(({ type, id }) => `${type} ${id}`).join(', ');
  });
  return { told, open };
}

const times = (n, value) => Array(n).fill(value);
const LOOP = { a: 'critical loop web' };
const MILD = { a: 'warning loop web' };
const CAUSED = { n: 'critical node one > critical loop web' };
const blind = (check) => ({ notChecked: [{ check, reason: 'forbidden' }] });

test.each([
  ['fault, no change, fix', [LOOP, LOOP, {}, {}], ['new a', '', 'resolved a', '']],
  ['a fault that returns', [LOOP, {}, LOOP], ['new a', 'resolved a', 'new a']],
  [
    'members come and go',
    [LOOP, { a: 'critical loop web, critical loop db' }, { a: 'critical loop db' }],
    ['new a', '', ''],
  ],
  [
    'a timeout becomes a loop of another group',
    [{ t: 'critical timeout web' }, LOOP, { t: 'critical timeout web' }, {}],
    ['new t', '', '', 'resolved t'],
  ],
  ['it becomes worse under another name', [{ t: 'warning timeout web' }, LOOP], ['new t', 'worse t']],
  ['a second fault on one resource', [LOOP, { ...LOOP, b: 'warning lag web' }], ['new a', 'new b']],
  [
    'a fix beside an older fault on one resource',
    [{ ...LOOP, b: 'warning lag web' }, { b: 'warning lag web' }],
    ['new a, new b', 'resolved a'],
  ],
  ['one is fixed as another begins', [LOOP, { b: 'critical loop db' }], ['new a', 'resolved a, new b']],
  ['severity rises', [MILD, LOOP, LOOP], ['new a', 'worse a', '']],
  ['severity wavers', [LOOP, MILD, LOOP, MILD, MILD, MILD, LOOP], ['new a', ...times(6, '')]],
  ['severity falls for good, then rises', [LOOP, ...times(5, MILD), LOOP], ['new a', ...times(5, ''), 'worse a']],
  ['only a notice is left', [LOOP, { a: 'info loop web' }], ['new a', 'resolved a']],
  ['a cause is found', [LOOP, CAUSED, CAUSED, {}], ['new a', 'new n', '', 'resolved a, resolved n']],
  ['a later cause goes, and the fault stays', [LOOP, CAUSED, LOOP, {}], ['new a', 'new n', 'resolved n', 'resolved a']],
  ['the cause goes before its symptom', [CAUSED, LOOP, {}], ['new n', '', 'resolved n']],
  ['the cause comes in and out of view', [CAUSED, LOOP, CAUSED, LOOP], ['new n', '', '', '']],
  ['the cause returns much later', [CAUSED, ...times(5, LOOP), CAUSED], ['new n', ...times(5, ''), 'worse n']],
  [
    'a symptom loses its link between attempts',
    [CAUSED, { n: 'critical node one', ...LOOP }, CAUSED],
    ['new n', '', ''],
  ],
  [
    'a symptom stays apart',
    [CAUSED, ...times(6, { n: 'critical node one', ...LOOP })],
    ['new n', ...times(4, ''), 'new a', ''],
  ],
  ['the symptoms pass to a new cause', [CAUSED, { l: 'critical lag vm > critical loop web' }], ['new n', 'new l']],
  [
    'one of two known causes is fixed',
    [{ ...CAUSED, l: 'warning lag vm' }, { l: 'critical lag vm > critical loop web' }],
    ['new n, new l', 'resolved n, worse l'],
  ],
  [
    'its check cannot run',
    [LOOP, [{}, blind('loop')], LOOP, [{}, blind('loop')], {}],
    ['new a', '', '', '', 'resolved a'],
  ],
  ['another check cannot run', [LOOP, [{}, blind('lag')]], ['new a', 'resolved a']],
  ["its cause's check cannot run", [CAUSED, [LOOP, blind('node')], [{}, blind('node')], CAUSED], ['new n', '', '', '']],
  [
    'its worst part is out of sight',
    [CAUSED, ...times(6, [{ n: 'warning node one' }, blind('loop')]), CAUSED],
    ['new n', ...times(7, '')],
  ],
  ['a narrower --check', [LOOP, [{}, { checks: ['lag'] }], LOOP], ['new a', '', '']],
  ['-n for another namespace', [LOOP, [{}, { namespace: 'tenant-b' }], LOOP], ['new a', '', '']],
  ['-n for its namespace', [LOOP, [{}, { namespace: 'tenant-a' }]], ['new a', 'resolved a']],
  [
    'a platform cause under the same -n',
    [
      [{ n: 'critical node cozy-system/one' }, { namespace: 'tenant-a' }],
      [{}, { namespace: 'tenant-a' }],
    ],
    ['new n', 'resolved n'],
  ],
])('%s', (_, runs, told) => {
  expect(follow(runs).told).toEqual(told);
});

describe('an incident that is not resolved', () => {
  test('keeps the time at which it was first seen', () => {
    const { open } = follow([{ t: 'critical timeout web' }, LOOP, LOOP]);
    expect(open).toMatchObject([{ id: 't', firstSeen: '2026-08-28T14:00:00Z', lastSeen: '2026-08-28T14:30:00Z' }]);
  });

  test('names the cause that it has moved under', () => {
    expect(follow([LOOP, CAUSED]).open).toMatchObject([{ id: 'a', partOf: 'n' }, { id: 'n' }]);
  });

  test('is dropped without a word once ignored, and is new when the rule ends', () => {
    const ignored = [{}, { ignored: [findingFrom(LOOP.a)] }];
    expect(follow([LOOP, ignored])).toEqual({ told: ['new a', ''], open: [] });
    expect(follow([LOOP, ignored, LOOP]).told.at(-1)).toBe('new a');
  });

  test('is dropped without a word a day after its check was skipped, but never while its check fails', () => {
    const skipped = follow([LOOP, ...times(96, [{}, { checks: ['lag'] }])]);
    expect([skipped.told.join(''), skipped.open]).toEqual(['new a', []]);
    expect(follow([LOOP, ...times(200, [{}, blind('loop')])]).open).toHaveLength(1);
  });
});

test('notices are followed only on request', () => {
  const runs = [{ a: 'info loop web' }, {}];
  expect(follow(runs).told).toEqual(['', '']);
  expect(follow(runs, { withInfo: true }).told).toEqual(['new a', 'resolved a']);
});

test('resolveAfter bridges a short absence', () => {
  const { told } = follow([LOOP, {}, LOOP, {}, {}], { resolveAfter: 20 * MINUTE });
  expect(told).toEqual(['new a', '', '', '', 'resolved a']);
});

test('in any history, every finding is in an announced incident, a repeat is silent, and all end once', () => {
  const slots = ['node one', 'lag vm', 'loop web', 'timeout web', 'loop db'];
  const placement = fc.option(
    fc.record({ incident: fc.constantFrom('a', 'b', 'c'), severity: fc.constantFrom('critical', 'warning') }),
    { freq: 2 },
  );
  const sketch = fc.tuple(...slots.map(() => placement)).map((placements) => {
    const result = {};
    placements.forEach((place, index) => {
      if (!place) return;
      const before = result[place.incident];
      result[place.incident] =
        `${before ? `${before}${before.includes('>') ? ', ' : ' > '}` : ''}${place.severity} ${slots[index]}`;
    });
    return result;
  });
  fc.assert(
    fc.property(fc.array(sketch, { maxLength: 12 }), (history) => {
      const announced = new Set();
      let open = [];
      [...history, {}].forEach((one, index) => {
        const report = reportFrom(one, index * 25);
        const { incidents, changes } = track(open, report);
        for (const { type, id } of changes) {
          expect(announced.has(id)).toBe(type !== 'new');
          announced[type === 'resolved' ? 'delete' : 'add'](id);
        }
        expect(incidents.map(({ id }) => id).sort()).toEqual([...announced].sort());
        const followed = incidents.flatMap(({ members }) => members.map(({ id }) => id));
        expect(followed).toEqual(expect.arrayContaining(report.findings.map(({ id }) => id)));
        expect(track(incidents, report).changes).toEqual([]);
        open = incidents;
      });
      expect(open).toEqual([]);
    }),
    { seed: 1, numRuns: 500 },
  );
});
