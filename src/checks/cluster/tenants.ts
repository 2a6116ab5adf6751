import { ROOT_TENANT } from '../../resources/kinds/tenant-clusters.js';

/** `tenant-a-b` is Tenant b in namespace tenant-a; `tenant-a` is Tenant a in tenant-root. A tenant's name has no dash. */
export function tenantOf(namespace: string): { namespace: string; name: string } {
  const parts = namespace.split('-');
  return { namespace: parts.length > 2 ? parts.slice(0, -1).join('-') : ROOT_TENANT, name: parts.at(-1) ?? '' };
}
