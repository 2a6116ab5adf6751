import { conditionIf, conditionOf, isReady } from '../../resources/conditions.js';
import { diskStateOf } from '../../resources/disk-state.js';
import { DataVolume } from '../../resources/kinds/kubevirt.js';
import type { VirtualMachine, VirtualMachineInstance } from '../../resources/kinds/kubevirt.js';
import type { Condition } from '../../resources/object.js';
import { pauseOf, runStrategyOf } from '../../resources/vm-state.js';
import { present, uniqueBy } from '../../support/collections.js';
import { SECOND } from '../../support/time.js';
import type { RunWithLimits } from '../run.js';
import { disksOf, instanceOf, mustRun } from './machines.js';

export const VM_THRESHOLDS = {
  errorFor: {
    default: '5m',
    meaning: 'How long a VM may show an error, or be Stopped under runStrategy Always.',
  },
  unreadyFor: {
    default: '10m',
    meaning: 'How long a running VM may be unready, or a stopping one outlast its grace period.',
  },
  startingFor: { default: '15m', meaning: 'How long a VM may be starting, or waiting for disks that are fine.' },
  failedStarts: { default: 3, meaning: 'Failed starts in a row that make a fault.' },
};
type Run = RunWithLimits<keyof typeof VM_THRESHOLDS>;

export interface Downtime {
  /** `unready`: the guest runs. `stopping`: it should not, and still does. */
  readonly is: 'down' | 'unready' | 'stopping';
  readonly since?: string;
  /** How long a healthy VM may show the same error. */
  readonly grace?: number;
}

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

/** The conditions in which KubeVirt says why it cannot start or run a VM. */
export const errorsOf = (vm: VirtualMachine, vmi: VirtualMachineInstance | undefined): Condition[] =>
  uniqueBy(
    [vm, vmi].flatMap((object) =>
      present([
        conditionIf(object, 'Failure', 'True'),
        conditionIf(object, 'PodScheduled', 'False'),
        conditionIf(object, 'Synchronized', 'False'),
      ]),
    ),
    ({ type }) => type,
  );

export const stateSince = (vm: VirtualMachine, vmi: VirtualMachineInstance | undefined): string | undefined =>
  conditionOf(vm, 'Ready')?.lastTransitionTime ?? vmi?.metadata.creationTimestamp ?? vm.metadata.creationTimestamp;

function hangsStopping(vm: VirtualMachine, vmi: VirtualMachineInstance | undefined, run: Run): Downtime | undefined {
  // An instance's deletionTimestamp is when its deletion was asked for.
  const since =
    vmi?.metadata.deletionTimestamp ?? vm.metadata.deletionTimestamp ?? (isReady(vm) ? undefined : stateSince(vm, vmi));
  const shutdown = (vm.spec?.template?.spec?.terminationGracePeriodSeconds ?? KUBEVIRT_GRACE_SECONDS) * SECOND;
  return run.age(since) >= shutdown + run.limits.unreadyFor ? { is: 'stopping', since } : undefined;
}

function mayAwaitData(vm: VirtualMachine, { snapshot }: Run): boolean {
  if (disksOf(snapshot, vm).some(({ disk }) => disk && !['populated', 'settled'].includes(diskStateOf(disk))))
    return true;
  const { namespace } = vm.metadata;
  return !snapshot.knowsAll(DataVolume, { namespace }) && vm.status?.printableStatus !== 'DataVolumeError';
}

function byStatus(vm: VirtualMachine, run: Run, hasBrokenDisk: () => boolean): Downtime | undefined {
  const { snapshot, limits, age } = run;
  const vmi = instanceOf(snapshot, vm);
  const status = vm.status?.printableStatus ?? '';
  const since = stateSince(vm, vmi);
  const after = (limit: number, is: Downtime['is'] = 'down') => (age(since) >= limit ? { is, since } : undefined);
  if (status === 'Running' || status === 'Migrating') {
    if (pauseOf(vm, vmi)) return undefined;
    // A guest that boots is not Ready either. One that was up for long has lost something.
    const wasUp = status === 'Running' && age(vmi?.metadata.creationTimestamp) - age(since) >= limits.startingFor;
    return wasUp ? { is: 'unready', since, grace: limits.unreadyFor } : after(limits.unreadyFor, 'unready');
  }
  const isStopped = status === 'Stopped' && runStrategyOf(vm) === 'Always';
  const isStarting = status === 'Starting' || status === '';
  if (ERRORS.includes(status) || ((isStopped || isStarting) && errorsOf(vm, vmi).length > 0))
    return { is: 'down', since, grace: limits.errorFor };
  if (isStopped || isStarting) return after(isStopped ? limits.errorFor : limits.startingFor);
  if (!WAITING_FOR_DISKS.includes(status)) return undefined;
  if (hasBrokenDisk()) return { is: 'down', since };
  return mayAwaitData(vm, run) ? undefined : after(limits.startingFor);
}

/** How a VM fails its run strategy. Undefined while it runs, rests, or makes ordinary progress. */
export function downtimeOf(vm: VirtualMachine, run: Run, hasBrokenDisk: () => boolean): Downtime | undefined {
  const vmi = instanceOf(run.snapshot, vm);
  const isWanted = mustRun(run.snapshot, vm);
  const since = stateSince(vm, vmi);
  const isAwaited = isWanted && !isReady(vm) && !vm.metadata.deletionTimestamp;
  // The status of a crash loop keeps changing, so only the count tells.
  const failedStarts = isAwaited ? (vm.status?.startFailure?.consecutiveFailCount ?? 0) : 0;
  if (failedStarts >= run.limits.failedStarts) return { is: 'down', since };
  if (/^(Stopping|Terminating)$/.test(vm.status?.printableStatus ?? '')) return hangsStopping(vm, vmi, run);
  if (!isWanted) return undefined;
  const pause = pauseOf(vm, vmi);
  if (pause?.reason === 'PausedIOError') return { is: 'down', since: pause.lastTransitionTime ?? since };
  if (isReady(vm)) return undefined;
  const firstFailures = failedStarts > 0 ? ({ is: 'down', since, grace: run.limits.startingFor } as const) : undefined;
  return byStatus(vm, run, hasBrokenDisk) ?? firstFailures;
}
