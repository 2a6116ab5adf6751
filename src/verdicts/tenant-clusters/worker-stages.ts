import type { Run } from '../../facts/run.js';
import { capiCondition, machineSetsOf, nodeTrouble, vmOf } from '../../facts/tenant-clusters/machines.js';
import { describe } from '../../remedies/reads.js';
import { step } from '../../remedies/step.js';
import type { Step } from '../../remedies/step.js';
import { describeCondition } from '../../resources/conditions.js';
import { DataVolume } from '../../resources/kinds/kubevirt.js';
import type { Machine, MachineDeployment } from '../../resources/kinds/tenant-clusters.js';
import { Job } from '../../resources/kinds/workloads.js';
import { derived } from '../../snapshot/snapshot.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { compareText, groupBy } from '../../support/collections.js';
import type { Maybe } from '../../support/collections.js';
import { kubectl, virtctl } from '../../support/shell.js';
import { causesInOperator } from '../pods/pod-causes.js';
import { findingsOn } from '../verdict.js';
import type { Link } from '../verdict.js';

/** How far a missing worker has come. */
export interface Stage {
  /** A clause for the summary. */
  readonly what: string;
  readonly evidence: readonly Maybe<string>[];
  readonly remedy: readonly Maybe<Step>[];
  readonly causes?: readonly Maybe<Link>[];
}

const CAPI_NAMESPACE = 'cozy-cluster-api';
const CONSOLE_LOG = 'guest-console-log';
const LONGEST_JOB_PREFIX = 56;

const jobsByPrefix = derived((snapshot) =>
  groupBy(snapshot.all(Job), ({ metadata }) => `${metadata.namespace}/${metadata.name.replace(/-[^-]*$/, '')}`),
);

/** The newest Job that writes a group's TalosConfigTemplate. Its release is the cluster's, or the group's own. */
function templateJobOf(snapshot: Snapshot, { metadata, spec }: MachineDeployment): Job | undefined {
  const cluster = spec?.clusterName ?? '';
  const group = metadata.name.slice(cluster.length + 1);
  return [cluster, metadata.name, metadata.name.replace(/^kubernetes-/, 'kubernetes-nodes-')]
    .map((release) => `${release}-talos-reconcile-${group}`.slice(0, LONGEST_JOB_PREFIX).replace(/-$/, ''))
    .flatMap((prefix) => jobsByPrefix(snapshot).get(`${metadata.namespace}/${prefix}`) ?? [])
    .sort((a, b) => compareText(b.metadata.creationTimestamp ?? '', a.metadata.creationTimestamp ?? ''))[0];
}

function withoutTemplate(group: MachineDeployment, { snapshot, version }: Run): Omit<Stage, 'what'> {
  const { namespace, name } = group.metadata;
  const job = templateJobOf(snapshot, group);
  if (job) {
    return {
      evidence: [`Job ${job.metadata.name} writes that template; ${job.status?.failed ?? 0} of its pods have failed.`],
      remedy: [
        step('Read why the Job has not written it.', kubectl`-n ${namespace} logs job/${job.metadata.name} --tail=50`),
      ],
      causes: [findingsOn(job)],
    };
  }
  // Fixed in 1.6.1: the Job's template skipped the group that the chart adds when none is declared.
  const mayBeSkipped = name.endsWith('-md0') && (!version || version.text.startsWith('1.6.0'));
  return {
    evidence: [
      snapshot.knowsAll(Job, { namespace }) && 'The group has no talos-reconcile Job, which writes that template.',
      mayBeSkipped && 'Cozystack 1.6.0 renders no such Job for the default group md0.',
    ],
    remedy: [
      mayBeSkipped
        ? step(
            'On Cozystack 1.6.0, upgrade to 1.6.1 or later, or declare md0 under nodeGroups of the Kubernetes application.',
          )
        : step("See that the cluster's release is Ready and renders a talos-reconcile Job for this group."),
    ],
  };
}

export function stageWithoutMachine(group: MachineDeployment, run: Run): Stage {
  const { snapshot } = run;
  const sets = machineSetsOf(snapshot, group);
  const scaling = [group, ...sets]
    .flatMap((one) => capiCondition(one, 'ScalingUp') ?? [])
    .filter(({ status }) => status === 'True');
  const blocked = scaling.find(({ message }) => message?.includes('is blocked'));
  const refused = sets
    .flatMap((set) => capiCondition(set, 'MachinesCreated') ?? [])
    .find(({ status }) => status === 'False');
  const reason = blocked ?? refused ?? scaling[0];
  const missing = /\w+(?: and \w+)? do(?:es)? not exist/.exec(blocked?.message ?? '')?.[0];
  const more = missing?.includes('TalosConfigTemplate') ? withoutTemplate(group, run) : undefined;
  return {
    what: missing ? `its ${missing}` : 'Machines are not being created',
    evidence: [reason && describeCondition(reason), ...(more?.evidence ?? [])],
    remedy: [...(more?.remedy ?? []), step("Read the group's conditions and events.", describe(group))],
    causes: more?.causes ?? (blocked ? [] : causesInOperator(snapshot, CAPI_NAMESPACE)),
  };
}

/** Cozystack turns the console log off unless a group asks for it. */
function readConsole(snapshot: Snapshot, machine: Machine): Step {
  const { namespace } = machine.metadata;
  const { name, launchers } = vmOf(snapshot, machine);
  const logging = launchers.find(({ spec }) =>
    [...(spec?.containers ?? []), ...(spec?.initContainers ?? [])].some((container) => container.name === CONSOLE_LOG),
  );
  const hint = 'for errors in DNS, image pulls or reaching the API server.';
  return logging
    ? step(
        `Read the guest's console ${hint}`,
        kubectl`-n ${namespace} logs ${logging.metadata.name} -c ${CONSOLE_LOG} --tail=100`,
      )
    : step(`Watch the guest's console ${hint}`, virtctl`-n ${namespace} console ${name}`);
}

function provisioning(machine: Machine, snapshot: Snapshot): Stage {
  const { namespace } = machine.metadata;
  const { name, vm, disks } = vmOf(snapshot, machine);
  const infrastructure = capiCondition(machine, 'InfrastructureReady');
  const unfilled = disks
    .flatMap((disk) => snapshot.get(DataVolume, namespace, disk) ?? [])
    .filter(({ status }) => status?.phase !== 'Succeeded');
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
      isRunning
        ? readConsole(snapshot, machine)
        : step('See what the worker waits for.', describe(unfilled[0] ?? vm ?? machine)),
    ],
  };
}

export function stageOfMachine(machine: Machine, { snapshot }: Run): Stage {
  const { phase, nodeRef } = machine.status ?? {};
  const trouble = nodeTrouble(machine);
  const inGuest = (what: string, fact: string): Stage => ({
    what,
    evidence: [trouble && describeCondition(trouble), fact],
    remedy: [readConsole(snapshot, machine)],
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
  return {
    what: 'a Machine waits for its bootstrap data',
    evidence: [bootstrap && describeCondition(bootstrap)],
    remedy: [step('See why the bootstrap provider has not written it.', describe(machine))],
    causes: causesInOperator(snapshot, CAPI_NAMESPACE),
  };
}
