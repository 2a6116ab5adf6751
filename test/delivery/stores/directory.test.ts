import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { DirectoryStore } from '../../../src/delivery/stores/directory.js';
import { Conflict } from '../../../src/delivery/stores/store.js';
import { reportFrom } from '../../support/builders/sketches.js';
import { scratch, scratchFile } from '../../support/cli.js';

test('retention removes the oldest reports, and neither the one just written nor any other file', async () => {
  const folder = scratch();
  writeFileSync(join(folder, 'report-mine.json'), '');
  const store = new DirectoryStore(folder, 2);
  for (const minute of [15, 30, 45, 0]) await store.save('{}', reportFrom({}, minute));
  expect(readdirSync(folder).sort()).toEqual([
    'report-20260828T140000Z.json',
    'report-20260828T144500Z.json',
    'report-mine.json',
    'state.json',
  ]);
});

test("a save does not replace another run's", async () => {
  const folder = join(scratch(), 'not/yet');
  const [ours, theirs] = [new DirectoryStore(folder, 1), new DirectoryStore(folder, 1)];
  expect(await ours.load()).toBeUndefined();
  await theirs.save('theirs');
  await expect(ours.save('ours')).rejects.toThrow(Conflict);
  expect(await ours.load()).toBe('theirs');
});

test('a state that cannot be read is not taken for a missing one', async () => {
  await expect(new DirectoryStore(scratchFile('a-file', ''), 1).load()).rejects.toThrow('not a directory');
});
