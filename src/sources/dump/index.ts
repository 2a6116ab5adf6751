import { stat } from 'node:fs/promises';
import { basename, resolve } from 'node:path';
import { Evidence } from '../../snapshot/evidence.js';
import { unique } from '../../support/collections.js';
import { DoctorError } from '../../support/errors.js';
import { listOf } from '../../support/words.js';
import type { Source } from '../source.js';
import { fileBytes, named } from './bytes.js';
import { NoObjects, unreadable } from './errors.js';
import { DumpContents } from './contents.js';
import { Budget } from './limits.js';
import { DumpLogs } from './logs.js';
import { Recording } from './pipe.js';
import { folderTree } from './trees.js';
import type { Tree } from './trees.js';
import { Walk } from './walk.js';
import type { Input } from './walk.js';

export interface DumpOptions {
  /** Files, folders, archives, or `-` for standard input. */
  readonly paths: readonly string[];
  readonly assumeComplete?: boolean;
}

const STDIN = '-';
export const labelOf = (path: string): string => (path === STDIN ? 'standard input' : basename(resolve(path)));

/** What came through a pipe, by path. A pipe can be read once, and a Source may be read again. */
const piped = new Map<string, Recording>();

function record(path: string, budget: Budget): Recording {
  if (path === STDIN && process.stdin.isTTY)
    throw new DoctorError(
      'Nothing is piped to --from -.',
      'Try: kubectl get helmreleases -A -o json | cozy doctor --from -',
    );
  const bytes = path === STDIN ? named(labelOf(path), () => process.stdin) : fileBytes(path);
  return new Recording(bytes, (size) => budget.spend(labelOf(path), size));
}

/** A file or a pipe, which can be opened any number of times, or a folder. */
export async function openPath(path: string, budget: Budget): Promise<Required<Input> | Tree> {
  const stats =
    path === STDIN || piped.has(path)
      ? undefined
      : await stat(path).catch((error: unknown) => {
          throw unreadable(path, error);
        });
  if (stats?.isDirectory()) return folderTree(path, budget);
  if (stats?.isFile())
    return {
      name: path,
      bytes: fileBytes(path),
      reopen: () => fileBytes(path),
      clock: { time: stats.mtimeMs, source: 'file' },
    };
  const bytes = piped.get(path) ?? record(path, budget);
  piped.set(path, bytes);
  const name = path === STDIN ? labelOf(path) : path;
  return { name, bytes, reopen: () => bytes, clock: { time: Date.now(), source: 'present' } };
}

export function openDump({ paths, assumeComplete }: DumpOptions): Source {
  let logs: DumpLogs | undefined;
  let stored = new Evidence();
  return {
    evidence: () => ({
      scrape: (requests) => Promise.resolve(requests.flatMap((request) => stored.scrape(request) ?? [])),
      logs: async (orders) => (await logs?.read(orders)) ?? [],
    }),

    async read(plan, { now, onProgress, signal } = {}) {
      const contents = new DumpContents(plan, onProgress);
      const budget = new Budget(signal);
      logs = new DumpLogs(new Budget(signal));
      const walk = new Walk(contents, budget, logs);
      const emptyLists: NoObjects[] = [];
      for (const path of unique(paths)) {
        onProgress?.(labelOf(path));
        const opened = await openPath(path, budget);
        const read = 'paths' in opened ? walk.tree(opened, { time: Date.now(), source: 'present' }) : walk.file(opened);
        await read.catch((error: unknown) => {
          // With one file for each kind, some lists are rightly empty.
          if (!(error instanceof NoObjects && error.holds === 'empty-list')) throw error;
          emptyLists.push(error);
        });
      }
      const [bundle, second] = walk.bundles;
      if (bundle && (second || walk.dumps > 0))
        throw new DoctorError(
          'A bundle cannot be read together with other dumps.',
          'Pass it alone, or compare two with cozy doctor diff.',
        );
      stored = new Evidence([], bundle?.scrapes);
      if (bundle) return bundle.finish(now);
      if (walk.dumps === 0 && emptyLists[0]) throw emptyLists[0];
      return contents.finish(listOf(unique(paths.map(labelOf)), 2), { now, assumeComplete });
    },
  };
}
