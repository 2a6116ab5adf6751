import { scrubText } from '../../snapshot/credentials/index.js';
import { count, shorten } from '../../support/words.js';
import type { Bytes } from './bytes.js';
import { BadFile, NoObjects } from './errors.js';
import type { DumpContents } from './contents.js';
import { readDocuments } from './text/documents.js';
import type { LogSink, Remarks } from './text/documents.js';
import { ObjectFinder } from './text/objects.js';

function whyNoObjects({ errors: [error], other }: Remarks, { documents, lists, untyped }: ObjectFinder): string {
  if (other === 'table') return 'is a kubectl table, which leaves out what the checks read';
  if (other === 'description') return 'is the output of kubectl describe, which is not made for programs';
  if (error) return `holds no objects, only kubectl's error "${shorten(scrubText(error), 200)}"`;
  if (untyped > 0) return 'holds only objects that name no kind';
  if (lists > 0) return 'holds only an empty list, which is also what a refused read prints';
  return documents > 0 || other ? 'holds no Kubernetes objects' : 'is empty';
}

/** Reads one file of kubectl's output. */
export async function readPlain(name: string, bytes: Bytes, contents: DumpContents, logSink?: LogSink): Promise<void> {
  const finder = new ObjectFinder(contents.listing());
  const remarks = await readDocuments(name, bytes, finder, logSink).catch((error: unknown) => {
    if (!(error instanceof BadFile)) throw error;
    // Prose can look like broken YAML, but objects that were already taken must not pass for the whole file.
    if (finder.objects > 0) throw new BadFile(name, error.problem, error.nextStep);
    throw /\.(ya?ml|jsonl?|ndjson)\b/i.test(name) ? error : new NoObjects(name, error.problem, error.nextStep);
  });
  if (remarks.truncated) throw new BadFile(name, 'is cut short: cozyreport did not finish that read');
  contents.noteErrors(remarks.errors);
  if (finder.objects === 0) throw new NoObjects(name, whyNoObjects(remarks, finder));
  if (finder.untyped > 0)
    contents.notes.push(`${name} holds ${count(finder.untyped, 'object')} of no stated kind, left out.`);
  if (remarks.endsAbruptly)
    contents.notes.push(`${name} ends without a line break, so its last object may be cut short.`);
}
