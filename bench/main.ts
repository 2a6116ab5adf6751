import { availableParallelism, cpus, loadavg } from 'node:os';
import { parseArgs } from 'node:util';
import { getOrAdd } from '../src/support/collections.js';
import { TENANTS } from './result.js';
import type { Setting } from './result.js';
import { ROWS } from './rows.js';
import { Stage } from './stage.js';

const { values, positionals } = parseArgs({
  options: { rounds: { type: 'string', default: '3' } },
  allowPositionals: true,
});
const rounds = Number(values.rounds);
if (!positionals.every((name) => Object.hasOwn(ROWS, name)) || !Number.isInteger(rounds) || rounds < 1) {
  console.error(`usage: npm run bench -- [--rounds N] [ROW...]\nrows: ${Object.keys(ROWS).join(' ')}`);
  process.exit(2);
}
// Leaving through exit() stops the servers.
for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => process.exit(130));

const stages = new Map<string, Promise<Stage>>();
const setting: Setting = { rounds, stage: (size) => getOrAdd(stages, size, () => Stage.open(TENANTS[size], rounds)) };
const printRow = (...cells: string[]) => console.log(`| ${cells.join(' | ')} |`);

const machine = `${availableParallelism()} cores of ${cpus()[0]?.model.trim()}, load ${loadavg()[0]?.toFixed(1)} at the start`;
console.log(`Node ${process.versions.node} on ${machine}; medians of at least ${rounds}.\n`);
printRow('Work', 'Measured', 'Against', 'At most', 'Met');
printRow('---', '---', '---', '---', '---');
for (const [name, measure] of Object.entries(ROWS)) {
  if (positionals.length > 0 && !positionals.includes(name)) continue;
  for (const { work, measured, against, target, met } of [await measure(setting)].flat())
    printRow(work, measured, against, target, met ? 'yes' : 'no');
}
for (const stage of stages.values()) (await stage).stop();
