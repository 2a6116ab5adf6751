import type { KubeObject } from '../resources/object.js';
import { getOrAdd, groupBy, unique } from '../support/collections.js';
import { credentialsIn, scrubCredentials, untilSettled } from './credentials/index.js';
import { hostAndFile } from './credentials/url-paths.js';
import { scrubUrls } from './credentials/urls.js';
import { isName, looksRandom, REDACTED } from './credentials/words.js';
import { ANYONE, GRADES, ownerOf, PLATFORM, prefixAt, RemovedValues, SHORTEST } from './removed-values.js';
import type { Grade } from './removed-values.js';

const NAME_CHARACTER = /[a-z0-9.-]/;
const REFERENCE_CHARACTER = /[\w./:@-]/;
const LONGEST_NAME = 400;
// What helm-controller and kstatus put in quotes, and the checks read.
const QUOTED_BY_CONTROLLERS =
  /^(install|upgrade|rollback|uninstall|test|InProgress|Failed|Current|NotFound|Terminating|Unknown)$/;
// Lists of identifiers and times, which no controller quotes a value in.
const STRUCTURAL = new Set(['managedFields', 'labels', 'ownerReferences', 'inventory', 'involvedObject']);

// Characters compared for each one of a text. Only values made to resemble it take more; the rest is then withheld.
const MOST_EFFORT = 1000;

/** Whose values to look for, and how each counts. */
interface Search {
  readonly of: string;
  readonly among?: RemovedValues;
  grade(grades: Map<string, Grade>): Grade | undefined;
}

function around(text: string, start: number, end: number, character: RegExp): string {
  let [from, to] = [start, end];
  while (from > 0 && start - from < LONGEST_NAME && character.test(text.charAt(from - 1))) from--;
  while (to < text.length && to - end < LONGEST_NAME && character.test(text.charAt(to))) to++;
  return text.slice(from, to).replace(/(\.v\d+|[.:])$/, '');
}

