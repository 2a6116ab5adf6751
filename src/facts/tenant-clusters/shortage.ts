import { CapiCluster, Machine } from '../../resources/kinds/tenant-clusters.js';
import type { MachineDeployment } from '../../resources/kinds/tenant-clusters.js';
import { annotationOf, isDeleting } from '../../resources/object.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { earliest, latest } from '../../support/time.js';
import type { RunWithLimits } from '../run.js';
import { blockOf, capiCondition, isWorking, machinesOf, notWorkingSince } from './machines.js';

type WorkerRun = RunWithLimits<'missing' | 'rollout'>;

function isAtRest(group: MachineDeployment, snapshot: Snapshot): boolean {
  const cluster = snapshot.get(CapiCluster, group.metadata.namespace, group.spec?.clusterName);
  const isPaused =
    [group, cluster].some((one) => one?.spec?.paused) ||
    annotationOf(group, 'cluster.x-k8s.io/paused') !== undefined ||
    capiCondition(group, 'Paused')?.status === 'True';
  return isPaused || isDeleting(group) || (cluster !== undefined && isDeleting(cluster));
}

/** Dates the shortage without its Machines, which a health check may replace again and again. */
function shortSince(group: MachineDeployment, machines: readonly Machine[], run: WorkerRun) {
  const { snapshot, age, limits } = run;
  const { namespace, creationTimestamp } = group.metadata;
  // A long rollout keeps these conditions untrue too, but its new workers join.
  if (machines.some((one) => isWorking(one) && age(one.metadata.creationTimestamp) < limits.missing)) return undefined;
  const when = (type: string, ...statuses: string[]) => {
    const condition = capiCondition(group, type);
    return statuses.includes(condition?.status ?? '') ? condition?.lastTransitionTime : undefined;
  };
  // A Machine is made within seconds, so with none, and no word of a scale-up, the group's last change is the date.
  const isUnattended =
    machines.length === 0 &&
    !capiCondition(group, 'ScalingUp') &&
    (!capiCondition(group, 'Available') || (snapshot.knowsAll(Machine, { namespace }) && !group.status?.replicas));
  return earliest([
    when('ScalingUp', 'True'),
    when('MachinesReady', 'False', 'Unknown'),
    when('Available', 'False'),
    isUnattended ? latest([creationTimestamp, capiCondition(group, 'Available')?.lastTransitionTime]) : undefined,
  ]);
}

/** Unlike a new worker, whose node is not Ready until its network add-on has started. */
const hasFallen = ({ metadata, status }: Machine, { age, limits }: WorkerRun) =>
  status?.phase === 'Failed' || (status?.nodeRef !== undefined && age(metadata.creationTimestamp) >= limits.missing);

/** Workers that a group wants and does not get. */
export interface Shortage {
  readonly since: string;
  readonly grace: number;
  /** The old workers all serve, and only their replacements are missing. */
  readonly isRollout: boolean;
  readonly machines: readonly Machine[];
  /** The Machines that are not working, oldest first. */
  readonly stuck: readonly Machine[];
}

/** Undefined for a group that is whole, at rest, or on its way. */
export function shortageOf(group: MachineDeployment, run: WorkerRun): Shortage | undefined {
  const { snapshot, age, limits } = run;
  if (isAtRest(group, snapshot) || !group.spec?.replicas) return undefined;
  const machines = machinesOf(snapshot, group);
  const stuck = machines.filter((machine) => !isWorking(machine));
  const isRollout = (group.status?.readyReplicas ?? 0) >= group.spec.replicas;
  const since = earliest([
    ...stuck.map(notWorkingSince),
    blockOf(snapshot, group)?.lastTransitionTime,
    isRollout && stuck.length === 0 ? undefined : shortSince(group, machines, run),
  ]);
  const grace = isRollout ? limits.rollout : limits.missing;
  const isFailing = !isRollout && stuck.some((machine) => hasFallen(machine, run));
  return since && (age(since) >= grace || isFailing) ? { since, grace, isRollout, machines, stuck } : undefined;
}
