import { defineKind } from '../kind.js';
import { text } from '../shape.js';
import { HOST_DEVICES } from './values.js';

export const KubeVirt = defineKind({
  apiVersion: 'kubevirt.io/v1',
  kind: 'KubeVirt',
  plural: 'kubevirts',
  fields: { spec: { configuration: { permittedHostDevices: HOST_DEVICES } } },
});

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

export const ROUTE_KINDS = [
  { apiVersion: 'gateway.networking.k8s.io/v1', kind: 'HTTPRoute', plural: 'httproutes' },
  { apiVersion: 'gateway.networking.k8s.io/v1', kind: 'GRPCRoute', plural: 'grpcroutes' },
  { apiVersion: 'gateway.networking.k8s.io/v1alpha2', kind: 'TLSRoute', plural: 'tlsroutes' },
].map((spec) => defineKind({ ...spec, fields: { spec: { hostnames: [text] } } }));
