import { FAILURE_CHECKS } from '../../facts/releases/failure.js';
import { nodeGroupsOf } from '../../facts/tenant-clusters/tenant-cluster.js';
import type { KubeObject } from '../../resources/object.js';
import { HelmRelease } from '../../resources/kinds/helm-release.js';
import { Deployment, StatefulSet } from '../../resources/kinds/workloads.js';
import { derived } from '../../snapshot/snapshot.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { groupBy } from '../../support/collections.js';
import { findingsOn } from '../verdict.js';
import type { Link } from '../verdict.js';

/** Before Cozystack 1.6, etcd is a StatefulSet. It explains a fault only while it has no quorum. */
export function legacyEtcdLink(snapshot: Snapshot, dataStore: string | undefined): Link | undefined {
  const etcd = snapshot.get(StatefulSet, dataStore, 'etcd');
  const hasQuorum = (etcd?.status?.readyReplicas ?? 0) > (etcd?.spec?.replicas ?? 1) / 2;
  return hasQuorum ? undefined : findingsOn(etcd, 'pods-failing');
}

const releasesByKubeconfig = derived((snapshot) =>
  groupBy(snapshot.all(HelmRelease), ({ metadata, spec }) => {
    const secret = spec?.kubeConfig?.secretRef?.name;
    return secret && `${metadata.namespace}/${secret}`;
  }),
);

/** The findings on the releases that install into a tenant cluster and whose error matches. */
export function addOnsFailingWith(error: RegExp, snapshot: Snapshot, namespace?: string, cluster?: string) {
  return (releasesByKubeconfig(snapshot).get(`${namespace}/${cluster}-admin-kubeconfig`) ?? [])
    .filter(({ status }) => status?.conditions?.some(({ message = '' }) => error.test(message)))
    .map((release) => findingsOn(release, ...FAILURE_CHECKS, 'deletion-stuck'));
}

// They run beside the control plane and exit when they cannot reach it.
const CLIENTS = ['kccm', 'cluster-autoscaler', 'kcsi-controller'];
const UNREACHABLE = /unreachable|dial tcp|connection refused|timeout|deadline exceeded|EOF/;

/** All that fails for want of a tenant cluster's API server. */
export function symptomsOfNoApiServer(plane: KubeObject, snapshot: Snapshot) {
  const { namespace, name } = plane.metadata;
  return [
    ...nodeGroupsOf(snapshot, plane).map((group) => findingsOn(group, 'cluster-workers-missing')),
    ...CLIENTS.map((client) => findingsOn(Deployment.ref(namespace, `${name}-${client}`), 'pods-failing')),
    ...addOnsFailingWith(UNREACHABLE, snapshot, namespace, name),
  ];
}
