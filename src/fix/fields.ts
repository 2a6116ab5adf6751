import { isDeepStrictEqual } from 'node:util';
import { isRecord, unique } from '../support/collections.js';

/** Keys, and indexes into lists. */
export type Path = readonly (string | number)[];

/** One value that a change replaces. Without `from` it is added, and without `to` removed. */
export interface Field {
  readonly path: Path;
  readonly from?: unknown;
  readonly to?: unknown;
  /** How many of the maps above it the change makes. An undo removes them again if they are left empty. */
  readonly madeParents?: number;
  /** Its values hold a credential, and are left out. */
  readonly withheld?: boolean;
}

type Container = Record<string | number, unknown>;

const isContainer = (value: unknown): value is Container => typeof value === 'object' && value !== null;

export const valueAt = (root: unknown, path: Path): unknown =>
  path.reduce((at, key) => (isContainer(at) && Object.hasOwn(at, key) ? at[key] : undefined), root);

/** A copy with that value, or without it if undefined. */
export function withValue(root: unknown, [key, ...rest]: Path, value: unknown): unknown {
  if (key === undefined) return value;
  const inner = withValue(valueAt(root, [key]), rest, value);
  if (Array.isArray(root)) return root.with(Number(key), inner);
  const others = Object.entries(isRecord(root) ? root : {}).filter(([name]) => name !== key);
  return Object.fromEntries(inner === undefined ? others : [...others, [key, inner]]);
}

/** RFC 7386. */
export function merged(target: unknown, patch: unknown): unknown {
  if (!isRecord(patch)) return patch ?? undefined;
  return Object.entries(patch).reduce(
    (result, [key, value]) => withValue(result, [key], merged(valueAt(result, [key]), value)),
    (isRecord(target) ? target : {}) as unknown,
  );
}

/** The smallest values that differ. A list that changes its length is one value. */
export function differences(before: unknown, after: unknown, path: Path = [], made = 0): Field[] {
  if (isDeepStrictEqual(before, after)) return [];
  const inside = (keys: Path, more: number) =>
    keys.flatMap((key) => differences(valueAt(before, [key]), valueAt(after, [key]), [...path, key], more));
  if (isRecord(before) && isRecord(after)) return inside(unique([...Object.keys(before), ...Object.keys(after)]), 0);
  if (before === undefined && isRecord(after) && Object.keys(after).length > 0)
    return inside(Object.keys(after), made + 1);
  if (Array.isArray(before) && Array.isArray(after) && before.length === after.length)
    return inside([...before.keys()], 0);
  return [{ path, from: before, to: after, ...(made > 0 && { madeParents: made }) }];
}

/** The entries that a list gains and loses. Undefined for other values. */
export function listChange({ from = [], to = [] }: Field): { gains: unknown[]; loses: unknown[] } | undefined {
  if (!Array.isArray(from) || !Array.isArray(to)) return undefined;
  const without = (all: unknown[], others: unknown[]) =>
    all.filter((one) => !others.some((other) => isDeepStrictEqual(one, other)));
  return { gains: without(to, from), loses: without(from, to) };
}

/** The merge patch that gives an object those fields as `wanted` has them. It can only replace a list whole. */
export function mergePatchFor(wanted: unknown, fields: readonly Field[]): object {
  return fields.reduce((patch: object, { path }) => {
    const list = path.findIndex((key) => typeof key === 'number');
    const reach = list < 0 ? path : path.slice(0, list);
    return withValue(patch, reach, valueAt(wanted, reach) ?? null) as object;
  }, {});
}

/** A copy with the field as it was before. */
export function restored(object: unknown, { path, from, madeParents = 0 }: Field): unknown {
  let result = withValue(object, path, from);
  for (let up = 1; up <= madeParents; up++) {
    const parent = path.slice(0, -up);
    if (isDeepStrictEqual(valueAt(result, parent), {})) result = withValue(result, parent, undefined);
  }
  return result;
}

/** `metadata.annotations["helm.sh/resource-policy"]` */
export const pathText = (path: Path): string =>
  path
    .map((key) => (typeof key === 'string' && /^\w+$/.test(key) ? `.${key}` : `[${JSON.stringify(key)}]`))
    .join('')
    .replace(/^\./, '');
