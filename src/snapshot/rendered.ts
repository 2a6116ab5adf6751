import { foreignKind } from '../resources/foreign-kinds.js';
import { inventoryOf, isRemote } from '../resources/inventory.js';
import type { Kind } from '../resources/kind.js';
import { HelmRelease } from '../resources/kinds/helm-release.js';
import { RELEASE_NAME } from '../resources/labels.js';
import { kindIdOf, labelOf } from '../resources/object.js';
import type { KubeObject, ObjectRef } from '../resources/object.js';
import { applicationKind, isApplicationType } from '../resources/tenant-applications.js';
import { uniqueBy } from '../support/collections.js';
import { need } from './needs.js';
import type { Need, ReadPlan } from './needs.js';

/** The releases, and what they render of kinds that are known only from their inventories. */
export const RENDERED: Need = { ...need(HelmRelease), withRendered: true };

const followsInventories = ({ needs }: ReadPlan) => needs.some(({ withRendered }) => withRendered);

/** The shape in which a plan keeps objects of a kind that it does not name. */
export const renderedKind = (plan: ReadPlan, type: Pick<ObjectRef, 'apiVersion' | 'kind'>): Kind | undefined =>
  applicationKind(type) ?? (followsInventories(plan) ? foreignKind(type) : undefined);

/** Whether a plan keeps an object of a kind that it does not name. */
export const keepsRendered = (plan: ReadPlan, object: KubeObject): boolean =>
  (labelOf(object, RELEASE_NAME) !== undefined || isApplicationType(object)) &&
  (!plan.namespace || object.metadata.namespace === plan.namespace) &&
  renderedKind(plan, object) !== undefined;

/** What is left to list once the releases among these objects are known: one request for each foreign kind. */
export function renderedNeeds(plan: ReadPlan, objects: Iterable<KubeObject>): Need[] {
  if (!followsInventories(plan)) return [];
  const { namespace, requests } = plan;
  const named = new Set(requests.map(({ kind }) => kind.id));
  const refs = [...objects]
    .flatMap((object) => (HelmRelease.is(object) && !isRemote(object) ? inventoryOf(object) : []))
    .filter((ref) => !named.has(kindIdOf(ref)) && (!namespace || ref.namespace === namespace));
  return uniqueBy(refs, kindIdOf).flatMap((ref) => {
    const kind = foreignKind(ref);
    return kind ? need(kind, { namespace, labels: RELEASE_NAME }) : [];
  });
}

/** A plan's kinds, and those of the objects that it kept for a release's sake. */
export function withRendered(kinds: ReadonlyMap<string, Kind>, objects: readonly KubeObject[]): Map<string, Kind> {
  const all = new Map(kinds);
  for (const object of objects) {
    const kind = !all.has(kindIdOf(object)) && (applicationKind(object) ?? foreignKind(object));
    if (kind) all.set(kind.id, kind);
  }
  return all;
}
