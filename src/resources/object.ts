import { getOrAdd, isRecord } from '../support/collections.js';
import { annotations, flag, freeForm, labels, number, open, reduced, text, verbatim } from './shape.js';
import type { Fields, Infer } from './shape.js';

// An editor or a converter may drop the quotes of "False", and a fault must not vanish with them.
const conditionStatus = (raw: unknown) => (raw === true ? 'True' : raw === false ? 'False' : raw);

export const CONDITION = open({
  type: text,
  status: reduced(conditionStatus, text),
  reason: text,
  message: text,
  observedGeneration: number,
  lastTransitionTime: text,
  lastUpdateTime: text,
});
export type Condition = Infer<typeof CONDITION>;

/** A status is kept whole. List the fields that checks read, to give them a type. */
export const status = <const F extends Fields>(fields: F) =>
  open({ conditions: [CONDITION] as const, observedGeneration: number, ...fields });

export const METADATA = {
  name: text,
  namespace: text,
  uid: text,
  generation: number,
  creationTimestamp: text,
  deletionTimestamp: text,
  deletionGracePeriodSeconds: number,
  labels,
  annotations: freeForm(annotations),
  finalizers: [text],
  ownerReferences: [{ apiVersion: text, kind: text, name: text, uid: text, controller: flag }],
} as const;

/** Ownership is half of an object's bytes. Only which top-level parts and which annotations a writer owns is kept. */
function coarseOwnership(raw: unknown): unknown {
  if (!isRecord(raw)) return undefined;
  const emptied = (fields: object) => Object.fromEntries(Object.keys(fields).map((key) => [key, {}]));
  const owned = isRecord(raw['f:metadata']) ? raw['f:metadata']['f:annotations'] : undefined;
  return { ...emptied(raw), ...(isRecord(owned) && { 'f:metadata': { 'f:annotations': emptied(owned) } }) };
}

interface Ownership {
  readonly 'f:spec'?: object;
  readonly 'f:status'?: object;
  readonly 'f:metadata'?: { readonly 'f:annotations'?: object };
}

export const MANAGED_FIELDS = [
  {
    manager: text,
    operation: text,
    time: text,
    subresource: text,
    fieldsV1: reduced(coarseOwnership, verbatim<Ownership>()),
  },
] as const;

export interface KubeObject {
  readonly apiVersion: string;
  readonly kind: string;
  readonly metadata: Infer<typeof METADATA> & {
    readonly name: string;
    readonly managedFields?: Infer<typeof MANAGED_FIELDS>;
  };
  readonly status?: { readonly conditions?: readonly Condition[]; readonly observedGeneration?: number };
}

export interface ObjectRef {
  readonly apiVersion: string;
  readonly kind: string;
  readonly namespace?: string;
  readonly name: string;
}

/** An object, or the name of one that may not have been read. */
export type Referent = KubeObject | ObjectRef;

export function refOf(object: Referent): ObjectRef {
  const { namespace, name } = 'metadata' in object ? object.metadata : object;
  return { apiVersion: object.apiVersion, kind: object.kind, ...(namespace && { namespace }), name };
}

export const groupOf = (apiVersion: string): string => apiVersion.slice(0, Math.max(0, apiVersion.indexOf('/')));

// Every look-up asks for one, and a string that is built anew must be hashed anew.
const kindIds = new Map<string, Map<string, string>>();

/** `Cluster.postgresql.cnpg.io`: a kind's name alone is ambiguous. */
export function kindIdOf({ apiVersion, kind }: { apiVersion: string; kind: string }): string {
  const known = kindIds.get(apiVersion)?.get(kind);
  if (known) return known;
  const group = groupOf(apiVersion);
  const id = group ? `${kind}.${group}` : kind;
  getOrAdd(kindIds, apiVersion, () => new Map<string, string>()).set(kind, id);
  return id;
}

/** `tenant-a/web`, or the name alone when cluster-scoped. */
export function pathOf(object: Referent): string {
  const { namespace, name } = 'metadata' in object ? object.metadata : object;
  return namespace ? `${namespace}/${name}` : name;
}

/** Identifies an object across API versions. */
export const keyOf = (object: Referent): string => `${kindIdOf(object)}/${pathOf(object)}`;

/** `Deployment tenant-a/web`, for sentences. */
export const nameOf = (object: Referent): string => `${object.kind} ${pathOf(object)}`;

export const isDeleting = (object: KubeObject): boolean => Boolean(object.metadata.deletionTimestamp);
export const labelOf = (object: KubeObject | undefined, key: string): string | undefined =>
  object?.metadata.labels?.[key];
export const annotationOf = (object: KubeObject | undefined, key: string): string | undefined =>
  object?.metadata.annotations?.[key];
