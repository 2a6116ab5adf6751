import { ResourceQuota } from '../../resources/kinds/core.js';
import { PACKAGE } from '../../resources/labels.js';
import { labelOf } from '../../resources/object.js';
import type { KubeObject } from '../../resources/object.js';
import { applicationOf, releaseOf, withOwners } from '../../snapshot/relations.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { present } from '../../support/collections.js';
import type { Maybe } from '../../support/collections.js';
import { memoryLimitOf } from './pod-faults.js';
import type { PodFault } from './pod-faults.js';

/** Where a lasting change to an object is made: Helm or an operator undoes edits to what it renders. */
export function settingsOf(snapshot: Snapshot, object: KubeObject): string {
  const application = applicationOf(snapshot, object);
  if (application) return `the values of the ${application.kind} application ${application.name}`;
  const [release] = present(withOwners(snapshot, object).map((one) => releaseOf(snapshot, one)));
  if (!release) return "its application's values or manifest";
  const pack = labelOf(release, PACKAGE);
  return pack ? `the values of Package ${pack}` : `the values of release ${release.metadata.name}`;
}

/** A tenant with a quota gets a LimitRange, whose default is easily mistaken for the chart's choice. */
export const defaultLimitNote = (snapshot: Snapshot, { pod, container, type }: PodFault): Maybe<string> =>
  type === 'memory' &&
  memoryLimitOf(pod, container) === '128Mi' &&
  snapshot.get(ResourceQuota, pod.metadata.namespace, 'tenant-quota') &&
  'This tenant has a quota, so LimitRange tenant-range-limits gives 128Mi to any container that sets no limit.';
