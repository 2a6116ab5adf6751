import { disksOf, instanceOf, launchersOf, mustRun, workersOf } from '../../facts/vms/machines.js';
import { describe } from '../../remedies/reads.js';
import { disruptive, step } from '../../remedies/step.js';
import type { Step } from '../../remedies/step.js';
import { conditionIf, conditionOf, describeCondition, isReady } from '../../resources/conditions.js';
import { diskStateOf } from '../../resources/disk-state.js';
import { PersistentVolumeClaim } from '../../resources/kinds/storage.js';
import { Node } from '../../resources/kinds/node.js';
import { DataVolume, VirtualMachine, VirtualMachineInstance } from '../../resources/kinds/kubevirt.js';
import { Pod } from '../../resources/kinds/workloads.js';
import { pathOf } from '../../resources/object.js';
import { pauseOf, runStrategyOf } from '../../resources/vm-state.js';
import { need } from '../../snapshot/needs.js';
import { present, uniqueBy } from '../../support/collections.js';
import { kubectl, virtctl } from '../../support/shell.js';
import { SECOND } from '../../support/time.js';
import { count, listOf } from '../../support/words.js';
import { findingsOn, isLoud } from '../../verdicts/verdict.js';
import type { Context, Severity } from '../../verdicts/verdict.js';
import { defineCheck } from '../check.js';

const thresholds = {
  errorFor: {
    default: '5m',
    meaning: 'How long a VM may show an error status, or be Stopped under runStrategy Always.',
  },
  unreadyFor: {
    default: '10m',
    meaning: 'How long a running VM may be unready, or a stopping one outlast its grace period.',
  },
  startingFor: { default: '15m', meaning: 'How long a VM may be starting, or waiting for disks that are fine.' },
  failedStarts: { default: 3, meaning: 'Failed starts in a row that make a fault.' },
};
type Run = Context<keyof typeof thresholds>;

const ERRORS = [
  'ErrorUnschedulable',
  'ErrorPvcNotFound',
  'ErrorDataVolumeNotFound',
  'ErrImagePull',
  'ImagePullBackOff',
  'Unknown',
];
const WAITING_FOR_DISKS = ['DataVolumeError', 'Provisioning', 'WaitingForVolumeBinding'];
const KUBEVIRT_GRACE_SECONDS = 30;

const brokenDisksOf = (vm: VirtualMachine, run: Run) =>
  disksOf(run.snapshot, vm).filter(
    ({ disk, claim }) =>
      isLoud(disk && run.verdictOf('disk-not-populated', disk)) ||
      isLoud(claim && run.verdictOf('volume-pending', claim)),
  );

function sinceOf(vm: VirtualMachine, vmi: VirtualMachineInstance | undefined): string | undefined {
  return (
    conditionOf(vm, 'Ready')?.lastTransitionTime ?? vmi?.metadata.creationTimestamp ?? vm.metadata.creationTimestamp
  );
}

function severityOf(vm: VirtualMachine, run: Run): Severity | undefined {
  const { snapshot, limits } = run;
  const vmi = instanceOf(snapshot, vm);
  const status = vm.status?.printableStatus ?? '';
  const age = run.age(sinceOf(vm, vmi));
  const after = (limit: number, severity: Severity = 'critical') => (age >= limit ? severity : undefined);
  const keepsFailing = (vm.status?.startFailure?.consecutiveFailCount ?? 0) >= limits.failedStarts;
  // The status of a crash loop keeps changing, so only the count tells.
  if (keepsFailing && mustRun(snapshot, vm) && !isReady(vm) && !vm.metadata.deletionTimestamp) return 'critical';
  if (status === 'Stopping' || status === 'Terminating') {
    // An instance's deletionTimestamp is when its deletion was asked for.
    const asked =
      vmi?.metadata.deletionTimestamp ?? vm.metadata.deletionTimestamp ?? (isReady(vm) ? undefined : sinceOf(vm, vmi));
    const grace = (vm.spec?.template?.spec?.terminationGracePeriodSeconds ?? KUBEVIRT_GRACE_SECONDS) * SECOND;
    return run.age(asked) >= grace + limits.unreadyFor ? 'warning' : undefined;
  }
  if (!mustRun(snapshot, vm)) return undefined;
  if (pauseOf(vm, vmi)?.reason === 'PausedIOError') return 'critical';
  if (isReady(vm)) return undefined;
  if (status === 'Running' || status === 'Migrating')
    return pauseOf(vm, vmi) ? undefined : after(limits.unreadyFor, 'warning');
  if (ERRORS.includes(status) || (status === 'Stopped' && runStrategyOf(vm) === 'Always'))
    return after(limits.errorFor);
  if (status === 'Starting' || status === '') return after(limits.startingFor);
  if (!WAITING_FOR_DISKS.includes(status)) return undefined;
  if (brokenDisksOf(vm, run).length > 0) return 'critical';
  const isFilling = disksOf(snapshot, vm).some(
    ({ disk }) => disk && !['populated', 'settled'].includes(diskStateOf(disk)),
  );
  const mayBeFilling =
    !snapshot.knowsAll(DataVolume, { namespace: vm.metadata.namespace }) && status !== 'DataVolumeError';
  return isFilling || mayBeFilling ? undefined : after(limits.startingFor);
}

