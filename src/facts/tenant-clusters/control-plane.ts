import type { TenantControlPlane } from '../../resources/kinds/tenant-clusters.js';
import { Deployment, Pod } from '../../resources/kinds/workloads.js';
import type { Condition } from '../../resources/object.js';
import { unreadySince } from '../../resources/pods.js';
import { ownedBy, withDescendants } from '../../snapshot/relations.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { unique } from '../../support/collections.js';
import { earliest, latest } from '../../support/time.js';
import { unreadyOf } from '../pods/readiness.js';

/** Kamaji derives these states from a Deployment that has a ready replica, but not all. */
export const ROLLING = new Set(['Provisioning', 'Upgrading', 'Unknown']);

export interface Servers {
  readonly deployment?: Deployment;
  readonly ready: number;
  readonly down: readonly Pod[];
  readonly unavailable?: Condition;
  readonly rollout?: Condition;
  /** Why the Deployment cannot create a pod. */
  readonly refusal?: Condition;
}

export function serversOf(plane: TenantControlPlane, snapshot: Snapshot): Servers {
  const { namespace, name } = plane.metadata;
  const deployment = snapshot.get(Deployment, namespace, name) ?? ownedBy(snapshot, plane, Deployment)[0];
  const status = deployment?.status ?? plane.status?.kubernetesResources?.deployment;
  const owned = deployment ? withDescendants(snapshot, deployment).filter((one) => Pod.is(one)) : [];
  const pods = unique([...snapshot.withLabel(Pod, namespace, 'kamaji.clastix.io/name', name), ...owned]);
  const find = (type: string): Condition | undefined => status?.conditions?.find((one) => one.type === type);
  const [available, progressing, failure] = ['Available', 'Progressing', 'ReplicaFailure'].map(find);
  return {
    deployment,
    ready: status?.readyReplicas ?? 0,
    down: unreadyOf(pods).filter((pod) => pod.status?.phase !== 'Failed'),
    unavailable: available?.status === 'False' ? available : undefined,
    rollout: progressing?.reason === 'NewReplicaSetAvailable' ? undefined : progressing,
    refusal: failure?.status === 'True' ? failure : undefined,
  };
}

export const reportedStateOf = ({ status }: TenantControlPlane): string =>
  status?.kubernetesResources?.version?.status ?? 'Provisioning';

/** Kamaji stops before it updates its status when it cannot reach the datastore, so the Deployment has the last word. */
export function stateOf(plane: TenantControlPlane, { deployment, ready, unavailable, down }: Servers): string {
  const reported = reportedStateOf(plane);
  const hasServed = reported !== 'Provisioning' && reported !== 'Sleeping';
  const isDark = deployment && deployment.spec?.replicas !== 0 && ready === 0 && (unavailable ?? down[0]);
  return hasServed && isDark ? 'NotReady' : reported;
}

/** The state itself carries no time. */
export function inStateSince(plane: TenantControlPlane, state: string, servers: Servers): string | undefined {
  const { creationTimestamp, managedFields = [] } = plane.metadata;
  const { deployment, version } = plane.status?.kubernetesResources ?? {};
  const downTimes = servers.down.map(unreadySince);
  const unavailableSince = servers.unavailable?.lastTransitionTime;
  if (state === 'NotReady')
    return unavailableSince ?? earliest(downTimes) ?? deployment?.lastUpdate ?? creationTimestamp;
  if (state === 'Provisioning' && !version?.version) return creationTimestamp;
  const { rollout, refusal } = servers;
  const rolling = earliest([unavailableSince, rollout?.lastUpdateTime, refusal?.lastTransitionTime, ...downTimes]);
  const written = latest(managedFields.map(({ time }) => time));
  // Kamaji dates every change of a rollout, so one that it never dated has not moved.
  return rolling ?? (ROLLING.has(state) ? (latest([deployment?.lastUpdate, written]) ?? creationTimestamp) : written);
}
