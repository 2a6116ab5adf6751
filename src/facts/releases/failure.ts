import { conditionIf, describeCondition } from '../../resources/conditions.js';
import type { HelmRelease } from '../../resources/kinds/helm-release.js';
import type { Condition } from '../../resources/object.js';
import {
  failedAttempts,
  failureOf,
  historyOf,
  remediationOf,
  stateOf,
  timeoutOf,
} from '../../resources/release-state.js';
import { isAtLeast } from '../../resources/version.js';
import { parseWaitError } from '../../resources/wait-error.js';
import type { WaitError } from '../../resources/wait-error.js';
import { earliest, parseDuration } from '../../support/time.js';
import type { Run } from '../run.js';

/** Here and not beside the check, because the checks around a loop must draw its line at the same place. */
export const LOOP = {
  id: 'release-loop',
  thresholds: {
    attempts: { default: 3, meaning: 'Failed attempts in a row that make a loop.' },
    criticalAttempts: { default: 10, meaning: 'Failed attempts that make a loop critical.' },
    criticalAfter: { default: '1h', meaning: 'A loop this old is critical.' },
    churnWindow: {
      default: '30m',
      meaning: 'Five successful revisions within this time may be churn, or as few as two where history keeps no more.',
    },
    churnEnded: { default: '10m', meaning: 'Churn has ended when the newest revision is this old.' },
    churnRevision: { default: 50, meaning: 'From this revision on, the rate alone can show churn.' },
    churnPerDay: { default: 24, meaning: 'Revisions a day, over the life of the release, that show churn.' },
  },
} as const;

export interface Failure {
  /** The check that reports it. */
  readonly check: 'release-loop' | 'release-timeout' | 'release-failed';
  /** It is out of retries. */
  readonly isStalled: boolean;
  readonly action: 'install' | 'upgrade';
  readonly attempts: number;
  /** It has lasted at least since then. */
  readonly since?: string;
  /** The least time that it has gone on, in milliseconds. */
  readonly lasted: number;
  readonly message: string;
  readonly wait?: WaitError;
  readonly undoneBy?: 'rollback' | 'uninstall';
}

export const FAILURE_CHECKS = ['release-loop', 'release-timeout', 'release-failed'] as const;

/** A restarted controller overwrites the error when it unlocks the release. The last attempt's length still tells. */
function lostWait(release: HelmRelease, reason: string | undefined): WaitError | undefined {
  const { lastAttemptedReleaseAction: action, lastAttemptedReleaseActionDuration: took } = release.status ?? {};
  const timedOut = (parseDuration(took) ?? 0) >= timeoutOf(release, action);
  return reason === 'PendingRelease' && timedOut ? { ended: 'unnamed', hook: false, entries: [] } : undefined;
}

function waitErrorOf(release: HelmRelease, { reason, message }: Condition, { version }: Run): WaitError | undefined {
  const wait =
    parseWaitError(message) ??
    parseWaitError(conditionIf(release, 'Remediated', 'False')?.message) ??
    lostWait(release, reason);
  const isLegacy = release.spec?.waitStrategy?.name === 'legacy' || (version && !isAtLeast(version, '1.5'));
  return wait?.ended === 'unnamed' && isLegacy ? { ...wait, ended: 'legacy' } : wait;
}

function classify(release: HelmRelease, run: Run): Failure | undefined {
  const state = stateOf(release);
  const condition = failureOf(release);
  if (!condition || (state !== 'failing' && state !== 'stalled')) return undefined;
  const { reason, message = '', lastTransitionTime } = condition;
  const action = reason === 'InstallFailed' ? 'install' : 'upgrade';
  const attempts = failedAttempts(release);
  const history = historyOf(release);
  const firstGood = history.findIndex(({ status }) => status !== 'failed');
  // The text of one and the same failure varies, which moves the condition's time.
  const since = earliest([
    lastTransitionTime,
    history.slice(0, firstGood < 0 ? undefined : firstGood).at(-1)?.lastDeployed,
  ]);
  const wait = waitErrorOf(release, condition, run);
  // Out of retries, nothing is tried again, so there is no next attempt to protect.
  const undoneBy = state === 'stalled' ? undefined : remediationOf(release, action);
  const took = parseDuration(release.status?.lastAttemptedReleaseActionDuration) ?? timeoutOf(release, action);
  // History holds five attempts, so `since` can jump forward. The time spent in timeouts only grows.
  const lasted = Math.max(run.age(since), wait && wait.ended !== 'early' ? attempts * took : 0);
  const isStalled = state === 'stalled';
  const isLoop = !isStalled && attempts >= run.limitsOf(LOOP).attempts;
  const check = isLoop ? 'release-loop' : wait && !isStalled ? 'release-timeout' : 'release-failed';
  return { check, isStalled, action, attempts, since, lasted, message, wait, undoneBy };
}

/** The failure of a release's last Helm action, if that is its present trouble. */
export const failureIn = (release: HelmRelease, run: Run): Failure | undefined => run.once(classify, release);

const BEFORE_ANY_ACTION = /^(RESTClient|ResourceManager|Factory|State|Reconcile)Error$/;

/** Released keeps the last action's error while a newer one stops the next action from starting. */
export function newerError(release: HelmRelease): string | undefined {
  const ready = conditionIf(release, 'Ready', 'False');
  return ready && BEFORE_ANY_ACTION.test(ready.reason ?? '')
    ? `No attempt can start now: ${describeCondition(ready)}`
    : undefined;
}

/** The error without the prefix that repeats the release's and the chart's name. */
export const errorText = (message: string): string =>
  message.replace(/^Helm \w+ failed for release \S+ with chart \S+: /, '');

/** Whether the release's last wait failed on this object of its own namespace, or may have and did not say. */
export function failedOn(failure: Failure | undefined, kind: string, name: string): boolean {
  const { ended, hook, entries = [] } = failure?.wait ?? {};
  return (ended === 'unnamed' && !hook) || entries.some((entry) => entry.kind === kind && entry.name === name);
}
