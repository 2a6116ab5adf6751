import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { complaints, decidingLines } from '../../../src/facts/logs/deciding-lines.js';
import { entriesOf } from '../../../src/facts/logs/entries.js';
import { Mentions } from '../../../src/facts/logs/mentions.js';
import { printable } from '../../../src/support/words.js';
import { CRASHES, HEALTHY } from './samples.js';

const stamped = (log: string) => log.replace(/^/gm, '2026-08-28T13:59:00.123456789Z ');

it.each(Object.entries(HEALTHY))('finds no trouble in %s', (_, log) => {
  expect(decidingLines(entriesOf(log))).toMatchObject({ showsTrouble: false });
});

it.each(Object.entries(CRASHES))('quotes what decides in %s', (_, [log, ...lines]) => {
  for (const form of [log, stamped(log), log.replaceAll('\n', '\r\n')])
    expect(decidingLines(entriesOf(form), { gaveUp: true })).toEqual({ lines, showsTrouble: true });
});

it('takes the last words for the reason only where the program gave up', () => {
  const entries = entriesOf('starting\nnats.conf:14:5: Expected map entries for accounts\n');
  expect(decidingLines(entries, { gaveUp: true }).showsTrouble).toBe(true);
  expect(decidingLines(entries).showsTrouble).toBe(false);
});

it('leaves out an error that the program outlived', () => {
  const log = `ERROR cache is cold\n${'INFO served a request\n'.repeat(200)}`;
  expect(decidingLines(entriesOf(log))).toEqual({ lines: ['INFO served a request (200 times)'], showsTrouble: false });
});

it('gives a few short printable lines for any text', () => {
  const part = fc.oneof(
    fc.string({ unit: 'binary' }),
    fc.constantFrom('\n', '\t', '\u001b[31m', 'ERROR ', 'panic: ', 'Caused by: ', '{"msg":', 'x'.repeat(900)),
  );
  fc.assert(
    fc.property(fc.array(part, { maxLength: 40 }), (parts) => {
      const { lines } = decidingLines(entriesOf(parts.join('')), { gaveUp: true });
      expect(lines.length).toBeLessThanOrEqual(4);
      expect(lines.filter((line) => line.length > 520 || printable(line) !== line)).toEqual([]);
    }),
    { seed: 13, numRuns: 300 },
  );
});

describe("a controller's log", () => {
  const about = (log: string, name: string, uid?: string) =>
    complaints(new Mentions(entriesOf(log)).of({ apiVersion: 'v1', kind: 'X', namespace: 'tenant-a', name }, uid))
      .lines;

  it.each([
    ['a longer name', 'E0828 13:00:00.1 1 a.go:1] sync of tenant-a/web-2 failed', 'web'],
    ["another namespace's path", 'E0828 13:00:00.1 1 a.go:1] sync of tenant-b/web-1 failed', 'web-1'],
    ['a nested tenant', 'E0828 13:00:00.1 1 a.go:1] sync of tenant-a-b/web-1 failed', 'web-1'],
    ["another namespace's field", '{"level":"error","msg":"failed","namespace":"tenant-b","name":"web-1"}', 'web-1'],
    ['a common word', 'level=error msg="the backup store is away"', 'backup'],
  ])('does not take %s for the object', (_, log, name) => expect(about(log, name)).toEqual([]));

  it('gives the latest complaints, with repeats folded', () => {
    const line = (level: string, fields: object) =>
      JSON.stringify({ level, ts: 1, controller: 'cluster', namespace: 'tenant-a', name: 'db', ...fields });
    const log = [
      line('info', { msg: 'Reconciling' }),
      line('error', { msg: 'Reconciler error', error: 'the object has been modified; please apply your changes' }),
      ...[1, 2, 3].map((n) => line('error', { msg: 'Reconciler error', error: `dial tcp 10.0.0.${n}:8000: refused` })),
      line('error', { msg: 'Reconciler error', error: 'about another', name: 'other' }),
      line('info', { msg: 'Reconciling' }),
    ];
    expect(about(log.join('\n'), 'db')).toEqual(['Reconciler error: dial tcp 10.0.0.3:8000: refused (3 times)']);
  });

  it("knows a claim by its volume's name", () => {
    const log = 'level=error msg="method failed" error="no space for pvc-0a-1b"';
    expect(about(log, 'data', '0a-1b')).toEqual(['method failed: no space for pvc-0a-1b']);
  });
});
