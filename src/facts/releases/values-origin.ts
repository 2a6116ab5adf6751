import type { HelmRelease } from '../../resources/kinds/helm-release.js';
import { labelledApplication, PACKAGE, RELEASE_NAME } from '../../resources/labels.js';
import { labelOf } from '../../resources/object.js';
import { specOwnerOf } from '../../resources/release-state.js';

export const bothActions = (settings: object) => ({ spec: { install: settings, upgrade: settings } });

export const NO_WAIT_PATCH = bothActions({ disableWait: true });
export const RETRY_PATCH = bothActions({ strategy: { name: 'RetryOnFailure', retryInterval: '30s' } });

/** Where a lasting change to a release's values, or to its wiring (chart and dependencies), is made. */
export function originOf(release: HelmRelease, of: 'values' | 'wiring' = 'values'): string {
  const application = labelledApplication(release);
  return {
    chart: `the values of release ${labelOf(release, RELEASE_NAME)}, which renders this one`,
    package:
      of === 'values'
        ? `Package ${labelOf(release, PACKAGE)} (spec.components.<name>.values)`
        : `PackageSource ${labelOf(release, PACKAGE)}`,
    application: application ? `the ${application.kind} application ${application.name}` : 'its application',
    user: 'the manifest that this HelmRelease comes from',
  }[specOwnerOf(release)];
}
