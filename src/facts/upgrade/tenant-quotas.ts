import type { HelmRelease } from '../../resources/kinds/helm-release.js';
import { parseQuantity } from '../../resources/quantity.js';
import { namespaceOfTenant, parentNamespaceOf } from '../../resources/tenants.js';
import { derived } from '../../snapshot/snapshot.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { groupBy } from '../../support/collections.js';
import { listOf } from '../../support/words.js';
import { releasesOfKind } from './subjects.js';

const quotasOf = (tenant: HelmRelease) => tenant.spec?.values?.resourceQuotas ?? {};

/** A quota is charged to the nearest ancestor that has one. */
const chargedTo = derived((snapshot) => {
  const bounded = releasesOfKind(snapshot, 'Tenant').filter((tenant) => Object.keys(quotasOf(tenant)).length > 0);
  const pools = new Set(bounded.map(namespaceOfTenant));
  return groupBy(bounded, (tenant) => {
    let ancestor = parentNamespaceOf(namespaceOfTenant(tenant));
    while (ancestor && !pools.has(ancestor)) ancestor = parentNamespaceOf(ancestor);
    return ancestor;
  });
});

/** The resources of which a tenant's descendants reserve more than it has. */
export function overcommitments(snapshot: Snapshot, tenant: HelmRelease): { resource: string; fact: string }[] {
  const descendants = chargedTo(snapshot).get(namespaceOfTenant(tenant)) ?? [];
  return Object.entries(quotasOf(tenant)).flatMap(([resource, budget]) => {
    const takers = descendants.filter((descendant) => quotasOf(descendant)[resource] !== undefined);
    const total = takers.reduce((sum, taker) => sum + (parseQuantity(quotasOf(taker)[resource]) ?? 0), 0);
    if (Number(total.toPrecision(15)) <= (parseQuantity(budget) ?? Infinity)) return [];
    const shares = takers.map((taker) => `${quotasOf(taker)[resource]} for ${namespaceOfTenant(taker)}`);
    return { resource, fact: `${resource}: it has ${budget}, against ${listOf(shares)}.` };
  });
}
