import { Package } from '../../resources/kinds/cozystack.js';
import { HelmRelease } from '../../resources/kinds/helm-release.js';
import { APP_KIND, labelledApplication, PACKAGE, RELEASE_NAME } from '../../resources/labels.js';
import type { Application } from '../../resources/labels.js';
import { labelOf, pathOf, refOf } from '../../resources/object.js';
import type { KubeObject, ObjectRef } from '../../resources/object.js';
import { specOwnerOf } from '../../resources/release-state.js';
import { PLATFORM_PACKAGE } from '../../snapshot/installation.js';
import { applicationOf, releaseOf, releaseRefOf, withOwners } from '../../snapshot/relations.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { present, reachable } from '../../support/collections.js';

/** Where a lasting change is made. Helm or an operator undoes an edit of what it renders. */
export interface ValuesOrigin {
  readonly by: 'application' | 'package' | 'release' | 'manifest';
  /** Completes "in …": `the values of the Postgres application tenant-a/db`. */
  readonly text: string;
  /** The object that one would patch. It need not have been read. */
  readonly target?: ObjectRef;
  /** Where the values lie in the target, if that can be told. */
  readonly path?: readonly string[];
  /** The release that takes these values as they are, if it was read. Its chart may render further releases. */
  readonly release?: HelmRelease;
}

export const PLATFORM_ORIGIN = {
  by: 'package',
  text: `the values of Package ${PLATFORM_PACKAGE} (spec.components.platform.values)`,
  target: Package.ref(undefined, PLATFORM_PACKAGE),
  path: ['spec', 'components', 'platform', 'values'],
} as const satisfies ValuesOrigin;

export function applicationOrigin({
  kind,
  name: labelled,
  namespace,
}: Application & { namespace?: string }): ValuesOrigin {
  // The root tenant's label holds the name of its release, which the apps API serves without the prefix.
  const name = kind === 'Tenant' && labelled === 'tenant-root' ? 'root' : labelled;
  const target = { apiVersion: 'apps.cozystack.io/v1alpha1', kind, namespace, name };
  return { by: 'application', text: `the values of the ${kind} application ${pathOf(target)}`, target, path: ['spec'] };
}

function ofPackage(name: string, { metadata, spec }: HelmRelease): ValuesOrigin {
  if (name === PLATFORM_PACKAGE) return PLATFORM_ORIGIN;
  // An artifact is named PACKAGE-VARIANT-COMPONENT, and most releases after their component.
  const isNamesake = spec?.chartRef?.name?.endsWith(`-${metadata.name}`);
  const path = isNamesake ? ['spec', 'components', metadata.name, 'values'] : undefined;
  const text = `the values of Package ${name}${path ? ` (${path.join('.')})` : ''}`;
  return { by: 'package', text, target: Package.ref(undefined, name), path };
}

/** Undefined for a release whose values another release's chart writes. */
function ownOrigin(release: HelmRelease): ValuesOrigin | undefined {
  const { name, namespace } = release.metadata;
  const application = labelledApplication(release);
  const parent = releaseRefOf(release);
  // A tenant's chart renders its etcd and its ingress, which are applications all the same.
  if (application && (!parent || name.endsWith(application.name)))
    return applicationOrigin({ ...application, namespace });
  if (parent) return undefined;
  const owner = labelOf(release, PACKAGE);
  if (owner) return ofPackage(owner, release);
  const text = `the values of HelmRelease ${pathOf(release)}, or the manifest that it comes from`;
  return { by: 'release', text, target: refOf(release), path: ['spec', 'values'] };
}

/** Where the values are set from which a release, or anything beneath one, is rendered. It reads HelmReleases. */
export function valuesOriginOf(snapshot: Snapshot, object: KubeObject): ValuesOrigin {
  const upwards = (next: KubeObject) => present(withOwners(snapshot, next).map((one) => releaseOf(snapshot, one)));
  const chain = [...reachable([object], upwards)];
  for (const release of chain.filter((one) => HelmRelease.is(one))) {
    const origin = ownOrigin(release);
    if (origin) return { ...origin, release };
  }
  const application = applicationOf(snapshot, object);
  if (application) return applicationOrigin(application);
  const [unread] = present(withOwners(snapshot, chain.at(-1) ?? object).map(releaseRefOf));
  return unread
    ? { by: 'release', text: `the values of release ${pathOf(unread)}` }
    : { by: 'manifest', text: 'the manifest that it comes from' };
}

/** Where a lasting change is made to the rest of a release's spec: its chart, dependencies and wait. */
export function wiringOriginOf(release: HelmRelease): string {
  return {
    chart: `the chart of release ${labelOf(release, RELEASE_NAME)}, which renders this one`,
    package: `PackageSource ${labelOf(release, PACKAGE)}`,
    application: `the ApplicationDefinition of ${labelOf(release, APP_KIND)}`,
    user: 'the manifest that this HelmRelease comes from',
  }[specOwnerOf(release)];
}
