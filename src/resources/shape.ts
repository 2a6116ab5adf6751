/**
 * A shape lists the fields of an object that the doctor keeps. The projection drops the rest, and any
 * listed field of the wrong type, so the TypeScript type inferred from a shape is true at run time.
 *
 * An object literal keeps only its keys, and `[shape]` is a list.
 */
export type Shape = Field<unknown> | Fields | readonly [Shape];
export interface Fields {
  readonly [key: string]: Shape;
}

export type Rule =
  | { is: 'text' | 'download' | 'number' | 'flag' | 'scalar' | 'verbatim' | 'omitted' | 'annotations' }
  | { is: 'map'; of: Shape }
  | { is: 'nullable'; of: Shape }
  | { is: 'object'; fields: Fields; rest: 'kept' | 'tokens' }
  | { is: 'freeForm'; of: Shape }
  | { is: 'reduced'; of: Shape; reduce: (raw: unknown) => unknown };

export class Field<T> {
  declare readonly type: T;
  constructor(readonly rule: Rule) {}
}

export type Infer<S> =
  S extends Field<infer T>
    ? T
    : S extends readonly [infer Item]
      ? readonly Infer<Item>[]
      : { readonly [K in keyof S]?: Infer<S[K]> };

export type StringMap = Readonly<Record<string, string>>;

/** A string. URLs in it lose their credentials and query. */
export const text = new Field<string>({ is: 'text' });
/** A tenant's URL of a file. Only its host and the file's name are kept, also in messages. */
export const download = new Field<string>({ is: 'download' });
export const number = new Field<number>({ is: 'number' });
export const flag = new Field<boolean>({ is: 'flag' });
/** A quantity, a port or a percentage: Kubernetes writes them either way. */
export const scalar = new Field<string | number>({ is: 'scalar' });
/** Kept byte for byte. Only for data that holds no credential by design. */
export const verbatim = <T>() => new Field<T>({ is: 'verbatim' });
/** Dropped, even from an `open` object. */
export const omitted = new Field<never>({ is: 'omitted' });
/** Keys are kept. Values are kept for the keys in `annotations.ts` and become tokens for the rest. */
export const annotations = new Field<StringMap>({ is: 'annotations' });

export const mapOf = <const S extends Shape>(of: S) => new Field<Readonly<Record<string, Infer<S>>>>({ is: 'map', of });
export const labels = mapOf(text);

/** Where an explicit null means something else than absence. */
export const nullable = <const S extends Shape>(of: S) => new Field<Infer<S> | null>({ is: 'nullable', of });

/** Also keeps unlisted fields, for a human reader. For what controllers write, never for what users do. */
export const open = <const F extends Fields>(fields: F) => new Field<Infer<F>>({ is: 'object', fields, rest: 'kept' });

/** Also keeps the structure of unlisted fields, with each string replaced by a token that preserves equality. */
export const compared = <const F extends Fields>(fields: F) =>
  new Field<Infer<F>>({ is: 'object', fields, rest: 'tokens' });

/** A place where users put anything. What is dropped from it is also scrubbed from messages. */
export const freeForm = <const S extends Shape>(of: S) => new Field<Infer<S>>({ is: 'freeForm', of });

/** Passes the raw value through `reduce` first, which must give the same again for its own result. */
export const reduced = <const S extends Shape>(reduce: (raw: unknown) => unknown, of: S) =>
  new Field<Infer<S>>({ is: 'reduced', of, reduce });

/** What stands in for a string that may be compared but not shown. */
export const TOKEN_PREFIX = 'redacted-';
export const isToken = (value: unknown): value is string => typeof value === 'string' && /^redacted-\d+$/.test(value);
