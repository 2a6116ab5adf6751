import { getOrAdd, isRecord } from '../support/collections.js';

export const REDACTED = '[redacted]';
export const SENSITIVE_KEY = /pass|secret(?!name|ref)|token|credential|key$|cloudinit|userdata|connectionstring/i;

const PREFIX = 4;
const SHORTEST_PLAIN = 8;
const LONGEST = 2048;
const NAME_CHARACTER = /[a-z0-9.-]/;
// Numbers, quantities, durations, versions and addresses: messages are full of them, and they open nothing.
const MEASURE = /^v?[\d.:/-]+[a-zA-Z]{0,2}$/;
const WORDS = /^[a-zA-Z ]{1,19}$/;

/**
 * The strings that the projection dropped from free-form fields. Controllers quote rejected values,
 * so these are also taken out of the messages of the same namespace.
 */
export class RemovedValues {
  // By namespace, then by first characters, so that scrubbing is linear in the length of a message.
  readonly #values = new Map<string, Map<string, Set<string>>>();

  add(namespace: string, value: string, sensitive: boolean): void {
    if (value.length > LONGEST || value.length < (sensitive ? PREFIX : SHORTEST_PLAIN)) return;
    if (!sensitive && (MEASURE.test(value) || WORDS.test(value))) return;
    const byPrefix = getOrAdd(this.#values, namespace, () => new Map<string, Set<string>>());
    getOrAdd(byPrefix, value.slice(0, PREFIX), () => new Set<string>()).add(value);
  }

  /** Adds the strings of `raw` that do not stand at the same place in `kept`. */
  addDifference(namespace: string, raw: unknown, kept: unknown, sensitive = false): void {
    if (typeof raw === 'string') {
      if (raw !== kept) this.add(namespace, raw, sensitive);
    } else if (typeof raw === 'object' && raw !== null) {
      for (const [key, inner] of Object.entries(raw)) {
        const keptInner = isRecord(kept) || Array.isArray(kept) ? (kept as Record<string, unknown>)[key] : undefined;
        if (inner !== keptInner) this.addDifference(namespace, inner, keptInner, sensitive || SENSITIVE_KEY.test(key));
      }
    }
  }

  has(namespace: string): boolean {
    return this.#values.has(namespace);
  }

  /** `isName` spares the names of objects: a password of "postgres" must not blank out postgres-orders. */
  scrub(namespace: string, text: string, isName: (word: string) => boolean): string {
    const byPrefix = this.#values.get(namespace);
    if (!byPrefix) return text;
    let result = '';
    let copied = 0;
    for (let at = 0; at <= text.length - PREFIX; at++) {
      let end = at;
      for (const value of byPrefix.get(text.slice(at, at + PREFIX)) ?? []) {
        const until = at + value.length;
        if (until > end && text.startsWith(value, at) && isQuotation(text, at, until, isName)) end = until;
      }
      if (end === at) continue;
      result += `${text.slice(copied, at)}${REDACTED}`;
      copied = end;
      at = end - 1;
    }
    return result + text.slice(copied);
  }
}

function isQuotation(text: string, start: number, end: number, isName: (word: string) => boolean): boolean {
  // An ordinary word is the controller's own, unless it is quoted or assigned.
  if (WORDS.test(text.slice(start, end)) && !/["'`=]$|: ?$/.test(text.slice(Math.max(0, start - 2), start)))
    return false;
  let [from, to] = [start, end];
  while (from > 0 && start - from < 253 && NAME_CHARACTER.test(text.charAt(from - 1))) from--;
  while (to < text.length && to - end < 253 && NAME_CHARACTER.test(text.charAt(to))) to++;
  return !isName(text.slice(from, to).replace(/\.(v\d+)?$/, ''));
}
