import { writeFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { formatTime } from '../../src/support/time.js';
import { NOW } from '../support/builders/object.js';
import { failing, release } from '../support/builders/releases.js';
import { cozy, dumpFile, startCozy } from '../support/cli.js';

const broken = (name) => release(`tenant-a/${name}`, failing('boom', 4));
const reading = (file) => ['--from', file, '--assume-complete', '--now', formatTime(NOW)];
const incidentsIn = async (file) =>
  JSON.parse((await cozy(['doctor', ...reading(file), '-o', 'json'])).stdout).incidents;

it('shows the one incident whose id begins so', async () => {
  const file = dumpFile([broken('one'), broken('two')]);
  const [, second] = await incidentsIn(file);
  const { status, stdout } = await cozy(['doctor', 'show', second.id.slice(0, 6), ...reading(file)]);
  expect([status, stdout.includes('tenant-a/two'), stdout.includes('tenant-a/one')]).toEqual([1, true, false]);
});

it('says when an id is not open, fits several, or is no id', async () => {
  const file = dumpFile(Array.from({ length: 17 }, (_, at) => broken(`r${at}`)));
  const firsts = (await incidentsIn(file)).map(({ id }) => id[0]);
  const shared = firsts.find((first, at) => firsts.indexOf(first) < at);
  const show = (id) => cozy(['doctor', 'show', id, ...reading(file)]);
  expect(await show('000000000000')).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('No open incident has'),
  });
  expect(await show(shared)).toMatchObject({ status: 2, stderr: expect.stringContaining('Give more of it') });
  expect(await show('web')).toMatchObject({ status: 2, stderr: expect.stringContaining('is not an incident id') });
});

it("ends a wait once its own incident is gone, whatever another's does", async () => {
  const file = dumpFile([broken('one'), broken('two')]);
  const [{ id }] = await incidentsIn(file);
  const { child, finished } = startCozy([
    'doctor',
    '--incident',
    id,
    '--wait',
    '50s',
    '--interval',
    '200ms',
    ...reading(file),
  ]);
  child.stderr.once('data', () => writeFileSync(file, JSON.stringify(broken('two'))));
  expect(await finished).toMatchObject({ status: 0, stderr: expect.stringContaining('1 warning') });
});
