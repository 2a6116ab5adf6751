import {
  capiCondition,
  healthCheckOf,
  isWorking,
  machinesOf,
  notWorkingSince,
} from '../../facts/tenant-clusters/machines.js';
import { describe } from '../../remedies/reads.js';
import { step } from '../../remedies/step.js';
import { allowSlowerStart, lookInsideCluster, replaceMachine } from '../../remedies/tenant-clusters/workers.js';
import { Node } from '../../resources/kinds/node.js';
import { describeCondition } from '../../resources/conditions.js';
import { HelmRelease } from '../../resources/kinds/helm-release.js';
import { DataVolume, VirtualMachine, VirtualMachineInstance } from '../../resources/kinds/kubevirt.js';
import {
  CapiCluster,
  Machine,
  MachineDeployment,
  MachineHealthCheck,
  MachineSet,
} from '../../resources/kinds/tenant-clusters.js';
import { Job, Pod } from '../../resources/kinds/workloads.js';
import { annotationOf, isDeleting, pathOf } from '../../resources/object.js';
import { need } from '../../snapshot/needs.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { present } from '../../support/collections.js';
import { earliest, latest } from '../../support/time.js';
import { count } from '../../support/words.js';
import { causesOfMachine } from '../../verdicts/tenant-clusters/machines.js';
import { addOnsFailingWith } from '../../verdicts/tenant-clusters/etcd-links.js';
import { stageOfMachine, stageWithoutMachine } from '../../verdicts/tenant-clusters/worker-stages.js';
import type { Context } from '../../verdicts/verdict.js';
import { defineCheck } from '../check.js';

function isShort(group: MachineDeployment, snapshot: Snapshot): boolean {
  const cluster = snapshot.get(CapiCluster, group.metadata.namespace, group.spec?.clusterName);
  const isPaused =
    [group, cluster].some((one) => one?.spec?.paused) ||
    annotationOf(group, 'cluster.x-k8s.io/paused') !== undefined ||
    capiCondition(group, 'Paused')?.status === 'True';
  if (isPaused || isDeleting(group) || (cluster && isDeleting(cluster))) return false;
  return (group.status?.readyReplicas ?? 0) < (group.spec?.replicas ?? 0);
}

