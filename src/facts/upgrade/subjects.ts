import type { Run } from '../run.js';
import type { Need } from '../../snapshot/needs.js';
import type { Kind } from '../../resources/kind.js';
import { HelmRelease } from '../../resources/kinds/helm-release.js';
import { labelledApplication } from '../../resources/labels.js';
import { annotationOf, labelOf, isDeleting, nameOf } from '../../resources/object.js';
import type { KubeObject } from '../../resources/object.js';
import { storedApplications } from '../../snapshot/applications.js';
import { platformValues } from '../../snapshot/installation.js';
import { need } from '../../snapshot/needs.js';
import type { Scope } from '../../snapshot/needs.js';
import { derived } from '../../snapshot/snapshot.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { groupBy } from '../../support/collections.js';

/** The objects of these kinds, except those being deleted. */
export const every = <T extends KubeObject>(...kinds: Kind<T>[]): Subjects<T> => ({
  examines: kinds.map((kind) => need(kind)),
  list: ({ snapshot }) => kinds.flatMap((kind) => snapshot.all(kind)).filter((object) => !isDeleting(object)),
});

export const named = <T extends KubeObject>(kind: Kind<T>, scope: Scope & { name: string }): Subjects<T> => ({
  examines: [need(kind, scope)],
  list: ({ snapshot }) => snapshot.all(kind).filter(({ metadata }) => metadata.name === scope.name),
});

const applicationsByKind = derived((snapshot) => groupBy(storedApplications(snapshot), ({ kind }) => kind));

export const releasesOfKind = (snapshot: Snapshot, kind: string): HelmRelease[] =>
  (applicationsByKind(snapshot).get(kind) ?? []).map(({ release }) => release).filter((one) => !isDeleting(one));

/** The releases of the applications of these kinds. */
export const applications = (...kinds: string[]): Subjects<HelmRelease> => ({
  examines: [need(HelmRelease)],
  list: ({ snapshot }) => kinds.flatMap((kind) => releasesOfKind(snapshot, kind)),
});

/** `Postgres tenant-a/orders` */
export function applicationName(release: HelmRelease): string {
  const application = labelledApplication(release);
  return application ? `${application.kind} ${release.metadata.namespace}/${application.name}` : nameOf(release);
}

type PlatformValues = ReturnType<typeof platformValues>[number];

/** One of the platform's values, from its Package or else its release. */
export const platformValue = <T>(snapshot: Snapshot, pick: (values: PlatformValues) => T | undefined): T | undefined =>
  platformValues(snapshot)
    .map(pick)
    .find((value) => value !== undefined);

export const RESOURCE_POLICY = 'helm.sh/resource-policy';

export const isKept = (object: KubeObject): boolean => annotationOf(object, RESOURCE_POLICY) === 'keep';

/** Where a row's subjects come from. */
export interface Subjects<S extends KubeObject> {
  readonly examines: readonly Need[];
  list(run: Run): readonly S[];
}

/** A namespace that the installer's hook labelled and no chart rendered, so that Helm cannot prune it. */
export const isOutsideHelm = (object: KubeObject): boolean =>
  labelOf(object, 'cozystack.io/system') !== undefined && !annotationOf(object, 'meta.helm.sh/release-name');
