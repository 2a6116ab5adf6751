import type { HelmRelease } from './kinds/helm-release.js';
import type { ObjectRef } from './object.js';

/** A release that installs into a tenant's own Kubernetes cluster. What it names does not live in this one. */
export const isRemote = (release: HelmRelease): boolean => release.spec?.kubeConfig !== undefined;

/** What a release last rendered, hooks excepted. Ids read `<namespace>_<name>_<group>_<Kind>`. */
export function inventoryOf(release: HelmRelease): ObjectRef[] {
  return (release.status?.inventory?.entries ?? []).flatMap(({ id = '', v = 'v1' }) => {
    const [namespace, ...rest] = id.split('_');
    const [group, kind] = rest.splice(-2);
    const name = rest.join('_').replaceAll('__', ':');
    return kind && name ? { apiVersion: group ? `${group}/${v}` : v, kind, ...(namespace && { namespace }), name } : [];
  });
}
