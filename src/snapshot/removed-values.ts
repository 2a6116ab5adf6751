import { isTenantNamespace } from '../resources/labels.js';
import { getOrAdd, isRecord } from '../support/collections.js';
import { credentialsIn } from './credentials/index.js';
import { fragmentsOf, partsOf, spellingsOf } from './credentials/spellings.js';
import { scrubUrls } from './credentials/urls.js';
import { isName, isOrdinary, looksRandom } from './credentials/words.js';

const SENSITIVE_KEY =
  /pass|pwd|secret(?!name|ref)|token|credential|(?<!^|topology)key$|cloudinit|(user|network)data|connectionstring|webhook|slack|dsn$/i;
// These name something, and a message that it is missing must keep the name.
const REFERENCE_KEY = /(name|class|image|repository|tag|version|ref|from|existingsecret)$/i;
// Numbers, quantities, durations, versions and addresses: messages are full of them, and they open nothing.
const MEASURE = /^v?[\d.:/-]+[a-zA-Z]{0,2}$|^(\d+[hms]){2,3}$/;
const PATH_OR_FLAG = /^(\/[a-z]|--?[a-z-]+$)/;
const SENSITIVE_FLAG = /^--?[\w.-]*(pass|token|secret|key)[\w-]*$/i;

export const SHORTEST = 4;
const SHORTEST_DISTINCT = 8;
const LONGEST_PROGRAM = 100;
const LONGEST_JSON = 200;

export const isSensitiveKey = (key: string): boolean => SENSITIVE_KEY.test(key);

/** Whose value it is: a tenant's namespace, or the platform. */
export const PLATFORM = '';
export const ANYONE = '*';
export const ownerOf = (namespace: string | undefined): string => (isTenantNamespace(namespace) ? namespace : PLATFORM);

/**
 * - `secret`: a credential that no controller would write by chance.
 * - `word`: a credential such as "timeout" or "1234", which one might.
 * - `value`: anything else that was dropped.
 * - `part`: a piece of a credential, such as "admin" of "admin'1", which counts only where a parser quotes it.
 */
export const GRADES = ['secret', 'value', 'word', 'part'] as const;
export type Grade = (typeof GRADES)[number];
const RANKS: Record<Grade, number> = { secret: 2, word: 2, value: 1, part: 0 };

export const prefixAt = (text: string, at: number): number =>
  (text.charCodeAt(at) << 21) ^
  (text.charCodeAt(at + 1) << 14) ^
  (text.charCodeAt(at + 2) << 7) ^
  text.charCodeAt(at + 3);

const isWord = (value: string) =>
  value.length < SHORTEST_DISTINCT || isOrdinary(value) || (MEASURE.test(value) && !/^\d+$/.test(value));

/** In a list of arguments. Only its program tells whether `-p` or `-a` takes a password. */
function credentialsAmong(words: readonly unknown[]): string[] {
  const [program] = words;
  if (typeof program !== 'string' || program.length > LONGEST_PROGRAM) return [];
  return words.flatMap((word, index) => {
    const [, flag, attached] = (typeof word === 'string' && /^(--user$|-[a-z])(.*)$/is.exec(word)) || [];
    const value = attached || words[index + 1];
    return flag && typeof value === 'string' && credentialsIn(`${program} ${flag}${attached ? '' : ' '}x`).length > 0
      ? value
      : [];
  });
}

const isDistinct = (part: string) =>
  part.length >= 6 && !MEASURE.test(part) && part.split(/[\W_]/).some((run) => run.length >= 5 && looksRandom(run));

/** The strings that the projection dropped. Controllers quote rejected values, so messages are searched for these. */
export class RemovedValues {
  /** The lengths of the values, by owner and then by first characters: where in a message to look. */
  readonly lengths = new Map<string, Map<number, Set<number>>>();
  /** Each value's grade, by owner. */
  readonly grades = new Map<string, Map<string, Grade>>();
  readonly ownersOfSecrets = new Set<string>();
  /** By owner, the URLs that disks are imported from. */
  readonly downloads = new Map<string, Set<string>>();
  /** The same cloud-init or script stands in many objects of one owner. */
  readonly #seen = new Map<string, Set<string>>();

  /** Adds a credential in the spellings that a message may use. */
  addSecret(owner: string, value: string): void {
    if (value.length < SHORTEST || value.includes('redacted')) return;
    if (isWord(value)) return this.#put(owner, value, 'word');
    this.ownersOfSecrets.add(owner);
    for (const spelling of spellingsOf(value)) this.#put(owner, spelling, 'secret');
    // A name under a sensitive key, such as a Secret's, shares its parts with other names.
    if (isName(value)) return;
    for (const fragment of fragmentsOf(value)) this.#put(owner, fragment, 'secret');
    for (const part of partsOf(value))
      if (part.length >= SHORTEST) this.#put(owner, part, isDistinct(part) ? 'secret' : 'part');
  }

