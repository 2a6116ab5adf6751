import { isRecord } from '../support/collections.js';
import { sha256 } from '../support/sha256.js';
import type { ApplicationDefinition } from './kinds/cozystack.js';

/** On the pod template of cozystack-api: cozystack-controller's digest of all definitions. */
export const CONFIG_HASH = 'cozystack.io/config-hash';
export const RELEASE_ANNOTATION_PREFIX = 'release.cozystack.io/';

/** The controller's Go types, oldest first. Each adds keys to the one before. */
export const HASH_SHAPES = ['A', 'B', 'C', 'D'] as const;
export type HashShape = (typeof HASH_SHAPES)[number];

type GoType = 'string' | 'int' | 'bool' | 'map' | Struct | readonly [GoType];
type Struct = ReadonlyMap<string, GoField>;
interface GoField {
  readonly type: GoType;
  /** `empty` is omitempty on a value, `absent` omitempty on a pointer, `null` a pointer without it. */
  readonly omit?: 'empty' | 'absent' | 'null';
  readonly since?: HashShape;
}

const struct = (fields: Record<string, GoField>): Struct => new Map(Object.entries(fields));
const always = (type: GoType = 'string'): GoField => ({ type });
const optional = (type: GoType = 'string', since?: HashShape): GoField => ({ type, omit: 'empty', since });

const SELECTOR = struct({
  matchLabels: optional('map'),
  matchExpressions: optional([struct({ key: always(), operator: always(), values: optional(['string']) })]),
  resourceNames: optional(['string']),
});
const SELECTORS = always(struct({ exclude: optional([SELECTOR]), include: optional([SELECTOR]) }));
const CHART_REF = struct({ apiVersion: optional(), kind: always(), name: always(), namespace: optional() });
const HEALTH_CHECK = struct({
  apiVersion: always(),
  kind: always(),
  current: always(),
  inProgress: optional(),
  failed: optional(),
});
const DASHBOARD = struct({
  singular: always(),
  plural: always(),
  name: optional(),
  singularResource: optional('bool'),
  weight: optional('int'),
  description: optional(),
  icon: optional(),
  category: always(),
  tags: optional(['string']),
  tabs: optional(['string']),
  keysOrder: optional([['string']]),
  module: optional('bool'),
});
const CONSUMPTION = struct({
  exempt: optional('bool'),
  let: optional([struct({ name: always(), expression: always() })]),
  resources: optional('map'),
});
const SPEC = struct({
  application: always(struct({ kind: always(), openAPISchema: always(), plural: always(), singular: always() })),
  release: always(
    struct({
      chartRef: { type: CHART_REF, omit: 'null' },
      labels: optional('map'),
      prefix: always(),
      waitStrategy: optional('string', 'B'),
      healthCheckExprs: optional([HEALTH_CHECK], 'B'),
    }),
  ),
  secrets: SELECTORS,
  services: SELECTORS,
  ingresses: SELECTORS,
  dashboard: { type: DASHBOARD, omit: 'absent' },
  consumption: { type: CONSUMPTION, omit: 'absent', since: 'D' },
});
const VIEW = struct({ name: always(), spec: always(SPEC), annotations: optional('map', 'C') });

const isList = (type: GoType): type is readonly [GoType] => Array.isArray(type);
const byUtf8 = (a: string, b: string) => Buffer.compare(Buffer.from(a), Buffer.from(b));
const isEmpty = (value: unknown) => !value || (typeof value === 'object' && Object.keys(value).length === 0);

const goString = (value: unknown) =>
  JSON.stringify(typeof value === 'string' ? value : '').replace(
    /[<>&\u2028\u2029]/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );

function encodeField(key: string, { type, omit, since = 'A' }: GoField, value: unknown, shape: HashShape): string[] {
  const isAbsent = value === undefined || value === null;
  if (since > shape || (omit === 'empty' && isEmpty(value)) || (omit === 'absent' && isAbsent)) return [];
  return [`"${key}":${omit === 'null' && isAbsent ? 'null' : encode(type, value, shape)}`];
}

// The text is built directly, because JavaScript objects reorder keys that look like integers.
function encode(type: GoType, value: unknown, shape: HashShape): string {
  if (type === 'string') return goString(value);
  if (type === 'int' || type === 'bool') return JSON.stringify(value);
  if (isList(type))
    return Array.isArray(value) ? `[${value.map((item) => encode(type[0], item, shape)).join(',')}]` : 'null';
  const fields = isRecord(value) ? value : {};
  const members =
    type === 'map'
      ? Object.keys(fields)
          .sort(byUtf8)
          .map((key) => `${goString(key)}:${goString(fields[key])}`)
      : [...type].flatMap(([key, field]) => encodeField(key, field, fields[key], shape));
  return `{${members.join(',')}}`;
}

export const releaseAnnotationsOf = ({ metadata }: ApplicationDefinition): [key: string, value: string][] =>
  Object.entries(metadata.annotations ?? {}).filter(([key]) => key.startsWith(RELEASE_ANNOTATION_PREFIX));

/** The bytes that Go's encoding/json gives for the controller's view of the definitions. */
export function serializeDefinitions(definitions: readonly ApplicationDefinition[], shape: HashShape): string {
  const views = definitions
    .map((one) => ({
      name: one.metadata.name,
      spec: one.spec,
      annotations: Object.fromEntries(releaseAnnotationsOf(one)),
    }))
    .sort((a, b) => byUtf8(a.name, b.name));
  return encode([VIEW], views, shape);
}

export const configHash = (definitions: readonly ApplicationDefinition[], shape: HashShape): string =>
  sha256(serializeDefinitions(definitions, shape));

function unlistedIn(type: GoType, value: unknown, path: string): string[] {
  if (typeof type === 'string') return [];
  if (isList(type)) return Array.isArray(value) ? value.flatMap((item) => unlistedIn(type[0], item, path)) : [];
  return Object.entries(isRecord(value) ? value : {}).flatMap(([key, inner]) => {
    const field = type.get(key);
    return field ? unlistedIn(field.type, inner, `${path}.${key}`) : `${path}.${key}`;
  });
}

/** Keys of a spec that no known shape has. A controller that knows them hashes differently. */
export const unlistedKeys = ({ spec }: ApplicationDefinition): string[] => unlistedIn(SPEC, spec, 'spec');
