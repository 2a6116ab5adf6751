import { KAMAJI } from '../../facts/cluster/finalizers.js';
import { FLUX_NAMESPACE } from '../../resources/labels.js';
import type { KubeObject } from '../../resources/object.js';
import { kubectl } from '../../support/shell.js';
import { on } from '../on.js';
import { destructive, step } from '../step.js';
import type { Step } from '../step.js';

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

export function restoreStep(finalizer: string): Step {
  const keeper = keeperOf(finalizer);
  return step(
    `Restore ${keeper?.name ?? 'the controller'}, which removes finalizer ${finalizer}, or what it needs for its cleanup. ${keeper?.givesUp ? `Even when it runs, it is as good as gone ${keeper.givesUp}.` : 'The deletion then ends by itself.'}`,
    keeper?.namespace ? kubectl`-n ${keeper.namespace} get pods` : undefined,
  );
}

/** Removes one finalizer by its place, and fails if the list has changed meanwhile. */
export function removalStep(object: KubeObject, finalizer: string): Step {
  const path = `/metadata/finalizers/${object.metadata.finalizers?.indexOf(finalizer)}`;
  const patch = JSON.stringify([
    { op: 'test', path, value: finalizer },
    { op: 'remove', path },
  ]);
  return destructive(
    `Only if that is gone for good, remove this one finalizer. Its cleanup is skipped: ${keeperOf(finalizer)?.leftover ?? 'what it manages may be left behind'}.`,
    on(object, 'patch')`--type=json -p ${patch}`,
  );
}
