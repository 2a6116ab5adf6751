import { getOrAdd } from '../support/collections.js';
import { definedKind, describeKind } from './kind.js';
import type { Kind } from './kind.js';
import { CONDITION, groupOf, kindIdOf } from './object.js';
import type { KubeObject, ObjectRef } from './object.js';
import { number, text } from './shape.js';
import type { Infer } from './shape.js';

type Type = Pick<ObjectRef, 'apiVersion' | 'kind'>;

/** Kinds that may hold a credential, and the groups whose every list makes cozystack-api list all releases. */
export const isOffLimits = ({ apiVersion, kind }: Type): boolean =>
  /secret/i.test(kind) || /^(apps|core|sdn)\.cozystack\.io$/.test(groupOf(apiVersion));

/** Kubernetes' own guess, which nearly every CRD follows. */
export function pluralOf(kind: string): string {
  const word = kind.toLowerCase();
  if (/[^aeiou]y$/.test(word)) return `${word.slice(0, -1)}ies`;
  return /(s|x|ch|sh)$/.test(word) ? `${word}es` : `${word}s`;
}

const BUILT_IN_GROUP = /^[^.]*$|\.k8s\.io$/;
const SETTINGS_GROUP =
  /^(monitoring\.coreos\.com|cilium\.io|k8s\.cni\.cncf\.io|instancetype\.kubevirt\.io|strategy\.backups\.cozystack\.io)$/;

/** Configuration, which has no health of its own to report. */
export const isConfiguration = ({ apiVersion, kind }: Type): boolean =>
  BUILT_IN_GROUP.test(groupOf(apiVersion)) ||
  SETTINGS_GROUP.test(groupOf(apiVersion)) ||
  /(Template|Class)$/.test(kind);

// An unknown status may hold anything, so only what the conventions read is kept.
const CONVENTIONAL = { conditions: [CONDITION], observedGeneration: number, phase: text, message: text } as const;
export type Conventional = KubeObject & { readonly status?: Infer<typeof CONVENTIONAL> };

// Both parts come from a cluster, and end up in a request's path.
const WELL_FORMED = /^[a-z0-9]+([.-][a-z0-9]+)*\/[a-z0-9]+ [A-Z][A-Za-z0-9]*$/;

const known = new Map<string, Kind<Conventional> | undefined>();

/** How to read a kind that a release renders and the product does not define. Undefined if it is not to be read. */
export function foreignKind(type: Type): Kind<Conventional> | undefined {
  const { apiVersion, kind } = type;
  if (definedKind(kindIdOf(type))) return undefined;
  const name = `${apiVersion} ${kind}`;
  return getOrAdd(known, name, () =>
    WELL_FORMED.test(name) && !isOffLimits(type) && !isConfiguration(type)
      ? describeKind({ apiVersion, kind, plural: pluralOf(kind), fields: { status: CONVENTIONAL } })
      : undefined,
  );
}
