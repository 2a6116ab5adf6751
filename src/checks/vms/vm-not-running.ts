import { downPodsOf } from '../../facts/applications/operators.js';
import { logAbout, podsOfController } from '../../facts/controllers/controller.js';
import { PLACEMENT_NEEDS, placementOf } from '../../facts/pods/placement.js';
import { VIRT_CONTROLLER, VIRT_HANDLER } from '../../facts/vms/controllers.js';
import { downtimeOf, errorsOf, VM_THRESHOLDS } from '../../facts/vms/downtime.js';
import { disksOf, instanceOf, launchersOf, workersOf } from '../../facts/vms/machines.js';
import { describe } from '../../remedies/reads.js';
import { disruptive, step } from '../../remedies/step.js';
import type { Step } from '../../remedies/step.js';
import { placeVm } from '../../remedies/vms/placement.js';
import { restartVm, unpauseVm } from '../../remedies/vms/virtctl.js';
import { untilField, untilResolved } from '../../remedies/waits.js';
import { conditionIf, describeCondition } from '../../resources/conditions.js';
import { HelmRelease } from '../../resources/kinds/helm-release.js';
import { DataVolume, VirtualMachine, VirtualMachineInstance } from '../../resources/kinds/kubevirt.js';
import { Node } from '../../resources/kinds/node.js';
import { PersistentVolumeClaim } from '../../resources/kinds/storage.js';
import { pathOf } from '../../resources/object.js';
import { pauseOf, runStrategyOf } from '../../resources/vm-state.js';
import { need } from '../../snapshot/needs.js';
import { releaseRefOf } from '../../snapshot/relations.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { present } from '../../support/collections.js';
import { count, listOf } from '../../support/words.js';
import { causesOfPods, POD_CAUSE_NEEDS } from '../../verdicts/pods/pod-causes.js';
import { findingsOn, isLoud } from '../../verdicts/verdict.js';
import type { CheckRun } from '../../verdicts/verdict.js';
import { defineCheck } from '../check.js';

const brokenDisksOf = (vm: VirtualMachine, run: CheckRun) =>
  disksOf(run.snapshot, vm).filter(
    ({ disk, claim }) =>
      isLoud(disk && run.verdictOf('disk-not-populated', disk)) ||
      isLoud(claim && run.verdictOf('volume-pending', claim)),
  );

const missingDisksOf = (snapshot: Snapshot, vm: VirtualMachine) =>
  disksOf(snapshot, vm)
    .filter(({ name, disk }) => !disk && snapshot.isMissing(PersistentVolumeClaim, vm.metadata.namespace, name))
    .map(({ name }) => name);

/** The launcher that the scheduler has refused, and why. */
function unplacedOf(snapshot: Snapshot, vm: VirtualMachine) {
  const pod = launchersOf(snapshot, vm).find((launcher) => conditionIf(launcher, 'PodScheduled', 'False'));
  const placement = pod && placementOf(snapshot, pod);
  return placement && { pod, placement };
}

const hasIoError = (snapshot: Snapshot, vm: VirtualMachine) =>
  pauseOf(vm, instanceOf(snapshot, vm))?.reason === 'PausedIOError';

function stateOf(snapshot: Snapshot, vm: VirtualMachine): string {
  const status = vm.status?.printableStatus ?? 'without a status';
  if (hasIoError(snapshot, vm)) return 'paused by an I/O error';
  return status === 'Running' || status === 'Migrating' ? `${status} but not Ready` : status;
}

function cureFor(snapshot: Snapshot, vm: VirtualMachine): Step[] {
  const name = `VM ${pathOf(vm)}`;
  if (hasIoError(snapshot, vm))
    return [step(`Repair or extend the storage beneath the disks of ${name}.`), unpauseVm(vm)];
  const vmi = instanceOf(snapshot, vm);
  const missing = missingDisksOf(snapshot, vm);
  const unplaced = unplacedOf(snapshot, vm);
  const cure =
    missing.length > 0
      ? [disruptive(`Recreate ${listOf(missing)}, or drop it from the disks of ${name} in its application.`)]
      : unplaced
        ? placeVm(snapshot, vm, unplaced.pod, unplaced.placement)
        : vm.status?.printableStatus === 'ErrorUnschedulable'
          ? [disruptive(`Give ${name} what the scheduler finds on no node, or ask for less in its application.`)]
          : [];
  const keepsOldSpec = cure.length > 0 && vmi && vmi.status?.phase !== 'Running';
  return present([
    ...cure,
    keepsOldSpec &&
      restartVm(vm, 'to apply the edit: an instance that never started keeps its old spec', 'you edited the VM'),
  ]);
}

