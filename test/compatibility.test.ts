import { copyFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { Journal } from '../src/fix/journal.js';
import { cozy, ROOT, scratch } from './support/cli.js';

// These files were stored by a release. Never regenerate them: every later release must open them.
const fixture = (name) => join(ROOT, 'test/fixtures', name);

it('opens a report of version 1, whole', async () => {
  const report = fixture('report-v1.json');
  const { status, stdout } = await cozy(['doctor', 'diff', report, report, '-o', 'json']);
  expect(status).toBe(0);
  expect(JSON.parse(stdout).lasting).toMatchObject(JSON.parse(readFileSync(report, 'utf8')).findings);
});

it('goes on from a state of version 1', async () => {
  const folder = scratch();
  copyFileSync(fixture('state-v1.json'), join(folder, 'state.json'));
  const source = ['--from', join(ROOT, 'examples/cluster.yaml'), '--assume-complete', '--now', '2026-08-28T14:00:00Z'];
  const { stderr } = await cozy(['doctor', 'report', '--dir', folder, '--cluster-name', 'example', ...source]);
  expect(stderr).toContain('4 incidents open; no change.');
});

it('opens a journal of version 1, whole', async () => {
  const [{ cluster, server }, change] = readFileSync(fixture('journal-v1.jsonl'), 'utf8')
    .split('\n', 2)
    .map((line) => JSON.parse(line));
  const { entries } = await Journal.open(fixture('journal-v1.jsonl'), { cluster, server }, true);
  expect(entries).toEqual([{ ...change, outcome: 'made' }]);
});
