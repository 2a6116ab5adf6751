import { open, readFile } from 'node:fs/promises';
import type { FileHandle } from 'node:fs/promises';
import * as v from 'valibot';
import { codeOf, DoctorError, fileProblem } from '../support/errors.js';
import { formatTime } from '../support/time.js';

const FORMAT = 'cozy-doctor-journal';
const VERSION = 1;

const text = v.string();
const HEAD = v.object({ format: v.literal(FORMAT), version: v.number(), cluster: text, server: text });
const FIELD = v.object({
  path: v.pipe(v.array(v.union([text, v.number()])), v.minLength(1)),
  from: v.optional(v.unknown()),
  to: v.optional(v.unknown()),
  madeParents: v.optional(v.number()),
  withheld: v.optional(v.boolean()),
});
const CHANGE = v.object({
  change: v.number(),
  at: text,
  /** Absent in the changes that an undo makes. */
  incident: v.optional(text),
  step: text,
  risk: v.picklist(['safe', 'disruptive', 'destructive']),
  target: v.object({ apiVersion: text, kind: text, namespace: v.optional(text), name: text }),
  uid: v.optional(text),
  deletes: v.optional(v.boolean()),
  fields: v.array(FIELD),
});
const OUTCOME = v.object({ change: v.number(), outcome: v.picklist(['made', 'refused']) });

type Head = v.InferOutput<typeof HEAD>;
/** A change without an outcome was sent, or was about to be. Only the object can tell whether it was made. */
export type Entry = v.InferOutput<typeof CHANGE> & { outcome?: v.InferOutput<typeof OUTCOME>['outcome'] };

function parseLine(line: string): unknown {
  try {
    return JSON.parse(line);
  } catch {
    return undefined;
  }
}

function parseJournal(path: string, content: string): { head: Head; entries: Entry[] } {
  const lines = content.replace(/^\ufeff/, '').split('\n');
  const head = parseLine(lines[0] ?? '');
  if (!v.is(HEAD, head))
    throw new DoctorError(`${path} is not a journal of cozy doctor fix.`, 'Name the file that fix printed.');
  if (head.version > VERSION)
    throw new DoctorError(`${path} is a journal of version ${head.version}.`, 'Upgrade cozy doctor.');
  const entries = new Map<number, Entry>();
  for (const [index, line] of lines.entries()) {
    const record = parseLine(line);
    // A line that a kill cut short was never acted on: a change is sent only once its line is on the disk.
    if (index === 0 || record === undefined) continue;
    if (v.is(CHANGE, record)) entries.set(record.change, record);
    else if (v.is(OUTCOME, record)) Object.assign(entries.get(record.change) ?? {}, record);
    else throw new DoctorError(`Line ${index + 1} of the journal ${path} is damaged.`, 'Restore or remove that line.');
  }
  return { head, entries: [...entries.values()] };
}

/** What `fix` changed, one JSON object a line, described in docs/fix.md. The file is made with the first change. */
export class Journal {
  #file?: FileHandle;
  #last: number;

  private constructor(
    readonly path: string,
    /** What earlier runs wrote. */
    readonly entries: readonly Entry[],
    /** What must come before this run's first line. */
    private readonly lead: string,
  ) {
    this.#last = entries.reduce((last, { change }) => Math.max(last, change), 0);
  }

  static async open(path: string, place: Pick<Head, 'cluster' | 'server'>, mustExist = false): Promise<Journal> {
    const content = await readFile(path, 'utf8').catch((error: unknown) => {
      if (codeOf(error) === 'ENOENT' && !mustExist) return '';
      throw new DoctorError(`Cannot read the journal ${path}: ${fileProblem(error)}.`);
    });
    if (!content && !mustExist)
      return new Journal(path, [], `${JSON.stringify({ format: FORMAT, version: VERSION, ...place })}\n`);
    const { head, entries } = parseJournal(path, content);
    if (head.server !== place.server)
      throw new DoctorError(
        `The journal ${path} belongs to ${head.cluster} at ${head.server}, and this is ${place.server}.`,
        'Choose that cluster with --context, or name another journal.',
      );
    return new Journal(path, entries, content.endsWith('\n') ? '' : '\n');
  }

  get wasWritten(): boolean {
    return this.#file !== undefined;
  }

  /** Resolves once the change is on the disk, with the function that records how it ended. */
  async begin(entry: Omit<Entry, 'change' | 'at' | 'outcome'>) {
    const change = ++this.#last;
    await this.#append({ change, at: formatTime(Date.now()), ...entry });
    return (outcome: Entry['outcome']) => this.#append({ change, outcome });
  }

  async close(): Promise<void> {
    await this.#file?.close();
  }

  async #append(record: object): Promise<void> {
    try {
      const lead = this.#file ? '' : this.lead;
      this.#file ??= await open(this.path, 'a', 0o600);
      await this.#file.appendFile(`${lead}${JSON.stringify(record)}\n`);
      await this.#file.datasync();
    } catch (error) {
      throw new DoctorError(
        `Cannot write the journal ${this.path}: ${fileProblem(error)}. No change is made without it.`,
        'Name another file with --journal.',
      );
    }
  }
}
