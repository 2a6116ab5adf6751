import { defineKind } from '../kind.js';

/** The etcd operator's kind through Cozystack 1.5. */
export const LegacyEtcdCluster = defineKind({
  apiVersion: 'etcd.aenix.io/v1alpha1',
  kind: 'EtcdCluster',
  plural: 'etcdclusters',
});

export const EtcdBackupStrategy = defineKind({
  apiVersion: 'strategy.backups.cozystack.io/v1alpha1',
  kind: 'Etcd',
  plural: 'etcds',
  clusterScoped: true,
});

export const KubeadmConfigTemplate = defineKind({
  apiVersion: 'bootstrap.cluster.x-k8s.io/v1beta1',
  kind: 'KubeadmConfigTemplate',
  plural: 'kubeadmconfigtemplates',
});
