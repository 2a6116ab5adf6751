import { readFile, stat } from 'node:fs/promises';
import { basename } from 'node:path';
import { JSON_SCHEMA, loadAll } from 'js-yaml';
import { SnapshotBuilder } from '../../snapshot/builder.js';
import { isRecord } from '../../support/collections.js';
import type { Source } from '../source.js';

export interface DumpOptions {
  /** Files, folders, archives, or `-` for standard input. */
  readonly paths: readonly string[];
  readonly assumeComplete?: boolean;
}

export function openDump({ paths, assumeComplete }: DumpOptions): Source {
  return {
    async read(plan, { now } = {}) {
      const builder = new SnapshotBuilder(plan);
      let modified = 0;
      for (const path of paths) {
        const text = await readFile(path, 'utf8');
        modified = Math.max(modified, (await stat(path)).mtimeMs);
        for (const document of text.startsWith('{')
          ? [JSON.parse(text)]
          : loadAll(text, null, { schema: JSON_SCHEMA })) {
          for (const item of isRecord(document) && Array.isArray(document.items) ? document.items : [document])
            builder.add(item);
        }
      }
      for (const request of plan.requests) builder.record(request, { state: assumeComplete ? 'complete' : 'partial' });
      const name = paths.map((path) => basename(path)).join(', ');
      return builder.finish({
        source: 'dump',
        name,
        time: now ?? modified,
        clock: now === undefined ? 'file' : 'flag',
      });
    },
  };
}
