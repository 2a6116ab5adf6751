import * as v from 'valibot';
import { isRecord } from '../support/collections.js';
import { DoctorError } from '../support/errors.js';
import { parseDuration } from '../support/time.js';
import { didYouMean, listOf, shorten } from '../support/words.js';

/** An issue's message: what is wrong, to follow the value's place, and what to do about it. */
export const refusal = (problem: string, nextStep?: string): string => JSON.stringify([problem, nextStep]);

/** Refuses the value with the message that `problemOf` finds, if any. */
export const refusing = <T>(problemOf: (value: T) => string | undefined) =>
  v.rawCheck<T>(({ dataset, addIssue }) => {
    const message = dataset.typed ? problemOf(dataset.value) : undefined;
    if (message) addIssue({ message });
  });

const EMPTY = refusal('is empty', 'Give it a value, or remove it.');

export const text = v.pipe(
  v.string(({ input }) =>
    input === null ? EMPTY : refusal('must be a single value', 'Put it in quotes if it is one.'),
  ),
  v.trim(),
  v.nonEmpty(EMPTY),
);

export const matching = (pattern: RegExp, wanted: string, nextStep?: string) =>
  v.pipe(
    text,
    v.regex(pattern, ({ input }) => refusal(`must be ${wanted}, not "${input}"`, nextStep)),
  );

export const duration = (nextStep?: string) =>
  v.pipe(
    text,
    v.check(
      (given) => parseDuration(given) !== undefined,
      ({ input }) => refusal(`must be a duration such as 90s, 10m, 1h30m or 7d, not "${input}"`, nextStep),
    ),
  );

export const flag = v.pipe(
  matching(/^(true|false)$/i, 'true or false'),
  v.transform((given) => given.toLowerCase() === 'true'),
);

export const SEVERITIES = ['critical', 'warning', 'info'] as const;

export const severity = v.pipe(
  text,
  v.picklist(SEVERITIES, ({ input }) => refusal(`must be critical, warning or info, not "${String(input)}"`)),
);

export const listOfAll = <S extends v.GenericSchema>(item: S) =>
  v.nullish(v.array(item, refusal('must be a list', 'Begin each item with "- ".')), []);

export const oneOrMore = <T>(item: v.GenericSchema<string, T>) =>
  v.lazy((given) =>
    Array.isArray(given)
      ? v.pipe(v.array(item), v.nonEmpty(EMPTY))
      : v.pipe(
          item,
          v.transform((one) => [one]),
        ),
  );

function unknownKey(key: string, known: readonly string[]): string {
  const offered = known.filter((one) => one !== '$schema');
  const nextStep = didYouMean(key, known) ?? `It takes ${listOf(offered, Infinity)}.`;
  return refusal(`has an unknown key "${shorten(key, 80)}"`, nextStep);
}

interface MapOptions {
  /** By required key, what to do when it is left out. */
  readonly required?: Readonly<Record<string, string>>;
  readonly onUnknown?: typeof unknownKey;
}

/** A map with no other keys. A key with nothing after it counts as an empty map. */
export function mapOf<E extends v.ObjectEntries>(
  entries: E,
  { required = {}, onUnknown = unknownKey }: MapOptions = {},
) {
  const known = Object.keys(entries);
  return v.pipe(
    v.unknown(),
    v.transform((given): unknown => given ?? {}),
    refusing((given) => {
      if (!isRecord(given)) return refusal('must be a map', 'Write it as key: value.');
      const stranger = Object.keys(given).find((key) => !known.includes(key));
      if (stranger !== undefined) return onUnknown(stranger, known);
      const lacking = Object.entries(required).find(([key]) => (given[key] ?? null) === null);
      return lacking && refusal(`has no ${lacking[0]}`, lacking[1]);
    }),
    v.object(entries),
  );
}

/** Throws the first mistake, with its place in the file. */
export function parseFile<S extends v.GenericSchema>(schema: S, content: unknown, file: string): v.InferOutput<S> {
  const result = v.safeParse(schema, content, { abortEarly: true });
  if (result.success) return result.output;
  const [{ path = [], message }] = result.issues;
  const place = path.map(({ key }) => (typeof key === 'number' ? `[${key}]` : `.${String(key)}`)).join('');
  const [problem, nextStep] = JSON.parse(message) as [string, string | null];
  throw new DoctorError(`${file}: ${place.slice(1) || 'the file'} ${problem}.`, nextStep ?? undefined);
}
