import { conditionIf, conditionOf, isReady } from '../../resources/conditions.js';
import { PersistentVolumeClaim } from '../../resources/kinds/storage.js';
import { ETCD_MEMBER_OF } from '../../resources/kinds/tenant-clusters.js';
import type { EtcdCluster } from '../../resources/kinds/tenant-clusters.js';
import { Pod, StatefulSet } from '../../resources/kinds/workloads.js';
import type { KubeObject } from '../../resources/object.js';
import { isStuck, isJobPod, unreadySince } from '../../resources/pods.js';
import { ownedBy } from '../../snapshot/relations.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { earliest } from '../../support/time.js';
import { count } from '../../support/words.js';
import { areRebooting } from '../pods/pod-state.js';
import type { RunWithLimits } from '../run.js';
import { serversOf, stateOf } from './control-plane.js';
import { controlPlanesOn } from './tenant-cluster.js';

export type EtcdLimits = 'quorumLost' | 'degraded' | 'firstStart';
type EtcdRun = RunWithLimits<EtcdLimits>;

export interface Members {
  readonly wanted: number;
  readonly ready: number;
  readonly down: readonly Pod[];
}

export interface EtcdFault {
  /** A clause for a sentence about the etcd. */
  readonly what: string;
  readonly noQuorum?: boolean;
  readonly since?: string;
  /** For this many milliseconds it may pass by itself. */
  readonly grace?: number;
}

export const hasQuorum = ({ wanted, ready }: Members): boolean => ready > wanted / 2;

function arePlanesDown(namespace: string | undefined, snapshot: Snapshot): boolean {
  const planes = controlPlanesOn(snapshot, namespace);
  return planes.length > 0 && planes.every((plane) => stateOf(plane, serversOf(plane, snapshot)) === 'NotReady');
}

const tallyOf = ({ wanted, ready }: Members) => `${ready} of ${count(wanted, 'member')} ready`;

/** A dump may have been cut down, so no pods mean none only beside the members' claims or a control plane that is down. */
function hasLostItsPods({ metadata: { namespace, name } }: EtcdCluster, snapshot: Snapshot): boolean {
  const isBorneOut =
    snapshot.withLabel(PersistentVolumeClaim, namespace, ETCD_MEMBER_OF, name).length > 0 ||
    arePlanesDown(namespace, snapshot);
  return isBorneOut && snapshot.knowsAll(Pod, { namespace, labels: ETCD_MEMBER_OF });
}

/** The operator's status can be stale either way, so the members' pods count where they were read. */
export function membersOf(etcd: EtcdCluster, snapshot: Snapshot): Members {
  const { namespace, name } = etcd.metadata;
  const pods = snapshot.withLabel(Pod, namespace, ETCD_MEMBER_OF, name).filter((pod) => !isJobPod(pod));
  // A node's graceful shutdown leaves its member Succeeded, which is as down as any other.
  const down = pods.filter((pod) => !isReady(pod));
  const wanted = etcd.spec?.replicas ?? 3;
  const reported = etcd.status?.readyMembers ?? 0;
  // A dump may hold only the failing pod, so a status that allows for every such pod speaks for the unseen ones.
  const isCurrent =
    pods.length > 0 ? reported + down.length <= wanted : reported < wanted || !hasLostItsPods(etcd, snapshot);
  return { wanted, ready: Math.max(pods.length - down.length, isCurrent ? reported : 0), down };
}

/** When the member fell that the quorum went with. A member without a pod has no date, and counts as the first. */
function quorumLostSince({ wanted, ready, down }: Members): string | undefined {
  const absent = Math.max(0, wanted - ready - down.length);
  return down.flatMap((pod) => unreadySince(pod) ?? []).sort()[Math.max(0, Math.ceil(wanted / 2) - absent - 1)];
}

function lostQuorum(members: Members, reportedSince: string | undefined, { limits }: EtcdRun): EtcdFault | undefined {
  if (hasQuorum(members)) return undefined;
  const since = earliest([reportedSince, quorumLostSince(members)]);
  return since
    ? { noQuorum: true, what: `has no quorum, with ${tallyOf(members)}`, since, grace: limits.quorumLost }
    : undefined;
}

function lostMember(members: Members, reportedSince: string | undefined, run: EtcdRun): EtcdFault | undefined {
  const { age, ago, limits } = run;
  const { wanted, ready, down } = members;
  const since = earliest([reportedSince, ...(ready < wanted ? down.map(unreadySince) : [])]);
  const isRestarting = age(since) < limits.degraded && !down.some(isStuck);
  if (!since || isRestarting || areRebooting(down, run)) return undefined;
  const tally = tallyOf(members);
  const what = ready < wanted ? `has had only ${tally} for ${ago(since)}` : `reads degraded, although it has ${tally}`;
  return { what, since, grace: limits.degraded };
}

