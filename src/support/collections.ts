export type Maybe<T> = T | false | null | undefined | '' | 0;

/** Drops the blanks left by `condition && value`. */
export const present = <T>(items: readonly Maybe<T>[]): T[] => items.filter(Boolean) as T[];

export const unique = <T>(items: Iterable<T>): T[] => [...new Set(items)];

export function uniqueBy<T>(items: Iterable<T>, keyOf: (item: T) => unknown): T[] {
  const first = new Map<unknown, T>();
  for (const item of items) getOrAdd(first, keyOf(item), () => item);
  return [...first.values()];
}

export function getOrAdd<K, V>(map: Map<K, V>, key: K, make: () => V): V {
  const known = map.get(key);
  if (known !== undefined || map.has(key)) return known as V;
  const made = make();
  map.set(key, made);
  return made;
}

/** Items whose key is undefined are left out. */
export function groupBy<T, K>(items: Iterable<T>, keyOf: (item: T) => K | undefined): Map<K, T[]> {
  const groups = new Map<K, T[]>();
  for (const item of items) {
    const key = keyOf(item);
    if (key !== undefined) getOrAdd(groups, key, () => []).push(item);
  }
  return groups;
}

/** The starting items and all that `next` leads to, each once. */
export function reachable<T>(start: Iterable<T>, next: (item: T) => Iterable<T>): Set<T> {
  const seen = new Set(start);
  for (const item of seen) for (const other of next(item)) seen.add(other);
  return seen;
}

/** Orders by code unit: unlike localeCompare, the same on every machine. */
export const compareText = (a: string, b: string): number => (a < b ? -1 : a > b ? 1 : 0);

export const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);
