import type { KubeObject } from '../resources/object.js';
import { getOrAdd, groupBy, unique } from '../support/collections.js';
import { scrubCredentials } from './credentials.js';
import { scrubLogCredentials } from './log-credentials.js';
import { ANYONE, ownerOf, PLATFORM, prefixAt, SHORTEST } from './removed-values.js';
import type { Grade, RemovedValues } from './removed-values.js';
import { REDACTED, scrubUrls } from './urls.js';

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
  if (/^\w/.test(after) || QUOTED_BY_CONTROLLERS.test(text.slice(start, end))) return false;
  return (/["'`]$/.test(before) && /^\\?["'`]/.test(after)) || /(=|password:? |passwd:? )$/i.test(before);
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
    const scrub = (text: string, searches: Search[]) =>
      searches.reduce((rest, search) => this.#scrub(rest, owner, search), text);
    const visit = (holder: object) => {
      const fields = holder as Record<string, unknown>;
      for (const key in fields) {
        const value = fields[key];
        if (typeof value === 'object' && value !== null) {
          if (!STRUCTURAL.has(key) && !(holder === object && (key === 'spec' || key === 'data'))) visit(value);
        } else if (typeof value !== 'string' || key.startsWith('release.cozystack.io/')) continue;
        else if (key === 'message' || value.includes(' ')) fields[key] = scrubCredentials(scrub(value, inProse));
        else if (secrets.length > 0 && holder !== object && holder !== object.metadata)
          fields[key] = scrub(value, secrets);
      }
    };
    visit(object);
  }

  /** No check reads a log, and a controller's quotes every tenant, so all removed values are taken out. */
  scrubLog(text: string, namespace: string | undefined): string {
    const grade = (grades: Map<string, Grade>) => {
      const all = new Set(grades.values());
      return (['secret', 'value', 'word'] as const).find((one) => all.has(one));
    };
    return scrubLogCredentials(this.#scrub(scrubUrls(text), ownerOf(namespace), { of: ANYONE, grade }));
  }

  #scrub(text: string, owner: string, search: Search): string {
    const byPrefix = this.removed.lengths.get(search.of);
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
        const grades = this.removed.grades.get(text.slice(at, end));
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