function cureFor(vm: VirtualMachine, vmi: VirtualMachineInstance | undefined, missing: readonly string[]): Step[] {
  const { name, namespace } = vm.metadata;
  const status = vm.status?.printableStatus;
  if (pauseOf(vm, vmi)?.reason === 'PausedIOError') {
    return [
      step('Repair or extend the storage beneath its disks.'),
      step('If it has not resumed by then, unpause it.', virtctl`unpause vmi ${name} -n ${namespace}`),
    ];
  }
  const restart = disruptive(
    'An instance that never started keeps its old spec: after such an edit, restart it.',
    virtctl`restart ${name} -n ${namespace}`,
  );
  if (missing.length > 0)
    return present([
      step(`Recreate ${listOf(missing)}, or drop it from the disks of the application.`),
      vmi && vmi.status?.phase !== 'Running' && restart,
    ]);
  return status === 'ErrorUnschedulable'
    ? [step('Free capacity, or shrink the VM through its application.'), restart]
    : [];
}

export const vmNotRunning = defineCheck({
  id: 'vm-not-running',
  area: 'vms',
  title: 'A VM that should run does not',
  explanation: {
    detects:
      'A VM that is meant to run and is unschedulable, lacks a disk or image, keeps failing to start, is paused by an I/O error or stays unready; and any VM that hangs while stopping.',
    why: 'Health is judged only during a Helm action, and from Cozystack 1.7 not even then, so the release and the application read Ready over a VM that is down.',
    lookAlikes:
      'A VM that was stopped or paused on purpose, one that migrates, and one that waits for a disk that is still importing are quiet.',
    remedy: 'Fix what the message names: capacity, the disk, the storage. Change a VM through its application.',
    never:
      'Do not delete the VirtualMachine or its disks. Turning off the wait of the release hides this fault and cures nothing.',
  },
  examines: [need(VirtualMachine)],
  requires: [need(VirtualMachineInstance), need(DataVolume)],
  consults: [need(Pod)],
  asks: ['disk-not-populated', 'volume-pending'],
  thresholds,
  subjects: ({ snapshot }) => snapshot.all(VirtualMachine),
  examine(vm, context) {
    const severity = severityOf(vm, context);
    if (!severity) return undefined;
    const { snapshot } = context;
    const { name, namespace } = vm.metadata;
    const vmi = instanceOf(snapshot, vm);
    const status = vm.status?.printableStatus ?? 'without a status';
    const pause = pauseOf(vm, vmi);
    const disks = disksOf(snapshot, vm);
    const launchers = launchersOf(snapshot, vm);
    const missing = disks
      .filter(({ name: claim, disk }) => !disk && snapshot.isMissing(PersistentVolumeClaim, namespace, claim))
      .map((disk) => disk.name);
    const conditions = [vm, vmi].flatMap((object) => [
      conditionIf(object, 'Failure', 'True'),
      conditionIf(object, 'PodScheduled', 'False'),
      conditionIf(object, 'Synchronized', 'False'),
    ]);
    const failedStarts = vm.status?.startFailure?.consecutiveFailCount;
    const isStopping = severity === 'warning' && (status === 'Stopping' || status === 'Terminating');
    const state =
      pause?.reason === 'PausedIOError'
        ? 'paused by an I/O error'
        : status === 'Running' || status === 'Migrating'
          ? `${status} but not Ready`
          : status;
    const node = vmi?.status?.nodeName;
    return {
      severity,
      summary: `VM ${pathOf(vm)} ${isStopping ? 'does not stop: it' : 'should run, but'} has been ${state} for ${context.ago(pause?.lastTransitionTime ?? sinceOf(vm, vmi))}.`,
      evidence: [
        ...uniqueBy(present([pause, ...conditions, conditionIf(vm, 'Ready', 'False')]), ({ type }) => type).map(
          describeCondition,
        ),
        failedStarts && `It has failed to start ${count(failedStarts, 'time')} in a row.`,
        ...brokenDisksOf(vm, context).map(
          (broken) =>
            `Its disk ${broken.name} is not usable (${(broken.disk ?? broken.claim)?.status?.phase ?? 'no phase'}).`,
        ),
        ...missing.map((claim) => `Its disk ${claim} does not exist.`),
        `runStrategy is ${runStrategyOf(vm)}${node ? `; it is on node ${node}` : ''}.`,
      ],
      covers: present([vmi]),
      causes: [
        ...disks
          .flatMap(({ disk, claim }) => [disk, claim, ...(disk ? workersOf(snapshot, disk).claims : [])])
          .map((object) => findingsOn(object)),
        ...launchers.map((pod) => findingsOn(pod)),
        node && findingsOn(Node.ref(undefined, node), 'node-not-ready'),
      ],
      remedy: [
        step('Read its conditions and events.', describe(vmi ?? vm)),
        launchers.length > 0 &&
          step(
            'Read those of its pod.',
            kubectl`-n ${namespace} describe pod -l kubevirt.io/created-by=${vmi?.metadata.uid}`,
          ),
        ...cureFor(vm, vmi, missing),
        !isStopping &&
          step('Verify.', kubectl`-n ${namespace} wait vm/${name} --for=jsonpath={.status.ready}=true --timeout=10m`),
      ],
    };
  },
});
