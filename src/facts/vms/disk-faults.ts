import { conditionIf, describeCondition } from '../../resources/conditions.js';
import { diskStateOf, progressOf, storageOf } from '../../resources/disk-state.js';
import { PersistentVolumeClaim } from '../../resources/kinds/storage.js';
import type { DataVolume } from '../../resources/kinds/kubevirt.js';
import { pathOf } from '../../resources/object.js';
import { latest } from '../../support/time.js';
import { count } from '../../support/words.js';
import type { RunWithLimits } from '../run.js';
import { instanceOf, mustRun, sourceDiskOf, usersOf, workersOf } from './machines.js';

export const DISK_THRESHOLDS = {
  restarts: { default: 3, meaning: 'Restarts of the importer that make a fault.' },
  recoveredAfter: {
    default: '10m',
    meaning: 'An importer that has run this long is past its restarts; an error this old is a fault.',
  },
  refusedFor: { default: '5m', meaning: 'How long its claim or its source may be refused.' },
  crossClassFor: { default: '15m', meaning: 'How long a clone into another storage class may show no activity.' },
  idleFor: {
    default: '1h',
    meaning:
      'How long any other transfer may show no activity, or no progress between scheduled runs, or a VM wait for an upload.',
  },
  notBegunFor: { default: '2h', meaning: 'How long a running transfer may stay under 1%.' },
  runningFor: { default: '24h', meaning: 'How long a transfer may run.' },
};
type Run = RunWithLimits<keyof typeof DISK_THRESHOLDS>;

export interface DiskFault {
  readonly is: 'failed' | 'importer' | 'refused' | 'source' | 'cross-class' | 'idle' | 'slow' | 'upload';
  /** Completes "Disk … is not populated: ". */
  readonly why: string;
  /** For a cross-class clone. */
  readonly sourceClass?: string;
  /** For an error: how long after work could begin a healthy disk may still show it. */
  readonly grace?: number;
}

const WORKER_ERRORS = ['Error', 'ImagePullFailed', 'Unschedulable'];
const REFUSALS = ['CloneWithoutSource', 'CloneValidationFailed', 'ErrClaimNotValid', 'ErrExceededQuota'];
// Near its end an import converts and resizes the image, and reports no progress.
const NEARLY_DONE = 99;

/** On a WaitForFirstConsumer class, work can begin days after every timestamp on the DataVolume. */
export function workBegan(disk: DataVolume, { snapshot }: Run): string | undefined {
  const instances = usersOf(snapshot, disk).map((vm) => instanceOf(snapshot, vm));
  return latest(
    [disk, ...workersOf(snapshot, disk).claims, ...instances].map((object) => object?.metadata.creationTimestamp),
  );
}

function crossClassClone(disk: DataVolume, { snapshot }: Pick<Run, 'snapshot'>): DiskFault | undefined {
  const { namespace = disk.metadata.namespace, name } = disk.spec?.source?.pvc ?? {};
  const source = snapshot.get(PersistentVolumeClaim, namespace, name);
  const sourceClass = source?.spec?.storageClassName;
  const targetClass = storageOf(disk)?.storageClassName ?? workersOf(snapshot, disk).claim?.spec?.storageClassName;
  if (!source || !sourceClass || !targetClass || sourceClass === targetClass) return undefined;
  return {
    is: 'cross-class',
    why: `its clone of ${pathOf(source)} from class ${sourceClass} into class ${targetClass} does not start`,
    sourceClass,
  };
}

/** It shows a sign of a fault, though perhaps not yet for long enough to be reported. */
export function isSuspect(disk: DataVolume, run: Pick<Run, 'snapshot'>): boolean {
  if (diskStateOf(disk) !== 'in flight' || conditionIf(disk, 'Running', 'True')) return false;
  return (
    WORKER_ERRORS.includes(conditionIf(disk, 'Running', 'False')?.reason ?? '') ||
    REFUSALS.includes(conditionIf(disk, 'Bound', 'False')?.reason ?? '') ||
    crossClassClone(disk, run) !== undefined
  );
}

function runningFault(disk: DataVolume, since: string | undefined, run: Run): DiskFault | undefined {
  const { limits } = run;
  const progress = progressOf(disk);
  const before = run.previous(disk);
  if (
    progress !== undefined &&
    progress < NEARLY_DONE &&
    before?.value === progress &&
    run.age(before.since) >= limits.idleFor
  ) {
    return {
      is: 'slow',
      why: `its transfer has stayed at ${progress}% for ${run.ago(before.since)} of scheduled runs`,
    };
  }
  const hasNotBegun = progress !== undefined && progress < 1 && run.age(since) >= limits.notBegunFor;
  if (!hasNotBegun && run.age(since) < limits.runningFor) return undefined;
  return {
    is: 'slow',
    why: `its transfer has run for ${run.ago(since)}${progress === undefined ? '' : ` and is at ${progress}%`}`,
  };
}

/** Broken disks almost never reach Failed, so stuck is told from slow by restarts, conditions and age. */
export function faultOf(disk: DataVolume, run: Run): DiskFault | undefined {
  const { snapshot, limits } = run;
  const state = diskStateOf(disk);
  if (state === 'failed') return { is: 'failed', why: `its phase is ${disk.status?.phase}` };
  if (state === 'populated' || state === 'unrecognised') return undefined;
  const age = run.age(workBegan(disk, run));
  const running = conditionIf(disk, 'Running', 'True');
  const stopped = conditionIf(disk, 'Running', 'False');
  const restarts = disk.status?.restartCount ?? 0;
  if (
    state !== 'settled' &&
    restarts >= limits.restarts &&
    run.age(running?.lastTransitionTime) < limits.recoveredAfter
  ) {
    return { is: 'importer', why: `its importer has failed ${count(restarts, 'time')}` };
  }
  const refusal = conditionIf(disk, 'Bound', 'False');
  if (refusal && REFUSALS.includes(refusal.reason ?? ''))
    return { is: 'refused', why: describeCondition(refusal), grace: limits.refusedFor };
  if (WORKER_ERRORS.includes(stopped?.reason ?? ''))
    return { is: 'importer', why: `its importer does not run (${stopped?.reason})`, grace: limits.recoveredAfter };
  if (state === 'upload') {
    const isAwaited = usersOf(snapshot, disk).some((vm) => mustRun(snapshot, vm));
    return isAwaited && age >= limits.idleFor
      ? { is: 'upload', why: 'a VM waits for it and nobody has uploaded its image' }
      : undefined;
  }
  if (state === 'settled') return undefined;
  if (running) return disk.spec?.source?.upload ? undefined : runningFault(disk, running.lastTransitionTime, run);
  const clone = age >= limits.crossClassFor ? crossClassClone(disk, run) : undefined;
  const stall = clone ?? (age >= limits.idleFor ? { is: 'idle' as const, why: 'no transfer is running' } : undefined);
  const source = sourceDiskOf(snapshot, disk);
  // No clone starts before its source is filled, so recreating it would cure nothing.
  return stall && source && diskStateOf(source) !== 'populated'
    ? { is: 'source', why: `its source ${pathOf(source)} has no data yet (${source.status?.phase ?? 'no phase'})` }
    : stall;
}
