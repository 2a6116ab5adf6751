import { VeleroBackup, VeleroRestore } from '../../resources/kinds/velero.js';
import { derived } from '../../snapshot/snapshot.js';
import { parseDuration } from '../../support/time.js';
import { VELERO } from '../controllers/data-controllers.js';
import type { RunWithLimits } from '../run.js';
import type { Attempt } from './attempts.js';

export const STALL_THRESHOLDS = {
  waiting: { default: '30m', meaning: 'How long it may wait to start.' },
  running: {
    default: '6h',
    meaning: "How long it may run. Velero's own limit for moving data counts if it is longer.",
  },
} as const;

export type StallLimits = keyof typeof STALL_THRESHOLDS;

/** The kinds of which Velero is working on one. The others of that kind wait their turn. */
const busyKinds = derived(
  (snapshot) =>
    new Set(
      [...snapshot.all(VeleroBackup), ...snapshot.all(VeleroRestore)]
        .filter(({ status }) => status?.phase === 'InProgress')
        .map(({ kind }) => kind),
    ),
);

export interface Stall {
  /** A clause: `has not started`. */
  readonly what: string;
  /** Milliseconds from its beginning. */
  readonly grace: number;
}

function allowanceFor({ object, state, phase, controller }: Attempt, { snapshot, limits }: RunWithLimits<StallLimits>) {
  if (state === 'waiting')
    return controller === VELERO && busyKinds(snapshot).has(object.kind) ? limits.running : limits.waiting;
  const isMovingData = (VeleroBackup.is(object) || VeleroRestore.is(object)) && phase?.startsWith('WaitingForPlugin');
  return Math.max(limits.running, (isMovingData && parseDuration(object.spec?.itemOperationTimeout)) || 0);
}

/** Why an unfinished attempt is more than work in progress, if it is. */
export function stallOf(attempt: Attempt, run: RunWithLimits<StallLimits>): Stall | undefined {
  const doer = attempt.work ?? attempt;
  // Cozystack's controller takes this phase for progress, and waits for ever.
  if (doer.phase === 'FailedValidation') return { what: 'was refused by Velero, and will never end', grace: 0 };
  const grace = allowanceFor(doer, run);
  const isWaiting = doer.state === 'waiting';
  const isOverdue = run.age(attempt.began) >= grace;
  return isOverdue || (isWaiting && doer.error)
    ? { what: `has not ${isWaiting ? 'started' : 'ended'} in ${run.ago(attempt.began)}`, grace }
    : undefined;
}
