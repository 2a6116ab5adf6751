import { appendFileSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { Journal } from '../../src/fix/journal.js';
import { scratch, scratchFile } from '../support/cli.js';

const PLACE = { cluster: 'prod', server: 'https://127.0.0.1:6443' };
const CHANGE = {
  incident: '93a1d06dd6ca',
  step: 'Label pod a/web.',
  risk: 'safe',
  target: { apiVersion: 'v1', kind: 'Pod', namespace: 'a', name: 'web' },
  fields: [{ path: ['metadata', 'labels', 'a'], to: 'b' }],
};

async function record(path, outcome?) {
  const journal = await Journal.open(path, PLACE);
  const settle = await journal.begin(CHANGE);
  if (outcome) await settle(outcome);
  await journal.close();
}

it('makes no file until there is a change', async () => {
  const path = join(scratch(), 'journal');
  await (await Journal.open(path, PLACE)).close();
  expect(existsSync(path)).toBe(false);
});

it('goes on after a line that a kill cut short, and leaves an unanswered change open', async () => {
  const path = join(scratch(), 'journal');
  await record(path);
  appendFileSync(path, '{"change":1,"outc');
  await record(path, 'made');
  const { entries } = await Journal.open(path, PLACE);
  expect(entries.map(({ change, outcome }) => [change, outcome])).toEqual([
    [1, undefined],
    [2, 'made'],
  ]);
});

it('reads a copy with a byte order mark and Windows line ends', async () => {
  const path = join(scratch(), 'journal');
  await record(path, 'made');
  const copy = scratchFile('copy', `\ufeff${readFileSync(path, 'utf8').replaceAll('\n', '\r\n')}`);
  expect((await Journal.open(copy, PLACE)).entries).toMatchObject([{ ...CHANGE, outcome: 'made' }]);
});

it('refuses the journal of another cluster, and adds to no file that is not one', async () => {
  const path = join(scratch(), 'journal');
  await record(path);
  await expect(Journal.open(path, { cluster: 'prod', server: 'https://127.0.0.2' })).rejects.toThrow('belongs to prod');
  await expect(Journal.open(scratchFile('notes', 'my notes\n'), PLACE)).rejects.toThrow('is not a journal');
  await expect(Journal.open(join(scratch(), 'none'), PLACE, true)).rejects.toThrow('no such file');
});
