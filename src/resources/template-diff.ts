import { isRecord, unique } from '../support/collections.js';
import { shorten } from '../support/words.js';
import { parseQuantity } from './quantity.js';
import { isToken } from './shape.js';

export interface Change {
  readonly path: readonly string[];
  readonly before: unknown;
  readonly after: unknown;
}

// Null, empty and absent are alike: old revisions hold `creationTimestamp: null` and `resources: {}`.
function isBlank(value: unknown): boolean {
  if (Array.isArray(value)) return value.length === 0;
  return isRecord(value) ? Object.values(value).every(isBlank) : value === undefined || value === null || value === '';
}

const nameIn = (item: unknown) => (isRecord(item) && typeof item.name === 'string' ? item.name : undefined);

function listChanges(before: readonly unknown[], after: readonly unknown[], path: readonly string[]): Change[] {
  const keyed = (items: readonly unknown[]) =>
    new Map(items.map((item, index) => [nameIn(item) ?? String(index), item]));
  const [old, now] = [keyed(before), keyed(after)];
  const changes = unique([...old.keys(), ...now.keys()]).flatMap((key) => {
    const change = { path: [...path, `[${key}]`], before: old.get(key), after: now.get(key) };
    return old.has(key) && now.has(key) ? diffTemplates(change.before, change.after, change.path) : [change];
  });
  const [oldOrder, newOrder] = [[...old.keys()].join(', '), [...now.keys()].join(', ')];
  return changes.length === 0 && oldOrder !== newOrder ? [{ path, before: oldOrder, after: newOrder }] : changes;
}

/** The differences between two VM templates, as KubeVirt would see them. */
export function diffTemplates(before: unknown, after: unknown, path: readonly string[] = []): Change[] {
  // The specs are mostly the same, and this finds that much faster than the walk below.
  const isSame = path.length === 1 ? JSON.stringify(before) === JSON.stringify(after) : before === after;
  if (isSame || (isBlank(before) && isBlank(after))) return [];
  if (Array.isArray(before ?? []) && Array.isArray(after ?? []))
    return listChanges((before ?? []) as unknown[], (after ?? []) as unknown[], path);
  const [old, now] = [before ?? {}, after ?? {}];
  if (isRecord(old) && isRecord(now)) {
    return unique([...Object.keys(old), ...Object.keys(now)])
      .sort()
      .flatMap((key) => diffTemplates(old[key], now[key], [...path, key]));
  }
  const isQuantity = path.includes('resources') || path.includes('memory');
  if (isQuantity && parseQuantity(before) !== undefined && parseQuantity(before) === parseQuantity(after)) return [];
  return [{ path, before, after }];
}

function pathText({ path }: Change): string {
  const [root, section, key] = path;
  if (root === 'metadata' && key) return `${section === 'labels' ? 'label' : 'annotation'} ${key}`;
  return path.join('.').replaceAll('.[', '[');
}

const shown = (value: unknown) =>
  isBlank(value) || typeof value === 'object' || isToken(value)
    ? undefined
    : shorten(JSON.stringify(value).replace(/^"|"$/g, ''), 60);

/** `+ annotation a: 1`, `- spec.volumes[b]` or `~ spec.domain.memory.guest: 4Gi → 8Gi`. A hidden value stays hidden. */
export function describeChange(change: Change): string {
  const { before, after } = change;
  const line = (sign: string, value: string | undefined) => `${sign} ${pathText(change)}${value ? `: ${value}` : ''}`;
  if (isBlank(before) && after !== undefined) return line('+', shown(after));
  if (isBlank(after)) return line('-', shown(before));
  return line('~', shown(before) && shown(after) ? `${shown(before)} → ${shown(after)}` : 'changed (value hidden)');
}
