import { readdirSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { DirectoryStore } from '../../../src/delivery/stores/directory.js';
import { renderJson } from '../../../src/output/json.js';
import { reportFrom } from '../../support/builders/sketches.js';
import { scratch } from '../../support/cli.js';

const REPORT_SIZE = renderJson(reportFrom({})).length;
const DISK_SIZE = 3.5 * REPORT_SIZE;

vi.mock('node:fs/promises', async (original) => {
  const real = await original();
  const writeFile = (path, text, options) => {
    const used = readdirSync(dirname(path)).reduce((sum, file) => sum + statSync(join(dirname(path), file)).size, 0);
    return used + text.length > DISK_SIZE
      ? Promise.reject(Object.assign(new Error('no space'), { code: 'ENOSPC' }))
      : real.writeFile(path, text, options);
  };
  return { ...real, writeFile };
});

test.each([3, 200])('on a disk that holds three reports, keeping %i goes on with the newest', async (keep) => {
  const folder = scratch();
  writeFileSync(join(folder, '.report-20260101T000000Z.json.77'), 'x'.repeat(REPORT_SIZE));
  const store = new DirectoryStore(folder, keep);
  for (const minute of [0, 10, 20, 30, 40]) await store.save('{}', reportFrom({}, minute));
  const reports = [20, 30, 40].map((minute) => `report-20260828T14${minute}00Z.json`);
  expect(readdirSync(folder).sort()).toEqual([...reports, 'state.json']);
});

test("a disk that is full of others' files fails the save, and keeps them and the latest report", async () => {
  const folder = scratch();
  const store = new DirectoryStore(folder, 200);
  await store.save('{}', reportFrom({}));
  writeFileSync(join(folder, 'theirs'), 'x'.repeat(DISK_SIZE));
  await expect(store.save('{}', reportFrom({}, 15))).rejects.toThrow('no space');
  expect(readdirSync(folder).sort()).toEqual(['report-20260828T140000Z.json', 'state.json', 'theirs']);
});
