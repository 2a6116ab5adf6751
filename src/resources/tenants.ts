import type { HelmRelease } from './kinds/helm-release.js';
import { ROOT_TENANT } from './kinds/tenant-clusters.js';
import { labelledApplication } from './labels.js';
import type { ObjectRef } from './object.js';

/** The namespace that a Tenant owns. Its release lives in its parent's. */
export function namespaceOfTenant(tenant: HelmRelease): string {
  const { namespace, name } = tenant.metadata;
  return namespace === ROOT_TENANT ? name : `${namespace}-${labelledApplication(tenant)?.name}`;
}

export function parentNamespaceOf(namespace: string): string | undefined {
  const parent = namespace.slice(0, Math.max(0, namespace.lastIndexOf('-')));
  if (namespace === ROOT_TENANT || !parent) return undefined;
  return parent === 'tenant' ? ROOT_TENANT : parent;
}

/** `tenant-a-b` is Tenant b in namespace tenant-a; `tenant-a` is Tenant a in tenant-root. A tenant's name has no dash. */
export const tenantOf = (namespace: string): { namespace: string; name: string } => ({
  namespace: parentNamespaceOf(namespace) ?? ROOT_TENANT,
  name: namespace.slice(namespace.lastIndexOf('-') + 1),
});

/** The Tenant that owns a namespace, as the apps API presents it. */
export const tenantRefOf = (namespace: string): ObjectRef => ({
  apiVersion: 'apps.cozystack.io/v1alpha1',
  kind: 'Tenant',
  ...tenantOf(namespace),
});
