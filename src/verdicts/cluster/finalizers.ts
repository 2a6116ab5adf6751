import { keeperOf, TOPIC_OPERATOR } from '../../facts/cluster/finalizers.js';
import { EtcdCluster } from '../../resources/kinds/tenant-clusters.js';
import { Deployment } from '../../resources/kinds/workloads.js';
import { labelOf } from '../../resources/object.js';
import type { KubeObject } from '../../resources/object.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import type { Maybe } from '../../support/collections.js';
import { legacyEtcdLink } from '../tenant-clusters/etcd-links.js';
import { findingsOn } from '../verdict.js';
import type { Link } from '../verdict.js';

export function keeperLinks(finalizer: string, object?: KubeObject): Maybe<Link>[] {
  const { namespace, deployment } = keeperOf(finalizer) ?? {};
  const kafka = TOPIC_OPERATOR.test(finalizer) && labelOf(object, 'strimzi.io/cluster');
  return [
    deployment && findingsOn(Deployment.ref(namespace, deployment), 'pods-failing'),
    kafka && findingsOn(Deployment.ref(object?.metadata.namespace, `${kafka}-entity-operator`), 'pods-failing'),
  ];
}

/** A DataStore is named after the namespace of its etcd. */
export const etcdLinks = (snapshot: Snapshot, dataStore: string | undefined): Maybe<Link>[] => [
  dataStore && findingsOn(EtcdCluster.ref(dataStore, 'etcd'), 'etcd-unhealthy'),
  legacyEtcdLink(snapshot, dataStore),
];
