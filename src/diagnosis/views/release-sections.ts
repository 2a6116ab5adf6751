import type { Run } from '../../facts/run.js';
import { conditionOf } from '../../resources/conditions.js';
import type { HelmRelease } from '../../resources/kinds/helm-release.js';
import {
  failedAttempts,
  historyOf,
  remediationOf,
  runningAttempt,
  stateOf,
  timeoutOf,
} from '../../resources/release-state.js';
import { present } from '../../support/collections.js';
import { formatDuration } from '../../support/time.js';
import { count } from '../../support/words.js';
import type { Section } from '../report.js';

export const fieldsSection = (
  title: string,
  fields: Readonly<Record<string, string | false | undefined>>,
): Section => ({
  type: 'fields',
  title,
  fields: Object.entries(fields).flatMap(([label, value]) => (value ? [[label, value] as const] : [])),
});

export function releaseStateText(release: HelmRelease, run: Run): string {
  const state = stateOf(release);
  if (state === 'ready' || state === 'suspended') return state === 'ready' ? 'Ready' : 'Suspended';
  const attempt = runningAttempt(release);
  const isFailing = state === 'failing' || state === 'stalled';
  return present([
    attempt
      ? `${attempt.action} running for ${run.ago(attempt.since)}`
      : (conditionOf(release, 'Ready')?.reason ?? 'not reconciled yet'),
    state === 'stalled' && 'stalled',
    isFailing && failedAttempts(release) > 0 && count(failedAttempts(release), 'failed attempt'),
  ]).join(', ');
}

export function waitSettings(release: HelmRelease): Record<string, string | undefined> {
  const { upgrade, waitStrategy, healthCheckExprs = [] } = release.spec ?? {};
  const strategy = upgrade?.strategy;
  const undoneBy = remediationOf(release, 'upgrade');
  const retries = upgrade?.remediation?.retries ?? 0;
  const remediation = undoneBy
    ? `${undoneBy}, then retry ${retries < 0 ? 'without end' : count(retries, 'time')}`
    : 'stop';
  return {
    Wait: upgrade?.disableWait
      ? 'off (disableWait)'
      : `on, up to ${formatDuration(timeoutOf(release, 'upgrade'))} (${waitStrategy?.name ?? 'poller'})`,
    'Health checks': healthCheckExprs.map(({ kind }) => kind).join(', '),
    'On failure': strategy?.name === 'RetryOnFailure' ? `retry after ${strategy.retryInterval ?? '5m'}` : remediation,
  };
}

export function historySection(release: HelmRelease, run: Run): Section[] {
  const rows = historyOf(release).map(({ version, status, action, chartVersion, lastDeployed }) => [
    String(version ?? '?'),
    status ?? '?',
    action ?? '-',
    lastDeployed ? `${run.ago(lastDeployed)} ago` : '-',
    chartVersion ?? '-',
  ]);
  return rows.length > 0
    ? [
        {
          type: 'table',
          title: 'Release history',
          headings: ['Revision', 'Status', 'Action', 'Started', 'Chart'],
          rows,
        },
      ]
    : [];
}