  /** Adds what had the form of a credential. That of `curl -u` begins with the user. */
  addFound(owner: string, credential: string): void {
    this.addSecret(owner, credential);
    if (/^[\w.@-]+:/.test(credential)) this.addSecret(owner, credential.slice(credential.indexOf(':') + 1));
  }

  addDownload(owner: string, url: string): void {
    for (const key of [owner, ANYONE])
      getOrAdd(this.downloads, key, () => new Set())
        .add(url)
        .add(url.replaceAll(' ', '%20'));
  }

  /** Adds the strings of `raw` that do not stand at the same place in `kept`. */
  addDifference(owner: string, raw: unknown, kept: unknown, sensitive = false): void {
    if (raw === kept) return;
    if (typeof raw === 'string') this.#addText(owner, raw, sensitive);
    else if (typeof raw === 'number' && sensitive) this.addSecret(owner, String(raw));
    else if (Array.isArray(raw)) {
      for (const credential of credentialsAmong(raw)) this.addFound(owner, credential);
      raw.forEach((item: unknown, index) => {
        const before: unknown = raw[index - 1];
        const followsFlag = typeof before === 'string' && SENSITIVE_FLAG.test(before);
        this.addDifference(owner, item, Array.isArray(kept) ? kept[index] : undefined, sensitive || followsFlag);
      });
    } else if (isRecord(raw)) {
      for (const key in raw) {
        const keptInner = isRecord(kept) ? kept[key] : undefined;
        if (raw[key] === keptInner || this.#isReference(key, raw[key])) continue;
        // Variables and headers are pairs of a name and a value.
        const name =
          key === 'value' && typeof raw.name === 'string' ? raw.name.replace(/authorization|cookie/i, 'token') : key;
        const value =
          key.endsWith('Base64') && typeof raw[key] === 'string'
            ? [raw[key], Buffer.from(raw[key], 'base64').toString()]
            : raw[key];
        this.addDifference(owner, value, keptInner, sensitive || isSensitiveKey(name));
      }
    }
  }

  #isReference(key: string, value: unknown): boolean {
    if (!REFERENCE_KEY.test(key)) return false;
    return typeof value === 'string' ? /^[a-z0-9./:_-]*$/.test(value) : /(Ref|From)$/.test(key);
  }

  #addText(owner: string, text: string, sensitive: boolean): void {
    if (text.length < (sensitive ? SHORTEST : SHORTEST_DISTINCT)) return;
    const seen = getOrAdd(this.#seen, `${sensitive} ${owner}`, () => new Set());
    // A whole object in JSON, such as the last applied one: what else it holds is removed where it stands.
    const isObject = text.length > LONGEST_JSON && text.startsWith('{');
    if (!isObject && seen.size === seen.add(text).size) return;
    for (const credential of credentialsIn(text)) this.addFound(owner, credential);
    const bare = scrubUrls(text, (credential) => this.addSecret(owner, credential));
    if (isObject && !sensitive) return;
    if (/^\w+:\/\/\S+$/.test(bare)) {
      // The host stays readable: "no such host" is often the whole diagnosis.
      if (sensitive) this.addSecret(owner, bare.replace(/^\w+:\/\/[^/]*\/?/, ''));
      return;
    }
    if (sensitive) this.addSecret(owner, text);
    else this.#addValue(owner, text);
    // The program may be the image's entry point, and so unknown.
    if (/^-p\S+$/.test(text)) this.#addValue(owner, text.slice(2));
    if (!/[\s=]/.test(text)) return;
    for (const line of text.split('\n')) {
      this.#addValue(owner, line.trim().replace(/^- /, ''));
      for (const word of line.split(/[\s"'=:,;]+/))
        if (sensitive || /\d|[a-z][A-Z]|[A-Z]{2}[_-]?[a-z]/.test(word)) this.#addValue(owner, word);
    }
    const [, assigned] = /^--?[\w.-]+=(.+)/.exec(text) ?? [];
    if (assigned) this.#addValue(owner, assigned);
  }

  #addValue(owner: string, value: string): void {
    if (!isWord(value) && !MEASURE.test(value) && !PATH_OR_FLAG.test(value)) this.#put(owner, value, 'value');
  }

  #put(owner: string, value: string, grade: Grade): void {
    for (const key of [owner, ANYONE]) {
      const byPrefix = getOrAdd(this.lengths, key, () => new Map<number, Set<number>>());
      getOrAdd(byPrefix, prefixAt(value, 0), () => new Set()).add(value.length);
    }
    const owners = getOrAdd(this.grades, value, () => new Map<string, Grade>());
    const known = owners.get(owner);
    if (known !== 'secret' && RANKS[grade] >= RANKS[known ?? 'part']) owners.set(owner, grade);
  }
}