/** Dates the shortage without its Machines, which a health check may replace again and again. */
function shortSince(group: MachineDeployment, machines: readonly Machine[], context: Context<'missing'>) {
  const { snapshot, age, limits } = context;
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
const hasFallen = ({ metadata, status }: Machine, { age, limits }: Context<'missing'>) =>
  status?.phase === 'Failed' || (status?.nodeRef !== undefined && age(metadata.creationTimestamp) >= limits.missing);

export const clusterWorkersMissing = defineCheck({
  id: 'cluster-workers-missing',
  area: 'cluster',
  title: "A tenant cluster's workers do not arrive",
  explanation: {
    detects:
      'A MachineDeployment with fewer ready workers than it wants; critical with none. It names the stage: no Machine, no bootstrap data, a VM that does not start, a guest that does not join, Machines that are replaced without end, or a health check that has given up.',
    why: 'The release stays Ready, and a group of one reads Available with no worker at all, so nothing else shows it.',
    lookAlikes:
      'A group scaled to zero, a young scale-up, the surge Machines of a rollout, and a paused group or cluster.',
    remedy:
      "Follow the stage: the log of the talos-reconcile Job, the worker's disk and VM, or the guest's console. Once the cause is fixed, delete one stuck Machine to have it replaced.",
    never:
      'Do not set maxUnhealthy to 100%: workers are then replaced, and their images imported, without end. Do not set maxSurge to 0, which deadlocks a rollout. Do not recreate the application.',
  },
  examines: [need(MachineDeployment)],
  requires: [need(Machine)],
  consults: [
    ...[CapiCluster, MachineSet, MachineHealthCheck, HelmRelease].map((kind) => need(kind)),
    ...[VirtualMachine, VirtualMachineInstance, DataVolume, Job, Pod, Node].map((kind) => need(kind)),
  ],
  thresholds: { missing: { default: '20m', meaning: 'How long a worker may take to become ready.' } },
  subjects: ({ snapshot }) => snapshot.all(MachineDeployment),
  examine(group, context) {
    const { snapshot, age, ago, limits } = context;
    if (!isShort(group, snapshot)) return undefined;
    const machines = machinesOf(snapshot, group);
    const stuck = machines.filter((machine) => !isWorking(machine));
    const since = earliest([...stuck.map(notWorkingSince), shortSince(group, machines, context)]);
    if (!since || (age(since) < limits.missing && !stuck.some((machine) => hasFallen(machine, context))))
      return undefined;

    const isBlocked = capiCondition(group, 'ScalingUp')?.message?.includes('is blocked');
    const oldest = isBlocked ? undefined : stuck[0];
    const { replicas: wanted = 0, clusterName } = group.spec ?? {};
    const ready = group.status?.readyReplicas ?? 0;
    const lacksMachines = snapshot.knowsAll(Machine, { namespace: group.metadata.namespace })
      ? machines.length < wanted
      : (group.status?.replicas ?? 0) < wanted;
    const stage = oldest
      ? stageOfMachine(group, oldest, context)
      : isBlocked || lacksMachines
        ? stageWithoutMachine(group, context)
        : undefined;
    const healthCheck = healthCheckOf(snapshot, group);
    const remediation = capiCondition(healthCheck, 'RemediationAllowed');
    const isStalemate = remediation?.status === 'False';
    const unready = capiCondition(group, 'MachinesReady');
    // Young Machines may also be the first after a long block, but then this condition is young too.
    const isChurn =
      oldest &&
      !isStalemate &&
      (!unready || age(unready.lastTransitionTime) >= limits.missing) &&
      stuck.every((one) => !one.status?.nodeRef && age(one.metadata.creationTimestamp) < limits.missing);
    const what = isChurn
      ? 'Machines are replaced before they join'
      : (stage?.what ?? 'their nodes are not seen as Ready');
    return {
      severity: ready === 0 ? 'critical' : 'warning',
      summary: `Node group ${pathOf(group)} has had ${ready} of ${count(wanted, 'worker')} for ${ago(since)}: ${what}.`,
      since,
      grace: limits.missing,
      covers: [...stuck, ...present([healthCheck])],
      logs: stage?.logs,
      evidence: [
        oldest &&
          `Machine ${oldest.metadata.name} is ${oldest.status?.phase ?? 'Pending'} and ${ago(oldest.metadata.creationTimestamp)} old${isChurn ? `: ${stage?.what}` : ''}.`,
        ...(stage?.evidence ?? [unready && describeCondition(unready)]),
        isChurn &&
          `The health check replaces a Machine that has not joined within nodeStartupTimeout (${healthCheck?.spec?.nodeStartupTimeout ?? '10m unless set'}).`,
        isStalemate && `Its health check has stopped replacing Machines: ${describeCondition(remediation)}`,
        stuck.length > 1 && `${count(stuck.length, 'Machine')} are not ready.`,
      ],
      remedy: [
        ...(stage?.remedy ?? [
          step(`Read the conditions and events of node group ${pathOf(group)}.`, describe(group)),
          ...lookInsideCluster(group),
        ]),
        isChurn && allowSlowerStart(group, healthCheck?.spec?.nodeStartupTimeout, context),
        ...(oldest && age(notWorkingSince(oldest)) >= limits.missing ? replaceMachine(group, oldest) : []),
      ],
      causes: [...(stage?.causes ?? []), ...stuck.flatMap((machine) => causesOfMachine(snapshot, machine))],
      symptoms:
        ready === 0
          ? addOnsFailingWith(/timeout|deadline exceeded/, snapshot, group.metadata.namespace, clusterName)
          : [],
    };
  },
});
