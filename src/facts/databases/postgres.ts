import { conditionIf, conditionOf, isReady } from '../../resources/conditions.js';
import type { PostgresCluster } from '../../resources/kinds/postgres.js';
import { Pod } from '../../resources/kinds/workloads.js';
import { annotationOf, isDeleting, labelOf } from '../../resources/object.js';
import { isJobPod, unreadySince } from '../../resources/pods.js';
import { ownedBy } from '../../snapshot/relations.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { unique } from '../../support/collections.js';
import { earliest, latest } from '../../support/time.js';
import { unreadyOf } from '../pods/readiness.js';

export const MEMBER_OF = 'cnpg.io/cluster';
export const FENCED = 'cnpg.io/fencedInstances';
const DELAYED = 'Cluster upgrade delayed';

export const isResting = (cluster: PostgresCluster): boolean =>
  isDeleting(cluster) || annotationOf(cluster, 'cnpg.io/hibernation') === 'on';

export const isDiskFull = (cluster: PostgresCluster): boolean => cluster.status?.phase === 'Not enough disk space';

/** A delayed upgrade only waits for its turn in a rollout that the operator spreads out. */
export const isInSoundPhase = ({ status }: PostgresCluster): boolean =>
  status?.phase === 'Cluster in healthy state' || status?.phase === DELAYED;

export const fencedInstancesOf = (cluster: PostgresCluster): string | undefined =>
  annotationOf(cluster, FENCED)?.replace(/^\[\s*\]$/, '');

export interface Instances {
  /** Instances first, then the pods of the Jobs that create one. */
  readonly down: readonly Pod[];
  readonly instancesDown: readonly Pod[];
  readonly ready: number;
  readonly primary?: Pod;
  readonly isPrimaryDown: boolean;
}

export function instancesOf(cluster: PostgresCluster, snapshot: Snapshot): Instances {
  const { namespace, name } = cluster.metadata;
  const { currentPrimary, readyInstances = 0 } = cluster.status ?? {};
  const pods = unique([
    ...snapshot.withLabel(Pod, namespace, MEMBER_OF, name),
    ...ownedBy(snapshot, cluster, Pod),
  ]).filter((pod) => !labelOf(pod, 'cnpg.io/poolerName'));
  const instances = pods.filter((pod) => !isJobPod(pod));
  const instancesDown = instances.filter((pod) => !isReady(pod));
  // Pods of the Jobs that create an instance explain a fault, but an old failed one is no fault itself.
  const creators = unreadyOf(pods.filter(isJobPod));
  const primary = snapshot.get(Pod, namespace, currentPrimary);
  const isPrimaryGone = instances.length > 0 && snapshot.isMissing(Pod, namespace, currentPrimary);
  return {
    down: [...instancesDown, ...creators],
    instancesDown,
    ready: instances.length > 0 ? instances.length - instancesDown.length : readyInstances,
    primary,
    isPrimaryDown: primary ? !isReady(primary) : Boolean(currentPrimary) && (isPrimaryGone || readyInstances === 0),
  };
}

/** Undefined where neither a condition nor a pod dates the trouble. */
export const unhealthySince = (cluster: PostgresCluster, { instancesDown }: Instances): string | undefined =>
  earliest([
    cluster.status?.phase === DELAYED ? undefined : conditionIf(cluster, 'Ready', 'False')?.lastTransitionTime,
    cluster.status?.currentPrimary ? undefined : cluster.metadata.creationTimestamp,
    ...instancesDown.map(unreadySince),
  ]);

/** The status has read as it does at least since its last write. One without a Ready condition was never ready. */
export const unchangedSince = (cluster: PostgresCluster): string | undefined =>
  latest((cluster.metadata.managedFields ?? []).map(({ time }) => time)) ??
  (conditionOf(cluster, 'Ready') ? undefined : cluster.metadata.creationTimestamp);
