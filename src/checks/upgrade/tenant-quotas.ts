import type { HelmRelease } from '../../resources/kinds/helm-release.js';
import { labelledApplication } from '../../resources/labels.js';
import { parseQuantity } from '../../resources/quantity.js';
import { derived } from '../../snapshot/snapshot.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { groupBy } from '../../support/collections.js';
import { listOf } from '../../support/words.js';
import { releasesOfKind } from './subjects.js';

const ROOT = 'tenant-root';

const quotasOf = (tenant: HelmRelease) => tenant.spec?.values?.resourceQuotas ?? {};

/** The namespace that a Tenant owns. Its release lives in its parent's. */
function namespaceOf(tenant: HelmRelease): string {
  const { namespace, name } = tenant.metadata;
  return namespace === ROOT ? name : `${namespace}-${labelledApplication(tenant)?.name}`;
}

function parentOf(namespace: string): string | undefined {
  const parent = namespace.slice(0, Math.max(0, namespace.lastIndexOf('-')));
  if (namespace === ROOT || !parent) return undefined;
  return parent === 'tenant' ? ROOT : parent;
}

/** A quota is charged to the nearest ancestor that has one. */
const chargedTo = derived((snapshot) => {
  const bounded = releasesOfKind(snapshot, 'Tenant').filter((tenant) => Object.keys(quotasOf(tenant)).length > 0);
  const pools = new Set(bounded.map(namespaceOf));
  return groupBy(bounded, (tenant) => {
    let ancestor = parentOf(namespaceOf(tenant));
    while (ancestor && !pools.has(ancestor)) ancestor = parentOf(ancestor);
    return ancestor;
  });
});

/** The resources of which a tenant's descendants reserve more than it has. */
export function overcommitments(snapshot: Snapshot, tenant: HelmRelease): { resource: string; fact: string }[] {
  const descendants = chargedTo(snapshot).get(namespaceOf(tenant)) ?? [];
  return Object.entries(quotasOf(tenant)).flatMap(([resource, budget]) => {
    const takers = descendants.filter((descendant) => quotasOf(descendant)[resource] !== undefined);
    const total = takers.reduce((sum, taker) => sum + (parseQuantity(quotasOf(taker)[resource]) ?? 0), 0);
    if (Number(total.toPrecision(15)) <= (parseQuantity(budget) ?? Infinity)) return [];
    const shares = takers.map((taker) => `${quotasOf(taker)[resource]} for ${namespaceOf(taker)}`);
    return { resource, fact: `${resource}: it has ${budget}, against ${listOf(shares)}.` };
  });
}
