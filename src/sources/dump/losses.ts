import type { Kind } from '../../resources/kind.js';
import type { KubeObject } from '../../resources/object.js';
import { shorten } from '../../support/words.js';
import type { Mention } from './text/summaries.js';

/** The signs that a dump is not all that its author meant to save. Each reason is a clause that stands alone. */
export class Losses {
  readonly #reasons = new Set<string>();
  readonly #summaries: { what: string; mentions: readonly Mention[] }[] = [];
  readonly #unknownTypes = new Set<string>();

  /** A part that could not be read, and may have held objects of any kind. */
  add(reason: string): void {
    this.#reasons.add(reason);
  }

  /** A table or a description. `what` names it, as in `a table in notes.txt`. */
  addSummary(what: string, mentions: readonly Mention[]): void {
    this.#summaries.push({ what, mentions });
  }

  /** `kubectl get a,b` prints nothing if the server does not know one of the two. */
  addUnknownType(type: string): void {
    this.#unknownTypes.add(shorten(type, 100));
  }

  /** An edited `kind` would make its object one that no check reads. */
  addMisspelt(seen: Iterable<string>, known: ReadonlyMap<string, Kind>): void {
    const letters = (id: string) => id.normalize('NFKC').toLowerCase().replace(/\W/g, '');
    const byLetters = new Map([...known.values()].map((kind) => [letters(kind.id), kind]));
    for (const id of seen) {
      const meant = !known.has(id) && byLetters.get(letters(id));
      if (meant) this.add(`the dump misspells the kind ${meant.kind}`);
    }
  }

  /** Why a kind of which the dump holds nothing may exist even so. */
  get doubt(): string | undefined {
    const [[type], [summary]] = [this.#unknownTypes, this.#summaries];
    if (type) return `a read in the dump failed on the unknown type ${type}`;
    return summary && `the checks cannot read ${summary.what}`;
  }

  /** Why even the kinds that the dump holds may be incomplete. */
  reasons(held: readonly Kind[], objects: Iterable<KubeObject>, namespace: string | undefined): string[] {
    const isHeld = (type: string) => held.some(({ plural, kind }) => [plural, kind.toLowerCase()].includes(type));
    const failed = [...this.#unknownTypes].filter((type) => isHeld(type.toLowerCase()));
    return [
      ...this.#reasons,
      ...failed.map((type) => `a read of ${type} in the dump failed`),
      ...this.#unsaved(objects, namespace),
    ];
  }

  #unsaved(objects: Iterable<KubeObject>, scope: string | undefined): string[] {
    if (this.#summaries.length === 0) return [];
    const saved = new Set(
      [...objects].flatMap(({ metadata: { name, namespace = '' } }) => [`/${name}`, `${namespace}/${name}`]),
    );
    const isUnsaved = ({ name, namespace = '' }: Mention) =>
      !saved.has(`${namespace}/${name}`) && (!scope || !namespace || namespace === scope);
    return this.#summaries.flatMap(({ what, mentions }) => {
      const name = mentions.find(isUnsaved)?.name;
      return name ? `the dump shows ${shorten(name, 100)} only in ${what}` : [];
    });
  }
}
