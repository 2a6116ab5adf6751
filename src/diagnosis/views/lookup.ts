import type { Run } from '../../facts/run.js';
import type { Kind } from '../../resources/kind.js';
import type { KubeObject } from '../../resources/object.js';
import { DoctorError } from '../../support/errors.js';
import { didYouMean, listOf } from '../../support/words.js';

export interface Lookup<T extends KubeObject> {
  /** What is looked for, for messages: `VM`. */
  readonly noun: string;
  /** The kind whose completeness decides whether "none" can be said. */
  readonly kind: Kind;
  readonly candidates: readonly T[];
  /** What a user may call it, its own name first. */
  namesOf(candidate: T): readonly string[];
}

/** The one object that a typed name means, as NAME or NAMESPACE/NAME. Otherwise throws a DoctorError with the options. */
export function lookUp<T extends KubeObject>(typed: string, lookup: Lookup<T>, { snapshot, namespace }: Run): T {
  const { noun, kind } = lookup;
  const candidates = lookup.candidates.filter(({ metadata }) => !namespace || metadata.namespace === namespace);
  const wanted = typed.toLowerCase();
  const answersTo = (candidate: T) =>
    lookup
      .namesOf(candidate)
      .some((name) =>
        (kind.clusterScoped ? [name] : [name, `${candidate.metadata.namespace}/${name}`]).some(
          (form) => form.toLowerCase() === wanted,
        ),
      );
  const matches = candidates.filter(answersTo);
  const [first, second] = matches;
  if (first && !second) return first;
  // An object's own name beats another's alias in the same namespace.
  const exact = matches.filter((match) => lookup.namesOf(match)[0]?.toLowerCase() === wanted);
  const inOneNamespace = matches.every(({ metadata }) => metadata.namespace === first?.metadata.namespace);
  if (exact.length === 1 && exact[0] && inOneNamespace) return exact[0];
  if (first) {
    const options = matches.map((match) => `${match.metadata.namespace}/${lookup.namesOf(match)[0]}`);
    throw new DoctorError(
      `"${typed}" matches ${matches.length} ${noun}s: ${listOf(options, 10)}.`,
      `Give one of those names${inOneNamespace ? '' : ', or add -n NAMESPACE'}.`,
    );
  }
  const where = namespace ? ` in ${namespace}` : '';
  const { state, reason } = snapshot.coverage(kind, { namespace });
  if (state === 'absent')
    throw new DoctorError(
      `There is no ${noun} "${typed}": this cluster does not serve ${kind.resource}.`,
      'Check the context.',
    );
  const hint =
    didYouMean(
      typed,
      candidates.flatMap((candidate) => lookup.namesOf(candidate)),
    ) ?? `Leave out the name${namespace ? ' or -n' : ''} to list them.`;
  if (state === 'complete') throw new DoctorError(`There is no ${noun} "${typed}"${where}.`, hint);
  throw new DoctorError(
    `No ${noun} "${typed}"${where} is among those that were read${reason ? ` (${reason})` : ''}.`,
    hint,
  );
}
