import { basename } from 'node:path';
import { scrubText } from '../../snapshot/credentials/index.js';
import { count, shorten } from '../../support/words.js';
import type { Bytes } from './bytes.js';
import type { DumpContents } from './contents.js';
import { BadFile, NoObjects } from './errors.js';
import { DocumentReader } from './text/documents.js';
import type { Remarks } from './text/documents.js';
import type { LogSink } from './text/inline-logs.js';
import { ObjectFinder } from './text/objects.js';
import { failureIn } from './text/stderr.js';

export const isNamedAsObjects = (name: string): boolean => /\.(ya?ml|jsonl?|ndjson)\b/i.test(name);

const quoted = (error: string) => `"${shorten(scrubText(error), 200)}"`;

/** The folders above a file are its reader's own business, and a bundle would pass them on. */
const shortName = (name: string) => name.replace(/(?<=^| in )[/.].*$/, (path) => basename(path));

function whyNoObjects(name: string, remarks: Remarks, found: ObjectFinder): NoObjects {
  const { errors, summaries, strayLine, hasOtherText } = remarks;
  const because = (problem: string, holds?: NoObjects['holds']) => new NoObjects(name, problem, holds);
  if (summaries.form === 'table') return because('is a kubectl table, which leaves out what the checks read');
  if (summaries.form) return because('is the output of kubectl describe, which is not made for programs');
  if (errors[0]) return because(`holds no objects, only kubectl's error ${quoted(errors[0])}`);
  if (strayLine) return because('holds only the rest of an object whose beginning is missing', 'unknown');
  if (found.untyped > 0) return because('holds only objects without a kind or a name', 'objects');
  if (found.lists > 0)
    return because('holds only an empty list, which is also what a refused read prints', 'empty-list');
  return found.documents > 0 || hasOtherText ? because('holds no Kubernetes objects') : because('is empty', 'unknown');
}

/** Records what kubectl's errors tell of single kinds, and returns the first one that could have cost anything. */
function weighErrors(errors: readonly string[], contents: DumpContents): string | undefined {
  let unexplained: string | undefined;
  for (const error of errors) {
    const failure = failureIn(error);
    if (failure.is === 'other') unexplained ??= error;
    else if (failure.is === 'unknown-type') contents.losses.addUnknownType(failure.type);
    else if (failure.is === 'forbidden') {
      // A refused read prints the same empty list as a kind with no objects.
      const kind = contents.kinds.find(({ plural, group }) => plural === failure.plural && group === failure.group);
      if (kind)
        contents.state(kind, {
          state: 'unreadable',
          reason: `the dump's author could not list ${kind.resource}: forbidden`,
        });
    }
  }
  return unexplained;
}

/** Reads one file of kubectl's output. */
export async function readPlain(name: string, bytes: Bytes, contents: DumpContents, logSink?: LogSink): Promise<void> {
  const listing = contents.listing();
  const finder = new ObjectFinder(listing);
  const reader = new DocumentReader(name, finder, logSink);
  const remarks = await reader.read(bytes).catch((error: unknown) => {
    if (!(error instanceof BadFile)) throw error;
    // Objects that were already taken must not pass for the whole file.
    if (finder.objects > 0) throw new BadFile(name, error.problem, error.nextStep);
    if (error instanceof NoObjects || isNamedAsObjects(name)) throw error;
    // A script or a README can look like broken JSON.
    const holds = reader.failedOnOtherText ? 'other' : 'objects';
    throw new NoObjects(name, error.problem, holds, error.nextStep);
  });
  if (remarks.truncated) throw new BadFile(name, 'is cut short: cozyreport did not finish that read');
  remarks.errors.push(...finder.failures);
  const [file, { losses }, { form, mentions }] = [shortName(name), contents, remarks.summaries];
  const error = weighErrors(remarks.errors, contents);
  if (error) losses.add(`a read in ${file} failed with ${quoted(error)}`);
  if (form) losses.addSummary(`a ${form} in ${file}`, mentions);
  if (finder.objects === 0) throw whyNoObjects(name, remarks, finder);
  // A description quotes labels and annotations, which look like parts of an object.
  const isFragment = remarks.strayLine !== undefined && form !== 'description';
  if (isFragment) losses.add(`${file} lacks the beginning of what stands at line ${remarks.strayLine}`);
  if (remarks.endsInLog) losses.add(`${file} is cut short inside a container's log`);
  if (finder.untyped > 0) losses.add(`${file} holds ${count(finder.untyped, 'object')} without a kind or a name`);
  // kubectl prints the pages that it got before an error as if they were the whole list.
  if (!error && !isFragment) listing.confirm();
  if (remarks.endsAbruptly)
    contents.notes.push(`${file} ends without a line break, so its last object may be cut short.`);
}