/** The operator has stopped for good, before the members ever formed a cluster. */
export const failedToForm = (etcd: EtcdCluster): boolean =>
  conditionIf(etcd, 'Available', 'False')?.reason === 'BootstrapFailed' && !etcd.status?.clusterID;

function unavailability(etcd: EtcdCluster, members: Members, run: EtcdRun): EtcdFault | undefined {
  const { snapshot, age, ago, limits } = run;
  const unavailable = conditionIf(etcd, 'Available', 'False');
  if (!unavailable) return undefined;
  const since = unavailable.lastTransitionTime;
  const tally = tallyOf(members);
  // Ready pods speak against the operator, but API servers that are all down speak for it.
  if (arePlanesDown(etcd.metadata.namespace, snapshot)) {
    const what = `reads unavailable and its control planes are down, although it has ${tally}`;
    return { noQuorum: true, what, since, grace: limits.quorumLost };
  }
  // A member's probe fails without quorum, whereas the operator also counts out a member that it cannot dial.
  const grace = unavailable.reason === 'QuorumLost' ? limits.quorumLost : limits.degraded;
  const isError = /QuorumLost|DeadlineExceeded/.test(unavailable.reason ?? '');
  return isError || age(since) >= grace
    ? { what: `has read unavailable for ${ago(since)}, although it has ${tally}`, since, grace }
    : undefined;
}

export function faultOf(etcd: EtcdCluster, members: Members, run: EtcdRun): EtcdFault | undefined {
  const { age, limits } = run;
  const { creationTimestamp } = etcd.metadata;
  const unavailableSince = conditionIf(etcd, 'Available', 'False')?.lastTransitionTime;
  if (failedToForm(etcd))
    return { noQuorum: true, what: 'never formed a cluster, and its operator has given up', since: unavailableSince };
  if (age(creationTimestamp) < limits.firstStart) {
    return members.down.some(isStuck)
      ? { what: `is not forming, with ${tallyOf(members)}`, since: creationTimestamp, grace: limits.firstStart }
      : undefined;
  }
  const isEmpty = members.ready === 0 && members.down.length === 0;
  if (isEmpty && conditionIf(etcd, 'Available', 'True'))
    return { noQuorum: true, what: 'has no member pods, although its status reads available' };

  const faults = [
    lostQuorum(members, unavailableSince, run),
    unavailability(etcd, members, run),
    !conditionOf(etcd, 'Available') && members.ready === 0
      ? { what: 'was never started by its operator', since: creationTimestamp }
      : undefined,
    lostMember(members, conditionIf(etcd, 'Degraded', 'True')?.lastTransitionTime, run),
  ];
  return mostPressing(faults, run);
}

/** Of faults listed worst first. A young one must not hide one that is past its grace. */
const mostPressing = (faults: readonly (EtcdFault | undefined)[], { age }: EtcdRun) =>
  faults.find((fault) => fault && age(fault.since) >= (fault.grace ?? 0)) ?? faults.find(Boolean);

/** Before Cozystack 1.6 the members are a StatefulSet's. Undefined if that was not read. */
export function legacyMembersOf({ metadata }: KubeObject, snapshot: Snapshot): Members | undefined {
  const set = snapshot.get(StatefulSet, metadata.namespace, metadata.name);
  return (
    set && {
      wanted: set.spec?.replicas ?? 1,
      ready: set.status?.readyReplicas ?? 0,
      down: ownedBy(snapshot, set, Pod).filter((pod) => !isReady(pod)),
    }
  );
}

/** Its Ready condition only says that some member is not ready, so it dates a lost quorum only where no pod does. */
export function legacyFaultOf(etcd: KubeObject, members: Members | undefined, run: EtcdRun): EtcdFault | undefined {
  const { age, ago, limits } = run;
  if (age(etcd.metadata.creationTimestamp) < limits.firstStart) return undefined;
  const since = conditionIf(etcd, 'Ready', 'False')?.lastTransitionTime;
  if (!members)
    return since && age(since) >= limits.degraded ? { what: `has not been ready for ${ago(since)}`, since } : undefined;
  if (members.ready >= members.wanted) return undefined;
  const quorum = lostQuorum(members, members.down.length === 0 ? since : undefined, run);
  return mostPressing([quorum, lostMember(members, since, run)], run);
}
