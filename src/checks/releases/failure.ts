import { conditionIf } from '../../resources/conditions.js';
import type { HelmRelease } from '../../resources/kinds/helm-release.js';
import { failedAttempts, failureOf, historyOf, remediationOf, stateOf } from '../../resources/release-state.js';
import { parseWaitError } from '../../resources/wait-error.js';
import type { WaitError } from '../../resources/wait-error.js';
import { earliest } from '../../support/time.js';
import type { Run } from '../check.js';

/** Here and not beside the check, because the checks around a loop must draw its line at the same place. */
export const LOOP = {
  id: 'release-loop',
  thresholds: {
    attempts: { default: 3, meaning: 'Failed attempts in a row that make a loop.' },
    criticalAttempts: { default: 10, meaning: 'Failed attempts that make a loop critical.' },
    criticalAfter: { default: '1h', meaning: 'A loop this old is critical.' },
    churnWindow: { default: '30m', meaning: 'Five successful revisions within this time may be churn.' },
    churnEnded: { default: '10m', meaning: 'Churn has ended when the newest revision is this old.' },
    churnRevision: { default: 50, meaning: 'From this revision on, the rate alone can show churn.' },
    churnPerDay: { default: 24, meaning: 'Revisions a day, over the life of the release, that show churn.' },
  },
} as const;

export interface Failure {
  /** The check that reports it. */
  readonly check: 'release-loop' | 'release-timeout' | 'release-failed';
  readonly severity: 'critical' | 'warning';
  readonly action: 'install' | 'upgrade';
  readonly attempts: number;
  /** It has lasted at least since then. */
  readonly since?: string;
  readonly message: string;
  readonly wait?: WaitError;
  readonly undoneBy?: 'rollback' | 'uninstall';
}

export const FAILURE_CHECKS = ['release-loop', 'release-timeout', 'release-failed'];

/** The failure of a release's last Helm action, if that is its present trouble. */
export function failureIn(release: HelmRelease, run: Run): Failure | undefined {
  const state = stateOf(release);
  const condition = failureOf(release);
  if (!condition || (state !== 'failing' && state !== 'stalled')) return undefined;
  const limits = run.limitsOf(LOOP);
  const { reason, message = '', lastTransitionTime } = condition;
  const action = reason === 'InstallFailed' ? 'install' : 'upgrade';
  const attempts = failedAttempts(release);
  const history = historyOf(release);
  const firstGood = history.findIndex(({ status }) => status !== 'failed');
  // A list of blockers comes in random order, which moves the condition's time at every attempt.
  const since = earliest([
    lastTransitionTime,
    history.slice(0, firstGood < 0 ? undefined : firstGood).at(-1)?.lastDeployed,
  ]);
  const wait = parseWaitError(message) ?? parseWaitError(conditionIf(release, 'Remediated', 'False')?.message);
  const undoneBy = remediationOf(release, action);
  const facts = { action, attempts, since, message, wait, undoneBy } as const;
  if (state === 'stalled') return { ...facts, check: 'release-failed', severity: 'critical' };
  if (attempts < limits.attempts)
    return { ...facts, check: wait ? 'release-timeout' : 'release-failed', severity: 'warning' };
  const isCritical =
    undoneBy !== undefined || attempts >= limits.criticalAttempts || run.age(since) >= limits.criticalAfter;
  return { ...facts, check: 'release-loop', severity: isCritical ? 'critical' : 'warning' };
}

/** The error without the prefix that repeats the release's and the chart's name. */
export const errorText = (message: string): string =>
  message.replace(/^Helm \w+ failed for release \S+ with chart \S+: /, '');

/** Whether the release's last wait failed on this object of its own namespace. */
export const failedOn = (failure: Failure | undefined, kind: string, name: string): boolean =>
  failure?.wait?.entries.some((entry) => entry.kind === kind && entry.name === name) ?? false;
