import { HelmRelease } from './kinds/helm-release.js';
import { APP_GROUP, labelledApplication, RELEASE_NAME } from './labels.js';
import { keyOf, labelOf } from './object.js';
import type { KubeObject, ObjectRef } from './object.js';

/** `unread`: it may exist. */
export type LookUp = (ref: ObjectRef) => KubeObject | 'missing' | 'unread';

export interface Lineage {
  /** The application release that the walk reaches. */
  readonly release?: HelmRelease;
  /** What the walk came to and could not read. With any, a failed walk proves nothing. */
  readonly unread: readonly ObjectRef[];
}

function isApplicationRelease(object: KubeObject): object is HelmRelease {
  const application = HelmRelease.is(object) && labelOf(object, APP_GROUP) && labelledApplication(object);
  return Boolean(application && object.metadata.name.endsWith(application.name));
}

/** Owners win: an object that has any is never followed by its label. Neither leaves the namespace. */
function nextOf(object: KubeObject): ObjectRef[] {
  const { namespace, ownerReferences = [] } = object.metadata;
  if (ownerReferences.length > 0) {
    return ownerReferences.flatMap(({ apiVersion, kind, name }) =>
      apiVersion && kind && name ? { apiVersion, kind, namespace, name } : [],
    );
  }
  const release = labelOf(object, RELEASE_NAME);
  return release ? [HelmRelease.ref(namespace, release)] : [];
}

/** Replays the walk by which Cozystack's lineage webhook finds an object's application: depth first, first result. */
export function walkLineage(start: KubeObject, lookUp: LookUp): Lineage {
  const unread: ObjectRef[] = [];
  const visited = new Set<string>();
  const stack = [start];
  for (let object = stack.pop(); object; object = stack.pop()) {
    if (visited.has(keyOf(object))) continue;
    visited.add(keyOf(object));
    if (!object.metadata.ownerReferences?.length && isApplicationRelease(object)) return { release: object, unread };
    for (const ref of nextOf(object).reverse()) {
      const found = lookUp(ref);
      if (found === 'unread') unread.push(ref);
      else if (found !== 'missing') stack.push(found);
    }
  }
  return { unread };
}
