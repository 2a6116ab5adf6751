import { spawn } from 'node:child_process';
import { readFileSync } from 'node:fs';

export interface Job {
  readonly command: readonly string[];
  /** Any other exit status stops the benchmark: a run that fails early would look fast. */
  readonly status?: number;
}

export interface Cost {
  readonly seconds: number;
  /** Peak resident memory. NaN where there is no /proc. */
  readonly mebibytes: number;
}

export const median = (values: number[]) => values.toSorted((a, b) => a - b)[values.length >> 1] ?? NaN;

function peakMemoryOf(pid: number | undefined): number | undefined {
  try {
    return Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1]) / 1024 || undefined;
  } catch {
    return undefined;
  }
}

export function runOnce({ command: [program = '', ...args], status = 0 }: Job, env: NodeJS.ProcessEnv): Promise<Cost> {
  return new Promise((resolve, reject) => {
    const started = performance.now();
    const child = spawn(program, args, { env, stdio: ['ignore', 'ignore', 'pipe'] });
    let [mebibytes, stderr] = [NaN, ''];
    const sampler = setInterval(() => (mebibytes = peakMemoryOf(child.pid) ?? mebibytes), 20);
    child.stderr.on('data', (text) => (stderr += text));
    child.on('error', reject).on('close', (actual) => {
      clearInterval(sampler);
      if (actual === status) resolve({ seconds: (performance.now() - started) / 1000, mebibytes });
      else reject(new Error(`${program} ${args.join(' ')} exited ${actual}, not ${status}:\n${stderr}`));
    });
  });
}

/** Takes turns, so that a change in the machine's load hits all alike, and gives each job's medians. */
export async function sideBySide<Name extends string>(jobs: Record<Name, Job>, rounds: number, env: NodeJS.ProcessEnv) {
  const runs = Object.entries<Job>(jobs).map(([name, job]) => ({ name, job, costs: [] as Cost[] }));
  for (let round = 0; round < rounds; round++) for (const { job, costs } of runs) costs.push(await runOnce(job, env));
  const middle = (costs: Cost[], key: keyof Cost) => median(costs.map((cost) => cost[key]));
  return Object.fromEntries(
    runs.map(({ name, costs }) => [name, { seconds: middle(costs, 'seconds'), mebibytes: middle(costs, 'mebibytes') }]),
  ) as Record<Name, Cost>;
}
