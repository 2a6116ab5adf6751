import { Namespace } from '../../resources/kinds/core.js';
import { IP } from '../../resources/kinds/kubevirt.js';
import { TENANT_DOMAIN } from '../../resources/labels.js';
import { need, scopeOf } from '../../snapshot/needs.js';
import type { Need } from '../../snapshot/needs.js';

/** Past this, one list is quicker than a request for each VM. */
const MOST_ADDRESSES = 12;

/**
 * Namespaces and addresses are cluster-scoped, and as many as the fleet is large. A run in one namespace gets all
 * that it uses of them from these smaller requests. Undefined when there are none.
 */
export async function tenantParts(
  request: Need,
  namespace: string | undefined,
  machineNames: () => Promise<readonly string[] | undefined>,
): Promise<Need[] | undefined> {
  if (!namespace || Object.keys(scopeOf(request)).length > 0) return undefined;
  if (request.kind.id === Namespace.id)
    return [need(Namespace, { name: namespace }), need(Namespace, { labels: `!${TENANT_DOMAIN}` })];
  const names = request.kind.id === IP.id ? await machineNames() : undefined;
  if (!names || names.length > MOST_ADDRESSES) return undefined;
  return names.map((name) => need(IP, { name: `${name}.${namespace}` }));
}
