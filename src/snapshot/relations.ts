import type { Kind } from '../resources/kind.js';
import { HelmRelease } from '../resources/kinds/helm-release.js';
import { labelledApplication, RELEASE_NAME, RELEASE_NAMESPACE } from '../resources/labels.js';
import { keyOf, kindIdOf, labelOf } from '../resources/object.js';
import type { KubeObject, ObjectRef, Referent } from '../resources/object.js';
import { getOrAdd, groupBy, reachable } from '../support/collections.js';
import { derived } from './snapshot.js';
import type { Snapshot } from './snapshot.js';

/** An object's owners, read or not, its controller first. */
export function ownerRefs(snapshot: Snapshot, object: KubeObject): ObjectRef[] {
  const { ownerReferences } = object.metadata;
  const refs: ObjectRef[] = [];
  for (const { apiVersion, kind, name, controller } of ownerReferences ?? []) {
    if (!apiVersion || !kind || !name) continue;
    const clusterScoped = snapshot.kinds.get(kindIdOf({ apiVersion, kind }))?.clusterScoped;
    const ref = { apiVersion, kind, name, namespace: clusterScoped ? undefined : object.metadata.namespace };
    if (controller) refs.unshift(ref);
    else refs.push(ref);
  }
  return refs;
}

export const ownersOf = (snapshot: Snapshot, object: KubeObject): KubeObject[] =>
  ownerRefs(snapshot, object).flatMap((ref) => snapshot.find(ref) ?? []);

/** The object, then its owners and theirs, as far as they were read. */
export const withOwners = (snapshot: Snapshot, object: KubeObject): KubeObject[] => [
  ...reachable([object], (next) => ownersOf(snapshot, next)),
];

/** By the owner itself where it was read, which spares building a key for each look-up; else by its key. */
const byOwner = derived((snapshot) => {
  const index = new Map<KubeObject | string, KubeObject[]>();
  for (const object of snapshot.objects) {
    for (const owner of ownerRefs(snapshot, object))
      getOrAdd(index, snapshot.find(owner) ?? keyOf(owner), () => []).push(object);
  }
  return index;
});

export const childrenOf = (snapshot: Snapshot, owner: Referent): readonly KubeObject[] =>
  byOwner(snapshot).get(snapshot.find(owner) ?? keyOf(owner)) ?? [];

export const ownedBy = <T extends KubeObject>(snapshot: Snapshot, owner: Referent, kind: Kind<T>): T[] =>
  childrenOf(snapshot, owner).filter((child) => kind.is(child));

/** The object and all that it owns, at any depth. */
export const withDescendants = (snapshot: Snapshot, object: KubeObject): KubeObject[] => [
  ...reachable([object], (next) => childrenOf(snapshot, next)),
];

/** The release whose labels an object carries, read or not. */
export function releaseRefOf(object: KubeObject): ObjectRef | undefined {
  const name = labelOf(object, RELEASE_NAME);
  return name ? HelmRelease.ref(labelOf(object, RELEASE_NAMESPACE) ?? object.metadata.namespace, name) : undefined;
}

export function releaseOf(snapshot: Snapshot, object: KubeObject): HelmRelease | undefined {
  const ref = releaseRefOf(object);
  return ref && snapshot.get(HelmRelease, ref.namespace, ref.name);
}

const byRelease = derived((snapshot) => groupBy(snapshot.objects, (object) => releaseOf(snapshot, object)));

/** The objects that carry a release's labels. Operators copy them, so some are not rendered by the chart itself. */
export const labelledFor = (snapshot: Snapshot, release: HelmRelease): readonly KubeObject[] =>
  byRelease(snapshot).get(release) ?? [];

/** The nearest object with application labels: the object itself, an owner, or a release that rendered one of them. */
export function applicationOf(
  snapshot: Snapshot,
  object: KubeObject,
): { kind: string; name: string; namespace?: string } | undefined {
  const upwards = (next: KubeObject) => [...ownersOf(snapshot, next), releaseOf(snapshot, next) ?? next];
  for (const candidate of labelledApplication(object) ? [object] : reachable([object], upwards)) {
    const application = labelledApplication(candidate);
    if (application) return { ...application, namespace: candidate.metadata.namespace };
  }
  return undefined;
}
