import { labelOf } from './object.js';
import type { KubeObject } from './object.js';

export const APP_GROUP = 'apps.cozystack.io/application.group';
export const APP_KIND = 'apps.cozystack.io/application.kind';
export const APP_NAME = 'apps.cozystack.io/application.name';
/** helm-controller puts these on all that a release renders. */
export const RELEASE_NAME = 'helm.toolkit.fluxcd.io/name';
export const RELEASE_NAMESPACE = 'helm.toolkit.fluxcd.io/namespace';
export const PACKAGE = 'cozystack.io/package';
export const SHARD_KEY = 'sharding.fluxcd.io/key';

export const SYSTEM_NAMESPACE = 'cozy-system';
export const FLUX_NAMESPACE = 'cozy-fluxcd';

/** The tenant chart puts the tenant's domain in this label of every namespace that it makes. */
export const TENANT_DOMAIN = 'namespace.cozystack.io/host';

export const isTenantNamespace = (namespace: string | undefined): namespace is string =>
  namespace?.startsWith('tenant-') ?? false;

export interface Application {
  readonly kind: string;
  readonly name: string;
}

/** The application that an object's own labels name. The apps API hides those labels on the application itself. */
export function labelledApplication(object: KubeObject | undefined): Application | undefined {
  if (object?.apiVersion === 'apps.cozystack.io/v1alpha1') return { kind: object.kind, name: object.metadata.name };
  const kind = labelOf(object, APP_KIND);
  const name = labelOf(object, APP_NAME);
  return kind && name ? { kind, name } : undefined;
}
