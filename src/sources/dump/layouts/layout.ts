import { listOf } from '../../../support/words.js';
import { inMemory } from '../bytes.js';
import { BadFile } from '../errors.js';
import type { DumpContents } from '../contents.js';
import { decoded } from '../text/decode.js';
import { DocumentReader } from '../text/documents.js';
import type { Remarks } from '../text/documents.js';
import { ObjectFinder } from '../text/objects.js';
import type { ObjectSink, ObjectType } from '../text/objects.js';
import { limitLength } from '../text/splitter.js';
import type { Member, Tree } from '../trees.js';

/** How one collector arranges its files. */
export interface Layout {
  /** Matches a path that only this collector writes. The first group is the folder that it wrote into. */
  readonly mark: RegExp;
  /** The tree's paths start at that folder. Returns the capture time, if the dump records one. */
  read(tree: Tree, contents: DumpContents): Promise<number | undefined>;
}

export async function textOf({ name, bytes }: Member): Promise<string> {
  let size = 0;
  let text = '';
  for await (const part of decoded(name, await inMemory(bytes, (more) => limitLength(name, (size += more)))))
    text += part;
  return text;
}

/** Reads a collector's files. One that is damaged costs its own objects, not the whole dump. */
export class CollectedFiles {
  readonly #damaged: string[] = [];

  /** Undefined if the file is damaged or cut off. The sink then gets nothing, since half an object misleads. */
  async read(
    member: Member,
    sink: ObjectSink,
    type?: ObjectType,
  ): Promise<(Remarks & { documents: number; lists: number }) | undefined> {
    const steps: (() => void)[] = [];
    const finder = new ObjectFinder(
      {
        object: (raw) => steps.push(() => sink.object(raw)),
        endOfDocument: (document) => steps.push(() => sink.endOfDocument?.(document)),
      },
      type,
    );
    const remarks = await new DocumentReader(member.name, finder).read(member.bytes).catch((error: unknown) => {
      if (!(error instanceof BadFile)) throw error;
    });
    if (!remarks || remarks.truncated || (remarks.strayLine && remarks.errors.length === 0 && !type)) {
      this.#damaged.push(member.path);
      return undefined;
    }
    for (const step of steps) step();
    return { ...remarks, documents: finder.documents, lists: finder.lists };
  }

  report(contents: DumpContents): void {
    if (this.#damaged.length > 0) contents.notes.push(`Left out as damaged or cut off: ${listOf(this.#damaged, 3)}.`);
  }
}
