import { conditionIf, conditionOf, describeCondition } from '../../resources/conditions.js';
import type { HelmRelease } from '../../resources/kinds/helm-release.js';
import { runningAttempt, timeoutOf, waits } from '../../resources/release-state.js';
import { formatDuration } from '../../support/time.js';
import { count, listOf } from '../../support/words.js';
import { needsOf } from '../check.js';
import type { Run } from '../check.js';
import { diskNotPopulated } from '../vms/disk-not-populated.js';
import { NO_WAIT_FIX_NEEDS } from '../vms/no-wait-fix.js';
import { vmNotRunning } from '../vms/vm-not-running.js';
import { BLOCKER_NEEDS, blockersOf, describeBlocker, linksTo } from './blockers.js';
import { errorText } from './failure.js';
import type { Failure } from './failure.js';
import { remedyFor } from './failure-remedy.js';

export const FAILED_ACTION_NEEDS = [
  ...BLOCKER_NEEDS,
  ...NO_WAIT_FIX_NEEDS,
  ...needsOf(vmNotRunning),
  ...needsOf(diskNotPopulated),
];

function undoing(release: HelmRelease, { undoneBy }: Failure): string | undefined {
  if (undoneBy === 'uninstall')
    return 'Each failed attempt is uninstalled, which runs the cleanup hooks of the chart and can delete its data.';
  if (undoneBy !== 'rollback') return undefined;
  const rollback = conditionOf(release, 'Remediated');
  return rollback?.status === 'False'
    ? `The rollback fails too, and only rollbacks are retried. ${describeCondition(rollback)}`
    : 'Each failed upgrade is rolled back, so the requested change keeps vanishing while the workload looks fine.';
}

const BEFORE_ANY_ACTION = /^(RESTClient|ResourceManager|Factory|State|Reconcile)Error$/;

/** Released keeps the last action's error while a newer one stops the next action from starting. */
export function newerError(release: HelmRelease): string | undefined {
  const ready = conditionIf(release, 'Ready', 'False');
  return ready && BEFORE_ANY_ACTION.test(ready.reason ?? '')
    ? `No attempt can start now: ${describeCondition(ready)}`
    : undefined;
}

/** What the loop, timeout and failure checks say alike about a failed Helm action. */
export function describeFailedAction(release: HelmRelease, failure: Failure, run: Run) {
  const { snapshot } = run;
  const { wait, action } = failure;
  const blockers = blockersOf(release, run);
  const attempt = runningAttempt(release);
  const targets = listOf(
    blockers.map(({ kind, name }) => `${kind} ${name}`),
    1,
  );
  const timeout = formatDuration(timeoutOf(release, action));
  const subject = wait?.hook ? `its hook ${targets}`.trim() : targets;
  return {
    /** Completes "it …". */
    how: !wait
      ? 'fails'
      : wait.ended === 'early'
        ? `fails at once on ${subject}`
        : `times out after ${timeout}${subject ? ` on ${subject}` : ''}`,
    evidence: [
      newerError(release),
      ...blockers.slice(0, 12).map((blocker) => describeBlocker(blocker, release, snapshot)),
      blockers.length > 12 && `${count(blockers.length - 12, 'more object')} also held up the wait.`,
      undoing(release, failure),
      wait?.hook && 'Hooks are awaited whatever the wait settings say.',
      wait &&
        !wait.hook &&
        wait.ended !== 'legacy' &&
        !waits(release) &&
        'The wait has been turned off since, so the next attempt should pass.',
      wait?.ended === 'legacy' && wait.entries.length === 0 && "Helm's legacy wait does not name what it waited for.",
      wait?.ended === 'unnamed' &&
        'The wait ran out, but its error, below, does not say so and names no object. Any given here is inferred.',
      `Last error: ${errorText(failure.message)}`,
      attempt &&
        `Another ${attempt.action} has been running for ${run.ago(attempt.since)} of ${formatDuration(attempt.timeout)}, so Ready reads Unknown.`,
    ],
    causes: blockers.flatMap((blocker) => linksTo(blocker, snapshot)),
    ...remedyFor(release, failure, blockers, run),
  };
}
