import { inventoryOf, isRemote } from '../../resources/inventory.js';
import { Event, Namespace } from '../../resources/kinds/core.js';
import { HelmRelease } from '../../resources/kinds/helm-release.js';
import { VirtualMachineInstance } from '../../resources/kinds/kubevirt.js';
import { PersistentVolumeClaim, VolumeAttachment } from '../../resources/kinds/storage.js';
import { DataStore } from '../../resources/kinds/tenant-clusters.js';
import type { TenantControlPlane } from '../../resources/kinds/tenant-clusters.js';
import { Job, Pod } from '../../resources/kinds/workloads.js';
import { isDeleting } from '../../resources/object.js';
import type { KubeObject, ObjectRef } from '../../resources/object.js';
import { childrenOf, labelledFor } from '../../snapshot/relations.js';
import { derived } from '../../snapshot/snapshot.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { groupBy, unique } from '../../support/collections.js';
import { podsUsing } from '../pods/workloads.js';
import { controlPlanesOn } from '../tenant-clusters/tenant-cluster.js';

export const DELETION_THRESHOLDS = { stuck: { default: '15m', meaning: 'How long a deletion may take.' } } as const;

export const beingDeleted = derived((snapshot) =>
  snapshot.objects.filter((object) => isDeleting(object) && !Event.is(object)),
);

const byNamespace = derived((snapshot) => groupBy(beingDeleted(snapshot), ({ metadata }) => metadata.namespace));
const byName = derived((snapshot) => groupBy(beingDeleted(snapshot), ({ metadata }) => metadata.name));

export const uninstallFailureOf = (object: KubeObject) =>
  object.status?.conditions?.find(({ reason }) => reason === 'UninstallFailed');

/** The hook Jobs that a failed uninstall names. */
export function hooksOf(object: KubeObject): ObjectRef[] {
  if (!HelmRelease.is(object) || isRemote(object)) return [];
  const names = (uninstallFailureOf(object)?.message ?? '').matchAll(/\bJob\/[\w-]+\/([\w.-]+)|\bjob (\S+) failed/g);
  const namespace = object.spec?.targetNamespace ?? object.metadata.namespace;
  return [...names].map(([, awaited, failed]) => Job.ref(namespace, awaited ?? failed ?? ''));
}

/** The node whose kubelet must let go of it. */
export const nodeHolding = (object: KubeObject): string | undefined =>
  Pod.is(object) || VolumeAttachment.is(object)
    ? object.spec?.nodeName
    : VirtualMachineInstance.is(object)
      ? object.status?.nodeName
      : undefined;

function awaitedByRelease(release: HelmRelease, snapshot: Snapshot): KubeObject[] {
  if (isRemote(release)) return [];
  const message = uninstallFailureOf(release)?.message ?? '';
  const namespace = release.spec?.targetNamespace ?? release.metadata.namespace;
  // Helm's wording varies by version, but it always gives the kind and the name.
  const named = (message.match(/[a-z0-9][a-z0-9.-]*/g) ?? [])
    .flatMap((word) => byName(snapshot).get(word) ?? [])
    .filter(({ kind, metadata }) => message.includes(kind) && (metadata.namespace ?? namespace) === namespace);
  return [
    ...named,
    ...inventoryOf(release).flatMap((ref) => snapshot.find(ref) ?? []),
    ...labelledFor(snapshot, release),
  ];
}

/** Kamaji keeps a DataStore for as long as a control plane has its state there. */
export const usersOfStore = (object: KubeObject, snapshot: Snapshot): TenantControlPlane[] =>
  DataStore.is(object) ? controlPlanesOn(snapshot, object.metadata.name) : [];

/** The objects, themselves being deleted, that must go before this one can. */
export function awaitedBy(object: KubeObject, snapshot: Snapshot): KubeObject[] {
  if (Namespace.is(object)) return byNamespace(snapshot).get(object.metadata.name) ?? [];
  const awaited = [
    ...childrenOf(snapshot, object),
    ...(HelmRelease.is(object) ? awaitedByRelease(object, snapshot) : []),
    ...(PersistentVolumeClaim.is(object) ? podsUsing(snapshot, object) : []),
    ...usersOfStore(object, snapshot),
  ];
  return unique(awaited).filter((other) => other !== object && isDeleting(other));
}
