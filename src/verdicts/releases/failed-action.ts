import { BLOCKER_NEEDS, blockersOf, describeBlocker } from '../../facts/releases/blockers.js';
import { newerError } from '../../facts/releases/failed-action.js';
import { errorText } from '../../facts/releases/failure.js';
import type { Failure } from '../../facts/releases/failure.js';
import { NO_WAIT_FIX_NEEDS } from '../../facts/vms/release-wait.js';
import { conditionOf, describeCondition } from '../../resources/conditions.js';
import type { HelmRelease } from '../../resources/kinds/helm-release.js';
import { runningAttempt, timeoutOf, waits } from '../../resources/release-state.js';
import { formatDuration } from '../../support/time.js';
import { count, listOf } from '../../support/words.js';
import type { CheckRun } from '../verdict.js';
import { linksTo } from './blockers.js';
import { remedyFor } from './failure-remedy.js';

export const FAILED_ACTION_NEEDS = [...BLOCKER_NEEDS, ...NO_WAIT_FIX_NEEDS];
export const FAILED_ACTION_ASKS = ['vm-not-running', 'disk-not-populated', 'volume-pending'] as const;

function undoing(release: HelmRelease, { undoneBy }: Failure): string | undefined {
  if (undoneBy === 'uninstall')
    return 'Each failed attempt is uninstalled, which runs the cleanup hooks of the chart and can delete its data.';
  if (undoneBy !== 'rollback') return undefined;
  const rollback = conditionOf(release, 'Remediated');
  return rollback?.status === 'False'
    ? `The rollback fails too, and only rollbacks are retried. ${describeCondition(rollback)}`
    : 'Each failed upgrade is rolled back, so the requested change keeps vanishing while the workload looks fine.';
}

/** What the loop, timeout and failure checks say alike about a failed Helm action. */
export function describeFailedAction(release: HelmRelease, failure: Failure, run: CheckRun) {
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