export const vmNotRunning = defineCheck({
  id: 'vm-not-running',
  area: 'vms',
  title: 'A VM that should run does not',
  explanation: {
    detects:
      'A VM that is meant to run and is unschedulable, is refused its launcher, lacks a disk or image, keeps failing to start, is paused by an I/O error or stays unready; and any VM that hangs while stopping. It names the constraint that excludes the nodes, and quotes virt-controller or the virt-handler of its node.',
    why: 'Health is judged only during a Helm action, and from Cozystack 1.7 not even then, so the release and the application read Ready over a VM that is down.',
    lookAlikes:
      'A VM that was stopped or paused on purpose, one that boots or migrates, and one that waits for a disk that is still importing are quiet. A young error, and the first failed starts, are early findings.',
    remedy:
      'Fix what the message names: placement, the quota, the disk, the storage. Change a VM through its application.',
    never:
      'Do not delete the VirtualMachine or its disks. Turning off the wait of the release hides this fault and cures nothing.',
  },
  examines: [need(VirtualMachine)],
  requires: [need(VirtualMachineInstance), need(DataVolume)],
  consults: [
    ...PLACEMENT_NEEDS,
    ...POD_CAUSE_NEEDS,
    need(HelmRelease),
    ...[VIRT_CONTROLLER, VIRT_HANDLER].map(podsOfController),
  ],
  asks: ['disk-not-populated', 'volume-pending'],
  thresholds: VM_THRESHOLDS,
  subjects: ({ snapshot }) => snapshot.all(VirtualMachine),
  examine(vm, context) {
    const downtime = downtimeOf(vm, context, () => brokenDisksOf(vm, context).length > 0);
    if (!downtime) return undefined;
    const { snapshot } = context;
    const { is, since, grace } = downtime;
    const name = `VM ${pathOf(vm)}`;
    const vmi = instanceOf(snapshot, vm);
    const launchers = launchersOf(snapshot, vm);
    const placement = unplacedOf(snapshot, vm)?.placement;
    const errors = errorsOf(vm, vmi).filter(({ type }) => !placement || type !== 'PodScheduled');
    const failedStarts = vm.status?.startFailure?.consecutiveFailCount;
    const node = vmi?.status?.nodeName;
    return {
      severity: is === 'down' ? 'critical' : 'warning',
      summary: `${name} ${is === 'stopping' ? 'does not stop: it' : 'should run, but'} has been ${stateOf(snapshot, vm)} for ${context.ago(since)}${placement ? `: ${placement.brief}` : ''}.`,
      since,
      grace,
      isTenantsMove: missingDisksOf(snapshot, vm).length > 0 && releaseRefOf(vm) !== undefined,
      evidence: [
        ...(placement?.facts ?? []),
        ...present([pauseOf(vm, vmi), ...errors, conditionIf(vm, 'Ready', 'False')]).map(describeCondition),
        failedStarts && `It has failed to start ${count(failedStarts, 'time')} in a row.`,
        ...brokenDisksOf(vm, context).map(
          (broken) =>
            `Its disk ${broken.name} is not usable (${(broken.disk ?? broken.claim)?.status?.phase ?? 'no phase'}).`,
        ),
        ...missingDisksOf(snapshot, vm).map((claim) => `Its disk ${claim} does not exist.`),
        `runStrategy is ${runStrategyOf(vm)}${node ? `; it is on node ${node}` : ''}.`,
      ],
      // Never the launcher's log, which may hold the guest's console.
      logs: placement ? [] : [node && logAbout(vmi, VIRT_HANDLER, node), logAbout(vmi ?? vm, VIRT_CONTROLLER)],
      covers: present([vmi]),
      causes: [
        ...disksOf(snapshot, vm)
          .flatMap(({ disk, claim }) => [disk, claim, ...(disk ? workersOf(snapshot, disk).claims : [])])
          .map((object) => findingsOn(object)),
        ...launchers.map((pod) => findingsOn(pod)),
        node && findingsOn(Node.ref(undefined, node), 'node-not-ready'),
        ...(node || placement ? [] : causesOfPods(snapshot, downPodsOf(VIRT_CONTROLLER, context))),
      ],
      remedy: [
        step(`Read the conditions and events of ${name}.`, describe(vmi ?? vm)),
        launchers[0] && step(`Read the events of the launcher pod of ${name}.`, describe(launchers[0])),
        ...cureFor(snapshot, vm),
        is === 'stopping'
          ? step(`Wait until ${name} has stopped.`, untilResolved(10))
          : step(`Wait until ${name} is ready.`, untilField(vm, '.status.ready', 'true', 10)),
      ],
    };
  },
});
