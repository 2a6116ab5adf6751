import { inventoryOf, isRemote } from '../../resources/inventory.js';
import { Event, Namespace, PersistentVolumeClaim } from '../../resources/kinds/core.js';
import { HelmRelease } from '../../resources/kinds/helm-release.js';
import { isDeleting } from '../../resources/object.js';
import type { KubeObject } from '../../resources/object.js';
import { childrenOf, labelledFor } from '../../snapshot/relations.js';
import { derived } from '../../snapshot/snapshot.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { groupBy, unique } from '../../support/collections.js';
import { podsUsing } from './workloads.js';

export const DELETION_THRESHOLDS = { stuck: { default: '15m', meaning: 'How long a deletion may take.' } } as const;

export const beingDeleted = derived((snapshot) =>
  snapshot.objects.filter((object) => isDeleting(object) && !Event.is(object)),
);

const byNamespace = derived((snapshot) => groupBy(beingDeleted(snapshot), ({ metadata }) => metadata.namespace));
const byName = derived((snapshot) => groupBy(beingDeleted(snapshot), ({ metadata }) => metadata.name));

export const uninstallFailureOf = (object: KubeObject) =>
  object.status?.conditions?.find(({ reason }) => reason === 'UninstallFailed');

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

/** The objects, themselves being deleted, that must go before this one can. */
export function awaitedBy(object: KubeObject, snapshot: Snapshot): KubeObject[] {
  if (Namespace.is(object)) return byNamespace(snapshot).get(object.metadata.name) ?? [];
  const awaited = [
    ...childrenOf(snapshot, object),
    ...(HelmRelease.is(object) ? awaitedByRelease(object, snapshot) : []),
    ...(PersistentVolumeClaim.is(object) ? podsUsing(snapshot, object) : []),
  ];
  return unique(awaited).filter((other) => other !== object && isDeleting(other));
}
