import { HelmRelease } from '../../resources/kinds/helm-release.js';
import { TenantControlPlane } from '../../resources/kinds/tenant-clusters.js';
import { FLUX_NAMESPACE } from '../../resources/labels.js';
import type { KubeObject, ObjectRef } from '../../resources/object.js';

export const KAMAJI = /^finalizer\.kamaji\.clastix\.io/;

/** Kubernetes' own finalizers end by themselves once what they guard is gone. */
export const isBuiltInFinalizer = (finalizer: string): boolean =>
  /^(foregroundDeletion|orphan|kubernetes)$|(^|\.)(kubernetes|k8s)\.io\//.test(finalizer);

/** The control plane of the tenant cluster that an add-on release installs into. */
export function controlPlaneOf(release: KubeObject): ObjectRef | undefined {
  const secret = HelmRelease.is(release) ? release.spec?.kubeConfig?.secretRef?.name : undefined;
  return secret
    ? TenantControlPlane.ref(release.metadata.namespace, secret.replace(/(-admin)?-kubeconfig$/, ''))
    : undefined;
}

/** The controller that removes a finalizer. */
interface Keeper {
  readonly finalizer: RegExp;
  readonly name: string;
  readonly namespace?: string;
  readonly deployment?: string;
  /** What is left behind when its cleanup is skipped. */
  readonly leftover: string;
  /** When it leaves the finalizer although it runs. */
  readonly givesUp?: string;
}

export const TOPIC_OPERATOR = /^strimzi\.io\/topic-operator$/;

const KAMAJI_KEEPER = {
  name: 'Kamaji',
  namespace: 'cozy-kamaji',
  deployment: 'kamaji',
  leftover: "the cluster's keys stay in etcd",
};

const KEEPERS: readonly Keeper[] = [
  {
    finalizer: TOPIC_OPERATOR,
    name: "the Kafka application's topic operator",
    leftover: 'the topic stays in Kafka, if that still exists',
  },
  {
    finalizer: /^finalizer\.kamaji\.clastix\.io\/datastore-secret$/,
    ...KAMAJI_KEEPER,
    givesUp: "once the Secret's TenantControlPlane is gone",
  },
  {
    finalizer: /^kamaji\.clastix\.io\/TenantControlPlane$/,
    ...KAMAJI_KEEPER,
    leftover: 'a control plane that still uses this store loses it',
    givesUp: 'for a DataStore that no control plane uses, before Kamaji 26.4.4',
  },
  { finalizer: KAMAJI, ...KAMAJI_KEEPER },
  {
    finalizer: /^finalizers\.fluxcd\.io$/,
    name: 'Flux',
    namespace: FLUX_NAMESPACE,
    leftover: 'nothing that it installed is removed',
  },
  {
    finalizer: /^(machine|cluster)\.cluster\.x-k8s\.io$/,
    name: 'Cluster API',
    namespace: 'cozy-cluster-api',
    leftover: "the workers' VMs and disks may stay",
  },
  {
    finalizer: /kubevirt\.io\//,
    name: 'KubeVirt',
    namespace: 'cozy-kubevirt',
    deployment: 'virt-controller',
    leftover: 'the guest may go on running',
  },
];

export const keeperOf = (finalizer: string) => KEEPERS.find((keeper) => keeper.finalizer.test(finalizer));
