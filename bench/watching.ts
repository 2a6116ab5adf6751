import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { Node } from '../src/resources/kinds/node.js';
import { condition, conditions, object } from '../test/support/builders/object.js';
import { median } from './measure.js';
import { time } from './result.js';
import type { Result } from './result.js';
import { startSlowLink } from './slow-link.js';
import type { Stage } from './stage.js';

const OPENING = 15_000;
const kibibytes = (bytes: number) => `${Math.round(bytes / 1024).toLocaleString('en')} KiB`;

/** What `--watch` transfers while nothing happens, and how soon it tells of a node that goes and returns. */
export async function watchRows(stage: Stage, rounds: number): Promise<Result[]> {
  const node = (ready: string) => object(Node, 'flapping', conditions(condition('Ready', ready, '1h')));
  await stage.store.load([node('True')]);
  const { url, carried, stop } = await startSlowLink(Number(new URL(stage.server.url).port), 0, Infinity);
  const [program = '', ...args] = stage.doctor(['--watch', '-o', 'json'], url).command;
  const child = spawn(program, args, { env: stage.env, stdio: ['ignore', 'pipe', 'inherit'] });
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  const nextEvent = async (type: string) => {
    const { value = '{}' } = await lines.next();
    if (JSON.parse(value).type !== type) throw new Error(`--watch printed no ${type}: ${value.slice(0, 200)}`);
  };
  const bytesIn = async (milliseconds: number) => {
    carried.bytes = 0;
    await sleep(milliseconds);
    return carried.bytes;
  };
  try {
    await nextEvent('report');
    const first = carried.bytes;
    const opening = await bytesIn(OPENING);
    const quiet = await bytesIn(60_000);
    const delays = [];
    for (let change = 0; change < 2 * rounds; change++) {
      const began = performance.now();
      await stage.store.load([node(change % 2 ? 'True' : 'Unknown')]);
      await nextEvent('change');
      delays.push((performance.now() - began) / 1000);
      await sleep(1700);
    }
    const slowest = Math.max(...delays);
    return [
      {
        work: 'A quiet minute of `--watch`',
        measured: `${(quiet / first).toFixed(3)}×: ${kibibytes(quiet)}`,
        against: `first look ${kibibytes(first)}; opening ${carried.connections} connections ${kibibytes(opening)}, once`,
        target: '0.05×',
        met: quiet / first <= 0.05,
      },
      {
        work: 'A change shows in `--watch`',
        measured: `${time(median(delays))}; slowest ${time(slowest)}`,
        against: '',
        target: '3 s',
        met: slowest <= 3,
      },
    ];
  } finally {
    child.kill();
    stop();
    await stage.store.api('DELETE', '/api/v1/nodes/flapping');
  }
}
