import { isRecord } from '../../support/collections.js';
import { gunzipped, packingOf, peek } from './bytes.js';
import { openPath } from './index.js';
import { Budget } from './limits.js';
import { DocumentReader } from './text/documents.js';

/** The document with a `schemaVersion` in a file that holds no objects, however it was saved. It is not validated. */
export async function readSavedReport(path: string): Promise<Record<string, unknown> | undefined> {
  const budget = new Budget();
  const input = await openPath(path, budget);
  if ('paths' in input) return undefined;
  const outer = await peek(input.bytes);
  const { head, bytes } = packingOf(outer.head) === 'gzip' ? await peek(gunzipped(path, outer.bytes, budget)) : outer;
  if (packingOf(head)) return undefined;
  let report: Record<string, unknown> | undefined;
  await new DocumentReader(input.name, {
    item: () => undefined,
    document(value) {
      if (isRecord(value) && 'schemaVersion' in value) report = value;
    },
  }).read(bytes);
  return report;
}
