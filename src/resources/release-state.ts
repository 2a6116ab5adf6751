import { MINUTE, parseDuration } from '../support/time.js';
import { conditionIf, conditionOf, isReady } from './conditions.js';
import type { HelmRelease } from './kinds/helm-release.js';
import { APP_KIND, PACKAGE, RELEASE_NAME } from './labels.js';
import { labelOf } from './object.js';
import type { Condition, ObjectRef } from './object.js';

/** Who writes a release's spec, and so how long a manual patch lasts. */
export type SpecOwner = 'chart' | 'package' | 'application' | 'user';

export function specOwnerOf(release: HelmRelease): SpecOwner {
  if (labelOf(release, RELEASE_NAME)) return 'chart';
  if (labelOf(release, PACKAGE)) return 'package';
  return labelOf(release, APP_KIND) ? 'application' : 'user';
}

export const isSuspended = (release: HelmRelease): boolean => release.spec?.suspend === true;

/** Whether an upgrade waits on kstatus. The legacy wait ignores custom resources. */
export const waits = ({ spec }: HelmRelease): boolean =>
  !spec?.upgrade?.disableWait && spec?.waitStrategy?.name !== 'legacy';

export function timeoutOf({ spec }: HelmRelease, action: string | undefined): number {
  return parseDuration((action === 'install' ? spec?.install : spec?.upgrade)?.timeout ?? spec?.timeout) ?? 5 * MINUTE;
}

/** How a failed action is undone before the next try. RetryOnFailure overrides any remediation beside it. */
export function remediationOf(
  { spec }: HelmRelease,
  action: 'install' | 'upgrade',
): 'rollback' | 'uninstall' | undefined {
  const { strategy, remediation } = spec?.[action] ?? {};
  if (strategy?.name === 'RetryOnFailure' || !remediation?.retries) return undefined;
  return action === 'install' || remediation.strategy === 'uninstall' ? 'uninstall' : 'rollback';
}

/** `retries: -1`: every failed upgrade is rolled back, without end. */
export const rollsBackForever = (release: HelmRelease): boolean =>
  (release.spec?.upgrade?.remediation?.retries ?? 0) < 0 && remediationOf(release, 'upgrade') === 'rollback';

/** Newest first. */
export const historyOf = (release: HelmRelease) =>
  (release.status?.history ?? []).toSorted((a, b) => (b.version ?? 0) - (a.version ?? 0));

export const revisionOf = (release: HelmRelease): number | undefined => historyOf(release)[0]?.version;

/** The Helm action that holds a worker now. Waiting for prerequisites also reads Progressing, with another message. */
export function runningAttempt(release: HelmRelease): { action: string; since?: string; timeout: number } | undefined {
  const reconciling = conditionIf(release, 'Reconciling', 'True');
  const [, action, timeout] =
    /^Running '([\w ]+)' action(?: with timeout of (\S+))?/.exec(reconciling?.message ?? '') ?? [];
  if (!action || isSuspended(release)) return undefined;
  return {
    action,
    since: reconciling?.lastTransitionTime,
    timeout: parseDuration(timeout) ?? timeoutOf(release, action),
  };
}

/** The last error. Ready hides it while the next attempt runs. */
export const failureOf = (release: HelmRelease): Condition | undefined =>
  conditionIf(release, 'Released', 'False') ?? conditionIf(release, 'Remediated', 'False');

/** Failed attempts in a row. Counters reset on any edit, and history holds five, so each can be the larger. */
export function failedAttempts(release: HelmRelease): number {
  const history = historyOf(release);
  const firstGood = history.findIndex(({ status }) => status !== 'failed');
  const { installFailures = 0, upgradeFailures = 0, failures = 0 } = release.status ?? {};
  // While the rollback itself fails, only `failures` counts.
  const rollbacks = conditionIf(release, 'Remediated', 'False') ? failures : 0;
  return Math.max(installFailures + upgradeFailures, firstGood < 0 ? history.length : firstGood, rollbacks);
}

/** Every pass takes Stalled away while it checks prerequisites, and puts it back if the retries are still used up. */
export function stallOf(release: HelmRelease): Condition | undefined {
  const { metadata, spec, status } = release;
  const action = failureOf(release)?.reason === 'InstallFailed' ? 'install' : 'upgrade';
  const { strategy, remediation: { retries = 0 } = {} } = spec?.[action] ?? {};
  const isRechecking =
    conditionIf(release, 'Reconciling', 'True')?.message === 'Fulfilling prerequisites' &&
    status?.lastAttemptedGeneration === metadata.generation;
  const isUsedUp =
    strategy?.name !== 'RetryOnFailure' && retries >= 0 && (status?.[`${action}Failures`] ?? 0) > retries;
  return failureOf(release) && isRechecking && isUsedUp
    ? { type: 'Stalled', status: 'True', reason: 'RetriesExceeded' }
    : conditionIf(release, 'Stalled', 'True');
}

const SOURCE_REASONS = new Set(['SourceNotReady', 'ArtifactFailed', 'ChartMutateError']);

/** What a release is up against. A missing prerequisite outranks an old error. */
export type ReleaseState =
  'ready' | 'suspended' | 'stalled' | 'dependency' | 'source' | 'values' | 'failing' | 'error' | 'pending';

export function stateOf(release: HelmRelease): ReleaseState {
  if (isSuspended(release)) return 'suspended';
  if (isReady(release)) return 'ready';
  const notReady = conditionIf(release, 'Ready', 'False');
  if (notReady?.reason === 'DependencyNotReady') return 'dependency';
  if (SOURCE_REASONS.has(notReady?.reason ?? '') && !conditionIf(release, 'Stalled', 'True')) return 'source';
  if (notReady?.reason === 'ValuesError') return 'values';
  if (stallOf(release)) return 'stalled';
  if (failureOf(release) && !(release.metadata.deletionTimestamp && notReady?.reason === 'UninstallFailed'))
    return 'failing';
  return notReady ? 'error' : 'pending';
}

/** The values that are missing are the platform's own Secret. */
export const lacksPlatformValues = (release: HelmRelease): boolean =>
  stateOf(release) === 'values' && /\/cozystack-values'/.test(conditionOf(release, 'Ready')?.message ?? '');

/** Where a release's chart comes from. */
export function chartSourceOf({ spec, status, metadata }: HelmRelease): ObjectRef | undefined {
  const apiVersion = 'source.toolkit.fluxcd.io/v1';
  const { kind, name, namespace = metadata.namespace } = spec?.chartRef ?? {};
  if (kind && name) return { apiVersion, kind, namespace, name };
  const [chartNamespace, chart] = status?.helmChart?.split('/') ?? [];
  return chart ? { apiVersion, kind: 'HelmChart', namespace: chartNamespace, name: chart } : undefined;
}
