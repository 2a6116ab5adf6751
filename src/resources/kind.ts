import { groupOf, kindIdOf, MANAGED_FIELDS, METADATA, status } from './object.js';
import type { KubeObject, ObjectRef } from './object.js';
import type { Fields, Infer } from './shape.js';

interface KindSpec<T> {
  /** The version that the shape describes. It is read if served; otherwise the server's preferred one is. */
  readonly apiVersion: string;
  readonly kind: string;
  readonly plural: string;
  readonly clusterScoped?: boolean;
  /** Keeps `managedFields`, to date a write. */
  readonly keepsWriters?: boolean;
  /** Objects of this kind that are of no use are dropped by name. */
  readonly keepsName?: (name: string) => boolean;
  /** The namespace that a cluster-scoped object belongs to, if any. Under `-n`, those of other tenants are dropped. */
  tenantOf?(object: T): string | undefined;
}

export interface Kind<T extends KubeObject = KubeObject> extends KindSpec<T> {
  /** `Cluster.postgresql.cnpg.io` */
  readonly id: string;
  readonly group: string;
  /** `clusters.postgresql.cnpg.io`, as kubectl takes it without ambiguity. */
  readonly resource: string;
  readonly shape: Fields;
  is(object: KubeObject | undefined): object is T;
  ref(namespace: string | undefined, name: string): ObjectRef;
}

export type ObjectOf<K> = K extends Kind<infer T> ? T : never;

const defined = new Map<string, Kind>();

/** Of two definitions, one would silently lose its fields to the other's projection. */
function register<K extends Kind>(kind: K): K {
  if (defined.has(kind.id)) throw new Error(`The kind ${kind.id} is defined twice.`);
  defined.set(kind.id, kind);
  return kind;
}

/** The product's own definition of a kind, if it has one. */
export const definedKind = (id: string): Kind | undefined => defined.get(id);

type Definition<F extends Fields> = KindSpec<KubeObject & Infer<F>> & { readonly fields?: F };

/** A kind that is learnt of at run time, from an inventory or a house rule. */
export function describeKind<const F extends Fields = Record<never, never>>(
  spec: Definition<F>,
): Kind<KubeObject & Infer<F>> {
  const { apiVersion, kind, plural, clusterScoped, keepsWriters, fields } = spec;
  const group = groupOf(apiVersion);
  const id = kindIdOf(spec);
  const metadata = keepsWriters ? { ...METADATA, managedFields: MANAGED_FIELDS } : METADATA;
  return {
    ...spec,
    id,
    group,
    resource: group ? `${plural}.${group}` : plural,
    shape: { metadata, ...fields, status: fields?.status ?? status({}) },
    is: (object): object is KubeObject & Infer<F> => object?.kind === kind && kindIdOf(object) === id,
    ref: (namespace, name) => ({ apiVersion, kind, ...(namespace && !clusterScoped && { namespace }), name }),
  };
}

/** Metadata and status are kept for every kind; `fields` lists what else is. */
export const defineKind = <const F extends Fields = Record<never, never>>(
  spec: Definition<F>,
): Kind<KubeObject & Infer<F>> => register(describeKind(spec));
