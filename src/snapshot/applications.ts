import { HelmRelease } from '../resources/kinds/helm-release.js';
import { labelledApplication } from '../resources/labels.js';
import { derived } from './snapshot.js';

/** An application is not stored. It is how the apps API presents a labelled HelmRelease. */
export interface StoredApplication {
  readonly kind: string;
  readonly name: string;
  readonly namespace: string;
  readonly release: HelmRelease;
}

export const storedApplications = derived((snapshot): readonly StoredApplication[] =>
  snapshot.all(HelmRelease).flatMap((release) => {
    const { name, namespace = '' } = release.metadata;
    const application = labelledApplication(release);
    // A chart may copy the labels to a release that it renders, whose name then ends in something else.
    if (!application || !name.endsWith(application.name)) return [];
    const isRootTenant = application.kind === 'Tenant' && application.name === 'tenant-root';
    return { kind: application.kind, name: isRootTenant ? 'root' : application.name, namespace, release };
  }),
);
