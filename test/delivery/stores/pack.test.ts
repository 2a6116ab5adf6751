import { createHash } from 'node:crypto';
import { gunzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { packReport, ROOM, sizeOf } from '../../../src/delivery/stores/pack.js';
import { reportFrom } from '../../support/builders/sketches.js';

const noise = (seed) => createHash('sha512').update(String(seed)).digest('hex');
const sketch = Array.from({ length: 500 }, (_, n) => [
  `i${n}`,
  `critical lag ${noise(n).slice(0, 20)} > critical loop r${n}`,
]);
const plain = reportFrom(Object.fromEntries(sketch));
const large = { ...plain, findings: plain.findings.map((one) => ({ ...one, evidence: [noise(one.id)] })) };

function packed(room) {
  const entry = packReport('report.json', large, room);
  expect(entry.key).toBe('report.json.gz');
  expect(sizeOf(entry)).toBeLessThanOrEqual(room);
  return JSON.parse(gunzipSync(entry.content).toString());
}

test('a small report stays readable', () => {
  const small = reportFrom({ a: 'critical loop web' });
  expect(packReport('report.json', small, ROOM)).toEqual({ key: 'report.json', content: JSON.stringify(small) });
});

test('a large one is compressed before anything is cut', () => {
  expect(packed(ROOM)).toEqual(large);
});

test('the evidence goes first', () => {
  const report = packed(60_000);
  expect(report).toMatchObject({ truncated: true, notes: [expect.stringContaining('no evidence')] });
  expect(report.findings).toHaveLength(1000);
});

test('a deeper cut says what it holds, and refers to nothing that it lacks', () => {
  const { notes, summary, findings, incidents } = packed(8000);
  expect(notes[0]).toContain(`${incidents.length} of 500 incidents and ${findings.length} of 1000 findings`);
  expect(summary).toEqual(large.summary);
  expect(incidents[0].id).toBe('i0');
  expect(incidents.flatMap((incident) => incident.findings)).toEqual(findings.map(({ id }) => id));
});

test('with no room, there is no report', () => {
  expect(packReport('report.json', large, 10)).toBeUndefined();
});
