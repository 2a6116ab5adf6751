import { Namespace } from '../../resources/kinds/core.js';
import type { IPAddressPool } from '../../resources/kinds/metallb.js';
import type { Service } from '../../resources/kinds/network.js';
import { annotationOf, isDeleting } from '../../resources/object.js';
import { selects } from '../../resources/selectors.js';
import type { Snapshot } from '../../snapshot/snapshot.js';

export const awaitsAddress = (service: Service): boolean =>
  service.spec?.type === 'LoadBalancer' && !service.status?.loadBalancer?.ingress?.length && !isDeleting(service);

export const settingOf = (service: Service, name: string): string | undefined =>
  annotationOf(service, `metallb.io/${name}`) ?? annotationOf(service, `metallb.universe.tf/${name}`);

export function admits({ spec }: IPAddressPool, { metadata }: Service, snapshot: Snapshot): boolean {
  const { namespaces = [], namespaceSelectors = [], serviceSelectors = [] } = spec?.serviceAllocation ?? {};
  const home = snapshot.get(Namespace, undefined, metadata.namespace);
  const admitsNamespace =
    namespaces.length + namespaceSelectors.length === 0 ||
    namespaces.includes(metadata.namespace ?? '') ||
    namespaceSelectors.some((selector) => !home || selects(selector, home.metadata.labels));
  return (
    admitsNamespace &&
    (serviceSelectors.length === 0 || serviceSelectors.some((selector) => selects(selector, metadata.labels)))
  );
}
