import { ResourceQuota } from '../../resources/kinds/core.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import type { Maybe } from '../../support/collections.js';
import { valuesOriginOf } from '../releases/values-origin.js';
import { memoryLimitOf } from './crashes.js';
import type { PodFault } from './fault.js';

/** A tenant with a quota gets a LimitRange, whose default is easily mistaken for the chart's choice. */
export const defaultLimitNote = (snapshot: Snapshot, { pod, container, type }: PodFault): Maybe<string> =>
  type === 'memory' &&
  memoryLimitOf(pod, container) === '128Mi' &&
  snapshot.get(ResourceQuota, pod.metadata.namespace, 'tenant-quota') &&
  'This tenant has a quota, so LimitRange tenant-range-limits gives 128Mi to any container that sets no limit.';

/** An application outgrows the memory that its own values give it. */
export const isUndersized = (snapshot: Snapshot, { pod, container, type }: PodFault): boolean =>
  type === 'memory' &&
  memoryLimitOf(pod, container) !== undefined &&
  valuesOriginOf(snapshot, pod).by === 'application';

const LIMITS_CLAIMS = /(^|[./])(storage|persistentvolumeclaims)$/;

/** A claim that a quota refused leaves no trace but its absence. */
export function claimQuotaNotes(snapshot: Snapshot, { pod, placement }: PodFault): string[] {
  const [obstacle] = placement?.obstacles ?? [];
  if (obstacle?.type !== 'claim' || obstacle.state !== 'missing') return [];
  return snapshot.inNamespace(ResourceQuota, pod.metadata.namespace).flatMap(({ metadata, status }) =>
    Object.entries(status?.hard ?? {})
      .filter(([resource]) => LIMITS_CLAIMS.test(resource))
      .map(
        ([resource, hard]) =>
          `Quota ${metadata.name} allows ${hard} of ${resource}, with ${status?.used?.[resource] ?? 0} in use. A claim that needs more is refused.`,
      ),
  );
}
