import { PackageSource } from '../../resources/kinds/cozystack.js';
import type { Package } from '../../resources/kinds/cozystack.js';
import type { Snapshot } from '../../snapshot/snapshot.js';

export interface Installed {
  readonly component: string;
  readonly namespace: string;
  readonly release: string;
  readonly privileged: boolean;
}

export const variantNameOf = ({ spec }: Package): string => spec?.variant || 'default';

/** The releases that the operator writes for a Package. */
export function installedBy(snapshot: Snapshot, owner: Package): Installed[] {
  const source = snapshot.get(PackageSource, undefined, owner.metadata.name);
  const variant = source?.spec?.variants?.find(({ name }) => name === variantNameOf(owner));
  return (variant?.components ?? []).flatMap(({ name, install }) => {
    if (!name || !install?.namespace || owner.spec?.components?.[name]?.enabled === false) return [];
    const { namespace, releaseName, privileged = false } = install;
    return { component: name, namespace, release: releaseName || name, privileged };
  });
}

/** The migration that hands the tenants' etcd clusters to the new operator, after a snapshot of each. */
export const ETCD_ADOPTION = 50;
