import { blockOf, capiCondition, healthCheckOf, notWorkingSince } from '../../facts/tenant-clusters/machines.js';
import { shortageOf } from '../../facts/tenant-clusters/shortage.js';
import { describe } from '../../remedies/reads.js';
import { step } from '../../remedies/step.js';
import { allowSlowerStart, lookInsideCluster, replaceMachine } from '../../remedies/tenant-clusters/workers.js';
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
import { pathOf } from '../../resources/object.js';
import { need } from '../../snapshot/needs.js';
import { present } from '../../support/collections.js';
import { count } from '../../support/words.js';
import { causesOfMachine } from '../../verdicts/tenant-clusters/machines.js';
import { addOnsFailingWith } from '../../verdicts/tenant-clusters/etcd-links.js';
import { stageOfMachine, stageWithoutMachine } from '../../verdicts/tenant-clusters/worker-stages.js';
import { POD_CAUSE_NEEDS } from '../../verdicts/pods/pod-causes.js';
import { defineCheck } from '../check.js';

export const clusterWorkersMissing = defineCheck({
  id: 'cluster-workers-missing',
  area: 'cluster',
  title: "A tenant cluster's workers do not arrive",
  explanation: {
    detects:
      'A MachineDeployment with fewer ready workers than it wants; critical with none. Also a rollout whose new workers never join. It names the stage: no Machine, no bootstrap data, a VM that does not start, a guest that does not join, Machines that are replaced without end, or a health check that has given up.',
    why: 'The release stays Ready, and a group of one reads Available with no worker at all, so nothing else shows it.',
    lookAlikes:
      'A group scaled to zero, a young scale-up, the surge Machines of a rollout that advances, and a paused group or cluster.',
    remedy:
      "Follow the stage: the log of the talos-reconcile Job, the worker's disk and VM, or the guest's console. Once the cause is fixed, delete one stuck Machine to have it replaced.",
    never:
      'Do not set maxUnhealthy to 100%: workers are then replaced, and their images imported, without end. Do not set maxSurge to 0, which deadlocks a rollout. Do not recreate the application.',
  },
  examines: [need(MachineDeployment)],
  requires: [need(Machine)],
  consults: [
    ...POD_CAUSE_NEEDS,
    ...[CapiCluster, MachineSet, MachineHealthCheck, HelmRelease].map((kind) => need(kind)),
    ...[VirtualMachine, VirtualMachineInstance, DataVolume, Job, Pod].map((kind) => need(kind)),
  ],
  thresholds: {
    missing: { default: '20m', meaning: 'How long a worker may take to become ready.' },
    rollout: { default: '1h', meaning: 'How long a rollout may go without a new worker joining.' },
  },
  subjects: ({ snapshot }) => snapshot.all(MachineDeployment),
  examine(group, context) {
    const { snapshot, age, ago, limits } = context;
    const shortage = shortageOf(group, context);
    if (!shortage) return undefined;

    const { since, grace, isRollout, machines, stuck } = shortage;
    const isBlocked = blockOf(snapshot, group) !== undefined;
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
    const state = isRollout ? 'been unable to replace its workers' : `had ${ready} of ${count(wanted, 'worker')}`;
    return {
      severity: ready === 0 ? 'critical' : 'warning',
      summary: `Node group ${pathOf(group)} has ${state} for ${ago(since)}: ${what}.`,
      since,
      grace,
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
