import type { Kind } from '../resources/kind.js';
import { isTenantNamespace } from '../resources/labels.js';
import type { KubeObject } from '../resources/object.js';
import { parseSelector, selects } from '../resources/selectors.js';
import { compareText, groupBy, isRecord, present, uniqueBy } from '../support/collections.js';

/** Part of a kind. With no field set, all of it. */
export interface Scope {
  readonly namespace?: string;
  readonly name?: string;
  /** A label selector in text form. */
  readonly labels?: string;
  /** A field selector of the form `path=value`. */
  readonly fields?: string;
}

/** What a check reads. A need without a namespace follows `-n`; one with a namespace is read regardless. */
export interface Need extends Scope {
  readonly kind: Kind;
  /** Of releases: also what they render, of kinds that the product does not define. */
  readonly withRendered?: boolean;
  /** It only explains objects of these kinds, so it is not asked of a cluster that has none of them installed. */
  readonly explains?: readonly Kind[];
}

export const need = (kind: Kind, scope: Scope = {}): Need => ({ kind, ...scope });

const SCOPE_KEYS = ['namespace', 'name', 'labels', 'fields'] as const;

export const scopeOf = (source: Scope): Scope =>
  Object.fromEntries(SCOPE_KEYS.flatMap((key) => (source[key] ? [[key, source[key]]] : [])));

export const contains = (outer: Scope, inner: Scope): boolean =>
  SCOPE_KEYS.every((key) => !outer[key] || outer[key] === inner[key]);

/** Of the needs of one kind, those that no other contains. */
export const widest = (needs: readonly Need[]): Need[] =>
  needs.filter((inner) => !needs.some((outer) => outer !== inner && contains(outer, inner)));

export const within = (wanted: Need, namespace: string | undefined): Need =>
  namespace && !wanted.namespace && !wanted.kind.clusterScoped ? { ...wanted, namespace } : wanted;

/** `deployments.apps cozystack-api in cozy-system` */
export const describeNeed = ({ kind, namespace, name, labels, fields }: Need): string =>
  present([kind.resource, name, namespace && `in ${namespace}`, (labels ?? fields) && `(${labels ?? fields})`]).join(
    ' ',
  );

/** What one run reads. */
export interface ReadPlan {
  /** The namespace given with `-n`. */
  readonly namespace?: string;
  /** One list request each; none contains another. */
  readonly requests: readonly Need[];
  /** Every distinct need, for a user who may list a namespace but not the cluster. */
  readonly needs: readonly Need[];
}

/** Of needs with the same scope, the one that asks for most is kept. */
const breadthOf = ({ withRendered, explains }: Need) => (withRendered ? 2 : explains ? 0 : 1);

export function planReads(declared: readonly Need[], namespace?: string): ReadPlan {
  const needs = uniqueBy(
    declared.toSorted((a, b) => breadthOf(b) - breadthOf(a)).map((wanted) => within(wanted, namespace)),
    describeNeed,
  ).sort((a, b) => compareText(describeNeed(a), describeNeed(b)));
  const requests = [...groupBy(needs, ({ kind }) => kind.id).values()].flatMap(widest);
  return { namespace, requests, needs };
}

function matcher({ namespace, name, labels, fields }: Scope): (object: KubeObject) => boolean {
  const selector = parseSelector(labels ?? '') ?? {};
  const [path, expected] = fields?.split('=') ?? [];
  const valueIn = (object: unknown) =>
    path?.split('.').reduce((at, key) => (isRecord(at) ? at[key] : undefined), object);
  return (object) =>
    (!namespace || object.metadata.namespace === namespace) &&
    (!name || object.metadata.name === name) &&
    (!labels || selects(selector, object.metadata.labels)) &&
    (!fields || valueIn(object) === expected);
}

/** Tells whether a plan asks for an object of that kind, so that a dump yields what a live read would. */
export function askedFor(plan: ReadPlan, kind: Kind): (object: KubeObject) => boolean {
  const matchers = plan.requests.filter((request) => request.kind.id === kind.id).map(matcher);
  return (object) => {
    const tenant = plan.namespace && kind.tenantOf?.(object);
    if (isTenantNamespace(tenant) && tenant !== plan.namespace) return false;
    return matchers.some((matches) => matches(object));
  };
}
