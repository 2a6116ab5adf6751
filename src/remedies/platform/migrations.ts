import { PLATFORM_ORIGIN } from '../../facts/releases/values-origin.js';
import { setValues } from '../releases/values.js';
import { destructive, disruptive } from '../step.js';
import type { Step, StepOptions } from '../step.js';

const skipSnapshot = (skip: boolean) => setValues(PLATFORM_ORIGIN, { migrations: { etcdAdoptSkipBackup: skip } });

export const keepSnapshotStep = (options?: StepOptions): Step =>
  disruptive(
    'Set the platform value migrations.etcdAdoptSkipBackup back to false. That upgrades the platform release.',
    skipSnapshot(false),
    options,
  );

/** A last resort, and its undo. */
export const skipSnapshotSteps = (): Step[] => [
  destructive(
    'Set the platform value migrations.etcdAdoptSkipBackup to true for this upgrade. A failed adoption then loses tenant clusters for good.',
    skipSnapshot(true),
    { onlyIf: "the log says that etcd's snapshot has nowhere to go, and that cannot be fixed" },
  ),
  keepSnapshotStep({ onlyIf: 'you skipped the snapshot, and the migration has passed' }),
];
