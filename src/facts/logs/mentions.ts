import type { ObjectRef } from '../../resources/object.js';
import { getOrAdd, unique } from '../../support/collections.js';
import type { Entry } from './entries.js';

const WORD = /[a-z0-9](?:[a-z0-9.-]*[a-z0-9])?/gi;
const STATED_NAMESPACE = /\bnamespace\\?"?(?:[=:] ?| )\\?"?([a-z0-9-]+)/gi;

/** Whether a line that holds the object's name means that object, and not a namesake or a common word. */
function means(line: string, { namespace, name }: ObjectRef): boolean {
  const escaped = name.replace(/[^\w-]/g, '\\$&');
  const whole = String.raw`${escaped}(?![\w-]|\.\w)`;
  if (namespace) {
    if (new RegExp(String.raw`(?<![\w-])${namespace.replace(/\W/g, '\\$&')}/${whole}`).test(line)) return true;
    const stated = [...line.matchAll(STATED_NAMESPACE)].map(([, value]) => value);
    if (stated.length > 0 && !stated.includes(namespace)) return false;
    if (stated.length === 0 && new RegExp(String.raw`\b(tenant|cozy)-[a-z0-9-]+/${whole}`).test(line)) return false;
  }
  return /[\d.-]/.test(name) || new RegExp(String.raw`(["'=/]|[A-Z]\w+ )${whole}`).test(line);
}

/** A controller's log, indexed once for all the objects that it may speak of. */
export class Mentions {
  readonly #byWord = new Map<string, number[]>();

  constructor(private readonly entries: readonly Entry[]) {
    entries.forEach(({ line }, index) => {
      for (const word of unique(line.match(WORD) ?? [])) getOrAdd(this.#byWord, word, () => []).push(index);
    });
  }

  /** The entries that name an object, or its uid, as a provisioner does in the name of a claim's volume. */
  of(object: ObjectRef, uid?: string): Entry[] {
    const withWord = (word: string) => this.#byWord.get(word) ?? [];
    const named = withWord(object.name).filter((index) => means(this.entries[index]?.line ?? '', object));
    return unique([...named, ...(uid ? [uid, `pvc-${uid}`].flatMap(withWord) : [])])
      .sort((a, b) => a - b)
      .flatMap((index) => this.entries[index] ?? []);
  }
}
