import { logAbout } from '../../facts/controllers/controller.js';
import {
  CLUSTER_API,
  KUBEADM_PROVIDER,
  KUBEVIRT_PROVIDER,
  TALOS_PROVIDER,
} from '../../facts/controllers/data-controllers.js';
import { containerLog } from '../../facts/pods/container-log.js';
import type { Run } from '../../facts/run.js';
import {
  blockOf,
  capiCondition,
  scalingOf,
  machineSetsOf,
  nodeTrouble,
  templateJobOf,
  vmOf,
} from '../../facts/tenant-clusters/machines.js';
import { readLogAbout } from '../../remedies/controllers/controller-log.js';
import { describe, showLog } from '../../remedies/reads.js';
import { disruptive, step } from '../../remedies/step.js';
import { lookInsideCluster, readConsole, rerunTemplateJob } from '../../remedies/tenant-clusters/workers.js';
import { describeCondition } from '../../resources/conditions.js';
import { DataVolume } from '../../resources/kinds/kubevirt.js';
import type { Machine, MachineDeployment } from '../../resources/kinds/tenant-clusters.js';
import { Job, Pod } from '../../resources/kinds/workloads.js';
import { nameOf, pathOf, refOf } from '../../resources/object.js';
import { ownedBy } from '../../snapshot/relations.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { causesInOperator } from '../pods/pod-causes.js';
import { findingsOn } from '../verdict.js';
import type { Verdict } from '../verdict.js';

/** How far a missing worker has come. */
export interface Stage extends Pick<Verdict, 'evidence' | 'remedy' | 'causes' | 'logs'> {
  /** A clause for the summary. */
  readonly what: string;
}

function withoutTemplate(group: MachineDeployment, run: Run): Omit<Stage, 'what'> {
  const { snapshot, version } = run;
  const { namespace, name } = group.metadata;
  const job = templateJobOf(snapshot, group);
  if (job) {
    return {
      evidence: [`Job ${job.metadata.name} writes that template; ${job.status?.failed ?? 0} of its pods have failed.`],
      remedy: [step(`Read why Job ${pathOf(job)} has not written the template.`, showLog(job))],
      causes: [findingsOn(job)],
      logs: [containerLog(ownedBy(snapshot, job, Pod)[0], 'kubectl')],
    };
  }
  // Fixed in 1.6.1: the Job's template skipped the group that the chart adds when none is declared.
  const mayBeSkipped = name.endsWith('-md0') && (!version || version.text.startsWith('1.6.0'));
  return {
    evidence: [
      snapshot.knowsAll(Job, { namespace }) &&
        'The group has no talos-reconcile Job, which writes that template and is removed ten minutes after it ends.',
      mayBeSkipped && 'Cozystack 1.6.0 renders no such Job for the default group md0.',
    ],
    remedy: [
      ...(mayBeSkipped && version ? [] : rerunTemplateJob(group, run)),
      mayBeSkipped &&
        disruptive(
          `Upgrade Cozystack to 1.6.1 or later, or declare md0 under nodeGroups of Kubernetes cluster ${namespace}/${group.spec?.clusterName}.`,
          undefined,
          { onlyIf: !version && 'Cozystack is at 1.6.0' },
        ),
    ],
  };
}

export function stageWithoutMachine(group: MachineDeployment, run: Run): Stage {
  const { snapshot } = run;
  const blocked = blockOf(snapshot, group);
  const refused = machineSetsOf(snapshot, group)
    .flatMap((set) => capiCondition(set, 'MachinesCreated') ?? [])
    .find(({ status }) => status === 'False');
  const reason = blocked ?? refused ?? scalingOf(snapshot, group)[0];
  const missing = /\w+(?: and \w+)? do(?:es)? not exist/.exec(blocked?.message ?? '')?.[0];
  const more = missing?.includes('TalosConfigTemplate') ? withoutTemplate(group, run) : undefined;
  return {
    what: missing ? `its ${missing}` : 'Machines are not being created',
    evidence: [reason && describeCondition(reason), ...(more?.evidence ?? [])],
    remedy: more?.remedy ?? [
      step(`Read the conditions and events of node group ${pathOf(group)}.`, describe(group)),
      readLogAbout(group, CLUSTER_API),
    ],
    logs: more ? more.logs : [logAbout(group, CLUSTER_API)],
    causes: more?.causes ?? (blocked ? [] : causesInOperator(snapshot, CLUSTER_API.namespace)),
  };
}

function provisioning(machine: Machine, snapshot: Snapshot): Stage {
  const { namespace } = machine.metadata;
  const { name, vm, disks } = vmOf(snapshot, machine);
  const infrastructure = capiCondition(machine, 'InfrastructureReady');
  const unfilled = disks
    .flatMap((disk) => snapshot.get(DataVolume, namespace, disk) ?? [])
    .filter(({ status }) => status?.phase !== 'Succeeded');
  const awaited = unfilled[0] ?? vm ?? machine;
  const isRunning = vm?.status?.printableStatus === 'Running';
  return {
    what: isRunning ? 'a VM runs but has not finished booting' : "a worker's VM has not started",
    evidence: [
      vm && `VirtualMachine ${name} is ${vm.status?.printableStatus ?? 'without a status'}.`,
      ...unfilled.map(
        ({ metadata, status }) => `DataVolume ${metadata.name} is ${status?.phase ?? 'without a phase'}.`,
      ),
      machine.status?.failureMessage,
      infrastructure && describeCondition(infrastructure),
    ],
    remedy: [
      isRunning ? readConsole(snapshot, machine) : step(`See what ${nameOf(awaited)} waits for.`, describe(awaited)),
    ],
    logs: [!vm && logAbout({ ...refOf(machine), name }, KUBEVIRT_PROVIDER)],
  };
}

export function stageOfMachine(group: MachineDeployment, machine: Machine, { snapshot }: Run): Stage {
  const { phase, nodeRef } = machine.status ?? {};
  const trouble = nodeTrouble(machine);
  const inGuest = (what: string, fact: string): Stage => ({
    what,
    evidence: [trouble && describeCondition(trouble), fact],
    remedy: [readConsole(snapshot, machine), ...lookInsideCluster(group, nodeRef?.name)],
  });
  if (nodeRef) {
    const { vm } = vmOf(snapshot, machine);
    const state = vm?.status?.printableStatus;
    return state && state !== 'Running'
      ? { ...provisioning(machine, snapshot), what: "a worker's VM has stopped running" }
      : inGuest(
          'a worker has joined but its node is not Ready',
          'Its kubelet or the network add-on of the tenant cluster is the place to look.',
        );
  }
  if (phase === 'Provisioned')
    return inGuest(
      'a VM runs but has not joined the cluster',
      'The cause is inside the guest, which cannot be seen from here.',
    );
  const bootstrap = capiCondition(machine, 'BootstrapConfigReady') ?? capiCondition(machine, 'BootstrapReady');
  if (phase !== 'Pending' || machine.status?.bootstrapReady) return provisioning(machine, snapshot);
  const provider = machine.spec?.bootstrap?.configRef?.kind === 'KubeadmConfig' ? KUBEADM_PROVIDER : TALOS_PROVIDER;
  return {
    what: 'a Machine waits for its bootstrap data',
    evidence: [bootstrap && describeCondition(bootstrap)],
    remedy: [
      step(`Read the conditions of Machine ${pathOf(machine)}.`, describe(machine)),
      readLogAbout(machine, provider),
    ],
    logs: [logAbout(machine, provider)],
    causes: causesInOperator(snapshot, CLUSTER_API.namespace),
  };
}
