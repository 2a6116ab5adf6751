import { Namespace } from '../../resources/kinds/core.js';
import { HelmRelease } from '../../resources/kinds/helm-release.js';
import { labelOf } from '../../resources/object.js';
import type { StoredApplication } from '../../snapshot/applications.js';
import type { Snapshot } from '../../snapshot/snapshot.js';

/** Each is a release of this name, in the tenant's own namespace or an ancestor's. */
type ServiceName = 'seaweedfs' | 'etcd' | 'ingress' | 'monitoring';

export interface SharedService {
  readonly name: ServiceName;
  readonly namespace: string;
  /** The application does nothing without it. */
  readonly isVital: boolean;
}

const USED_BY: Readonly<Record<string, readonly ServiceName[]>> = {
  Bucket: ['seaweedfs', 'ingress'],
  Harbor: ['seaweedfs', 'ingress'],
  Kubernetes: ['etcd', 'ingress', 'monitoring'],
  SeaweedFS: ['ingress'],
  Monitoring: ['ingress'],
  BootBox: ['ingress'],
};

/** The services that an application's chart points it at. Its namespace's labels say who provides each. */
export function servicesOf(snapshot: Snapshot, { kind, namespace, release }: StoredApplication): SharedService[] {
  const home = snapshot.get(Namespace, undefined, namespace);
  const providerOf = (service: string) => labelOf(home, `namespace.cozystack.io/${service}`);
  const isUsed = (name: ServiceName) => {
    if (name === 'monitoring')
      return snapshot.get(HelmRelease, namespace, `${release.metadata.name}-monitoring-agents`) !== undefined;
    // With a gateway, these are published by routes instead.
    return name !== 'ingress' || !providerOf('gateway') || !['Bucket', 'Harbor', 'Monitoring'].includes(kind);
  };
  return (Object.hasOwn(USED_BY, kind) ? (USED_BY[kind] ?? []) : []).filter(isUsed).flatMap((name) => {
    const provider = providerOf(name);
    return provider ? { name, namespace: provider, isVital: name === 'seaweedfs' || name === 'etcd' } : [];
  });
}