/** Whether the text quotes a removed value there, and does not just hold the same letters. */
function isQuotation(text: string, start: number, end: number, grade: Grade): boolean {
  if (grade === 'secret') return true;
  const before = text.slice(Math.max(0, start - 12), start);
  const after = text.slice(end, end + 2);
  if (grade === 'value') return !/[a-z0-9][.-]?$/.test(before.replace(/\\[nt]$/, ' ')) && !/^[.-]?[a-z0-9]/.test(after);
  if (/(?:near \\*["']|lookup )$/.test(before) || /^: (?:command )?not found/.test(text.slice(end, end + 20)))
    return !/^\w/.test(after) && !/\w$/.test(before);
  if (grade === 'part' || /^\w/.test(after) || QUOTED_BY_CONTROLLERS.test(text.slice(start, end))) return false;
  return (/["'`]$/.test(before) && /^\\?["'`]/.test(after)) || /(=|password:? |passwd:? )$/i.test(before);
}

function highestGrade(grades: Map<string, Grade>): Grade | undefined {
  const all = new Set(grades.values());
  return GRADES.find((one) => all.has(one));
}

/** Not a name or an id that happened to follow `secret=`. */
const isGenerated = (value: string) => !isName(value) && looksRandom(value);

const FROM_SCHEME = /\b\w{2,5}:\/\/(?:(?!\w{2,5}:\/\/).){1,500}/g;

/** Reduces a disk's URL as its DataVolume's was. Its file's name may hold spaces, so each possible end is tried. */
function withoutFolders(text: string, downloads: ReadonlySet<string> | undefined): string {
  if (!downloads || !text.includes('://')) return text;
  return text.replace(FROM_SCHEME, (ahead) => {
    const ends = [...ahead.matchAll(/[\s"'\\:,;.)\]}>]|$/g)].map(({ index }) => index);
    const end = ends.findLast((at) => downloads.has(ahead.slice(0, at)));
    return end ? hostAndFile(ahead.slice(0, end)) + ahead.slice(end) : ahead;
  });
}

function collectStrings(value: unknown, into: Set<string>): void {
  if (typeof value === 'string') into.add(value);
  else if (typeof value === 'object' && value !== null) {
    for (const [key, inner] of Object.entries(value)) {
      // Labels and resources such as nvidia.com/gpu, but not the names of fields.
      if (key.includes('/')) into.add(key);
      collectStrings(inner, into);
    }
  }
}

/** Takes removed values, and what looks like a credential, out of messages and logs. */
export class Scrubber {
  readonly #names = new Set<string | undefined>();
  readonly #byOwner: Map<string, KubeObject[]>;
  readonly #kept = new Map<string, Set<string>>();

  constructor(
    private readonly removed: RemovedValues,
    objects: readonly KubeObject[],
  ) {
    for (const { kind, metadata } of objects) this.#names.add(kind).add(metadata.name).add(metadata.namespace);
    this.#byOwner = groupBy(objects, ({ metadata }) => ownerOf(metadata.namespace));
  }

  /** In place. Only the platform's secrets reach beyond their owner, or a tenant could blank out others' messages. */
  scrubObject(object: KubeObject): void {
    const owner = ownerOf(object.metadata.namespace);
    const secrets = unique([owner, PLATFORM])
      .filter((of) => this.removed.ownersOfSecrets.has(of))
      .map((of): Search => ({ of, grade: (grades) => (grades.get(of) === 'secret' ? 'secret' : undefined) }));
    const inProse: Search[] = [
      { of: owner, grade: (grades) => grades.get(owner) },
      ...secrets.filter(({ of }) => of !== owner),
    ];
    const visit = (holder: object) => {
      const fields = holder as Record<string, unknown>;
      for (const key in fields) {
        const value = fields[key];
        if (typeof value === 'object' && value !== null) {
          if (!STRUCTURAL.has(key) && !(holder === object && (key === 'spec' || key === 'data'))) visit(value);
        } else if (typeof value !== 'string' || key.startsWith('release.cozystack.io/')) continue;
        else if (key === 'message' || value.includes(' ')) fields[key] = this.#scrubProse(value, owner, inProse);
        else if (secrets.length > 0 && holder !== object && holder !== object.metadata)
          fields[key] = this.#scrubAll(value, owner, secrets);
      }
    };
    visit(object);
  }

  /** No check reads a log, and a controller's quotes every tenant, so all removed values are taken out. */
  scrubLog(text: string, namespace: string | undefined): string {
    return this.#scrubProse(text, ownerOf(namespace), [{ of: ANYONE, grade: highestGrade }]);
  }

  #scrubProse(text: string, owner: string, searches: readonly Search[]): string {
    const downloads = this.removed.downloads.get(searches[0]?.of ?? owner);
    return untilSettled(text, (rest) => {
      let among: RemovedValues | undefined;
      const learn = (credential: string) =>
        isGenerated(credential) && (among ??= new RemovedValues()).addFound(owner, credential);
      const known = this.#scrubAll(withoutFolders(scrubUrls(rest, learn), downloads), owner, searches);
      const found = credentialsIn(known);
      for (const credential of new Set(found)) learn(credential);
      // A script's trace gives a password in a telling form, and the error that follows gives it bare.
      const bare = found.length > 0 ? scrubCredentials(known) : known;
      return among ? this.#scrub(bare, owner, { of: owner, among, grade: highestGrade }) : bare;
    });
  }

  #scrubAll(text: string, owner: string, searches: readonly Search[]): string {
    return searches.reduce((rest, search) => this.#scrub(rest, owner, search), text);
  }

  #scrub(text: string, owner: string, search: Search): string {
    const { among = this.removed } = search;
    const byPrefix = among.lengths.get(search.of);
    if (!byPrefix) return text;
    let result = '';
    let copied = 0;
    let effortLeft = text.length * MOST_EFFORT;
    for (let at = 0; at <= text.length - SHORTEST; at++) {
      const lengths = byPrefix.get(prefixAt(text, at));
      if (!lengths) continue;
      for (const length of lengths) {
        const end = at + length;
        if (end <= copied || end > text.length) continue;
        if ((effortLeft -= length) < 0) return `${result}${REDACTED}`;
        const grades = among.grades.get(text.slice(at, end));
        const grade = grades && search.grade(grades);
        if (!grade || !isQuotation(text, at, end, grade) || this.#isShownAnyway(text, at, end, owner)) continue;
        // Values that overlap leave one mark.
        if (at >= copied) result += `${text.slice(copied, at)}${REDACTED}`;
        copied = end;
      }
    }
    return copied === 0 ? text : result + text.slice(copied);
  }

  /** A password of "postgres" must not blank out a container of that name, nor postgres-orders. */
  #isShownAnyway(text: string, start: number, end: number, owner: string): boolean {
    const kept = getOrAdd(this.#kept, owner, () => {
      const strings = new Set<string>();
      for (const object of this.#byOwner.get(owner) ?? [])
        collectStrings([object.metadata.labels, (object as { spec?: unknown }).spec], strings);
      return strings;
    });
    return [NAME_CHARACTER, REFERENCE_CHARACTER]
      .map((character) => around(text, start, end, character))
      .some((word) => this.#names.has(word) || kept.has(word));
  }
}
