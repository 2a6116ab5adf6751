import { ConfigMap } from '../resources/kinds/core.js';
import { ApplicationDefinition, Package } from '../resources/kinds/cozystack.js';
import { HelmRelease } from '../resources/kinds/helm-release.js';
import { envOf } from '../resources/kinds/pod-spec.js';
import { Deployment } from '../resources/kinds/workloads.js';
import { SYSTEM_NAMESPACE } from '../resources/labels.js';
import { imageVersion, parseVersion } from '../resources/version.js';
import { need } from './needs.js';
import { derived } from './snapshot.js';
import type { Snapshot } from './snapshot.js';

const OPERATOR = 'cozystack-operator';
export const PLATFORM_RELEASE = 'cozystack-platform';
export const PLATFORM_PACKAGE = 'cozystack.cozystack-platform';

/** Read in every run, since remedies depend on the version. */
export const OPERATOR_NEED = need(Deployment, { namespace: SYSTEM_NAMESPACE, name: OPERATOR });

export const installedVersion = derived((snapshot) => {
  const containers = snapshot.get(Deployment, SYSTEM_NAMESPACE, OPERATOR)?.spec?.template?.spec?.containers ?? [];
  const operator = containers.find(({ name }) => name === OPERATOR) ?? containers[0];
  return (
    parseVersion(envOf(operator, 'COZYSTACK_VERSION')) ??
    imageVersion(operator?.image) ??
    parseVersion(snapshot.origin.cozystackVersion)
  );
});

export const STAMP_NEED = need(ConfigMap, { namespace: SYSTEM_NAMESPACE, name: 'cozystack-version' });

/** The ConfigMap whose `data.version` is the number of the next migration. */
export const migrationStamp = (snapshot: Snapshot) => snapshot.get(ConfigMap, SYSTEM_NAMESPACE, STAMP_NEED.name);

export const PLATFORM_VALUES_NEEDS = [
  need(Package, { name: PLATFORM_PACKAGE }),
  need(HelmRelease, { namespace: SYSTEM_NAMESPACE, name: PLATFORM_RELEASE }),
];

/** The platform's values as its Package and its release hold them. Empty when neither was read. */
export const platformValues = derived((snapshot) => {
  const platform = snapshot.get(Package, undefined, PLATFORM_PACKAGE);
  const release = snapshot.get(HelmRelease, SYSTEM_NAMESPACE, PLATFORM_RELEASE);
  return [
    ...(platform ? [platform.spec?.components?.platform?.values ?? {}] : []),
    ...(release ? [release.spec?.values ?? {}] : []),
  ];
});

export function clusterDomain(snapshot: Snapshot): string | undefined {
  const values = platformValues(snapshot);
  if (values.length === 0) return undefined;
  return values.map(({ networking }) => networking?.clusterDomain).find(Boolean) ?? 'cozy.local';
}

const definitionsByKind = derived(
  (snapshot) => new Map(snapshot.all(ApplicationDefinition).map((one) => [one.spec?.application?.kind, one])),
);

/** The definition of an application kind, such as `VMInstance`. */
export const definitionOf = (snapshot: Snapshot, kind: string | undefined): ApplicationDefinition | undefined =>
  kind ? definitionsByKind(snapshot).get(kind) : undefined;
