import { pluralOf } from '../resources/foreign-kinds.js';
import { describeKind } from '../resources/kind.js';
import type { Kind } from '../resources/kind.js';
import { Field, open, reduced } from '../resources/shape.js';
import type { Fields, Shape } from '../resources/shape.js';
import { groupBy, isRecord } from '../support/collections.js';
import type { Path } from './expression.js';

/** Whether a field survives redaction as it is. A rule that named any other would quietly never match. */
export function keeps(shape: Shape, path: Path): boolean {
  const [key, ...rest] = path;
  const inFields = (fields: Fields, otherwise: boolean) => {
    const field = key !== undefined && Object.hasOwn(fields, key) ? fields[key] : undefined;
    return field ? keeps(field, rest) : key === undefined || otherwise;
  };
  if (Array.isArray(shape)) return true;
  if (!(shape instanceof Field)) return inFields(shape as Fields, false);
  const { rule } = shape;
  if (rule.is === 'object') return inFields(rule.fields, rule.rest === 'kept');
  return 'of' in rule ? keeps(rule.of, rule.is === 'map' ? rest : path) : rule.is !== 'omitted';
}

function pick(value: unknown, paths: readonly Path[]): unknown {
  if (paths.some((path) => path.length === 0)) return value;
  if (!isRecord(value)) return undefined;
  const picked = [...groupBy(paths, ([key]) => key)]
    .filter(([key]) => Object.hasOwn(value, key))
    .map(([key, beneath]) => [key, pick(value[key], beneath.map(withoutFirst))]);
  return Object.fromEntries(picked);
}

const withoutFirst = (path: Path) => path.slice(1);

interface Named {
  readonly apiVersion: string;
  readonly kind: string;
  readonly plural?: string;
  readonly clusterScoped?: boolean;
}

/** A kind that only house rules know. Of its spec, just the fields that they name are kept. */
export function houseKind(
  { apiVersion, kind, plural = pluralOf(kind), clusterScoped }: Named,
  paths: readonly Path[],
): Kind {
  const inSpec = paths.filter(([part]) => part === 'spec').map(withoutFirst);
  const spec = reduced((raw) => pick(raw, inSpec), open({}));
  return describeKind({ apiVersion, kind, plural, clusterScoped, keepsWriters: true, fields: { spec } });
}
