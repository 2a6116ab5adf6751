import { BLOCKER_NEEDS, blockersOf, describeBlocker } from '../../facts/releases/blockers.js';
import type { Blocker } from '../../facts/releases/blockers.js';
import { errorText, newerError } from '../../facts/releases/failure.js';
import type { Failure } from '../../facts/releases/failure.js';
import { faultyInputOf, isAboutInput } from '../../facts/releases/faulty-input.js';
import { howRejected, rejectionIn } from '../../facts/releases/rejections.js';
import { valuesOriginOf } from '../../facts/releases/values-origin.js';
import { NO_WAIT_FIX_NEEDS } from '../../facts/vms/release-wait.js';
import { conditionOf, describeCondition } from '../../resources/conditions.js';
import type { HelmRelease } from '../../resources/kinds/helm-release.js';
import { Job, Pod } from '../../resources/kinds/workloads.js';
import { runningAttempt, timeoutOf, waits } from '../../resources/release-state.js';
import { PLATFORM_VALUES_NEEDS } from '../../snapshot/installation.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { formatDuration } from '../../support/time.js';
import { count, listOf } from '../../support/words.js';
import { POD_CAUSE_NEEDS } from '../pods/pod-causes.js';
import type { CheckRun } from '../verdict.js';
import { linksTo } from './blockers.js';
import { isHealthy, remedyFor } from './failure-remedy.js';
import { HELM_LOG_NEEDS, helmLogAbout, hookLog } from './logs.js';

export const FAILED_ACTION_NEEDS = [
  ...BLOCKER_NEEDS,
  ...NO_WAIT_FIX_NEEDS,
  ...PLATFORM_VALUES_NEEDS,
  ...HELM_LOG_NEEDS,
  ...POD_CAUSE_NEEDS,
];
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

/** Why the remedy points at one input of a release and not at the others, and whether that one is a tenant's. */
export function blameFor(release: HelmRelease, message: string, snapshot: Snapshot) {
  if (!isAboutInput(message)) return {};
  const { suspects, because } = faultyInputOf(release, message, snapshot);
  return { because, isTenantsMove: suspects[0] === 'values' && valuesOriginOf(snapshot, release).by === 'application' };
}

/** An error that names its cause needs no log. */
function logsFor(release: HelmRelease, { wait, message }: Failure, blockers: readonly Blocker[], snapshot: Snapshot) {
  const hooks = blockers.filter(({ kind }) => kind === Job.kind || kind === Pod.kind);
  const isOpaque = wait ? blockers.length === 0 : !rejectionIn(message);
  return [...hooks.map(({ ref }) => ref && hookLog(snapshot, ref)), isOpaque && helmLogAbout(snapshot, release)];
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
  const blame = wait ? undefined : blameFor(release, failure.message, snapshot);
  const isWaitOff = wait && !wait.hook && wait.ended !== 'legacy' && !waits(release);
  const timeout = formatDuration(timeoutOf(release, action));
  const subject = wait?.hook ? `its hook ${targets}`.trim() : targets;
  return {
    /** Completes "it …". */
    how: !wait
      ? howRejected(failure.message)
      : wait.ended === 'early'
        ? `fails at once on ${subject}`
        : wait.ended === 'legacy' && wait.entries.some(({ status }) => status === 'Failed')
          ? `fails on ${subject}`
          : `times out after ${timeout}${subject ? ` on ${subject}` : ''}`,
    evidence: [
      newerError(release),
      ...blockers.slice(0, 12).map((blocker) => describeBlocker(blocker, release, snapshot)),
      blockers.length > 12 && `${count(blockers.length - 12, 'more object')} also held up the wait.`,
      undoing(release, failure),
      wait?.hook && 'Hooks are awaited whatever the wait settings say.',
      isWaitOff && 'The wait has been turned off since, so the next attempt should pass.',
      wait?.ended === 'legacy' && wait.entries.length === 0 && "Helm's legacy wait does not name what it waited for.",
      wait?.ended === 'unnamed' &&
        'The wait ran out, but its error, below, does not say so and names no object. Any given here is inferred.',
      `Last error: ${errorText(failure.message)}`,
      blame?.because,
      attempt &&
        `Another ${attempt.action} has been running for ${run.ago(attempt.since)} of ${formatDuration(attempt.timeout)}, so Ready reads Unknown.`,
    ],
    since: failure.since,
    isTenantsMove: blame?.isTenantsMove,
    settling: isWaitOff && blockers.length > 0 && blockers.every((blocker) => isHealthy(blocker, run)),
    logs: logsFor(release, failure, blockers, snapshot),
    causes: blockers.flatMap((blocker) => linksTo(blocker, snapshot)),
    ...remedyFor(release, failure, blockers, run),
  };
}
