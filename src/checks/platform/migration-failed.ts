import { SYSTEM_PODS } from '../../facts/platform/components.js';
import { ETCD_ADOPTION } from '../../facts/platform/packages.js';
import { FAILURE_CHECKS } from '../../facts/releases/failure.js';
import { skipSnapshotSteps } from '../../remedies/platform/migrations.js';
import { showLogs } from '../../remedies/reads.js';
import { step } from '../../remedies/step.js';
import { untilCondition } from '../../remedies/waits.js';
import { conditionIf, describeCondition, isReady, isTrue } from '../../resources/conditions.js';
import { HelmRelease } from '../../resources/kinds/helm-release.js';
import { envOf } from '../../resources/kinds/pod-spec.js';
import { Job, Pod } from '../../resources/kinds/workloads.js';
import { SYSTEM_NAMESPACE } from '../../resources/labels.js';
import { containerStatuses } from '../../resources/pods.js';
import { failedAttempts, failureOf } from '../../resources/release-state.js';
import { migrationStamp, PLATFORM_RELEASE, STAMP_NEED } from '../../snapshot/installation.js';
import { need } from '../../snapshot/needs.js';
import { ownedBy } from '../../snapshot/relations.js';
import { earliest } from '../../support/time.js';
import { count } from '../../support/words.js';
import { hookLog } from '../../verdicts/releases/logs.js';
import { findingsOn } from '../../verdicts/verdict.js';
import { defineCheck } from '../check.js';

const HOOK = 'cozystack-migration-hook';
const PLATFORM = HelmRelease.ref(SYSTEM_NAMESPACE, PLATFORM_RELEASE);

function lastExit(pods: readonly Pod[]): string | undefined {
  const exit = pods.flatMap(containerStatuses).findLast(({ state }) => state?.terminated?.exitCode)?.state?.terminated;
  return exit && `exit code ${exit.exitCode}${exit.reason && exit.reason !== 'Error' ? `, ${exit.reason}` : ''}`;
}

export const migrationFailed = defineCheck({
  id: 'migration-failed',
  area: 'cluster',
  title: 'A platform migration blocks the upgrade',
  explanation: {
    detects: `Job ${HOOK} has failed, or has a failed pod while the platform's release reports a failed hook. Its age does not count, since each retry replaces the Job.`,
    why: "The platform cannot upgrade until the migration passes. Its release reads Progressing for most of each attempt, and the reason is only in the pod's log.",
    lookAlikes:
      'A Job that runs without failures, or completed after one. While the Job still retries its first failed pods, this is an early finding. A failed Job left from an upgrade that has since gone through is only a notice.',
    remedy: 'Read the log and fix what it names. The retry is automatic and resumes at the migration that failed.',
    never:
      'Do not raise the number in ConfigMap cozystack-version, and do not delete it: either skips migrations without a trace.',
  },
  examines: [need(Job, { namespace: SYSTEM_NAMESPACE, name: HOOK })],
  requires: [need(HelmRelease, { namespace: SYSTEM_NAMESPACE, name: PLATFORM_RELEASE })],
  consults: [STAMP_NEED, SYSTEM_PODS],
  thresholds: {
    retrying: { default: '10m', meaning: 'How long the Job may retry a failed pod before Helm gives up on it.' },
  },
  subjects: ({ snapshot }) => [snapshot.get(Job, SYSTEM_NAMESPACE, HOOK) ?? []].flat(),
  examine(job, { snapshot, limits }) {
    const release = snapshot.get(HelmRelease, SYSTEM_NAMESPACE, PLATFORM_RELEASE);
    const failure = release && failureOf(release);
    const isHookFailing = /pre-(upgrade|install) hooks? failed|failed pre-install/.test(failure?.message ?? '');
    const pods = ownedBy(snapshot, job, Pod);
    const failedPods = Math.max(
      job.status?.failed ?? 0,
      pods.filter(({ status }) => status?.phase === 'Failed').length,
    );
    const failed = conditionIf(job, 'Failed', 'True') ?? conditionIf(job, 'FailureTarget', 'True');
    if (isTrue(job, 'Complete') || (!failed && failedPods === 0)) return undefined;
    // The Job's own next pod may still pass.
    const mayPass = !failed && !isHookFailing;
    const started = job.status?.startTime ?? job.metadata.creationTimestamp;
    if (mayPass && (!started || isReady(release))) return undefined;

    const container = job.spec?.template?.spec?.containers?.[0];
    const stamp = migrationStamp(snapshot)?.data?.version;
    const target = envOf(container, 'TARGET_VERSION');
    const readLog = step(
      `Read the log of Job ${HOOK}. Each retry replaces its pods, so for a moment there may be none.`,
      showLogs(SYSTEM_NAMESPACE, `job-name=${HOOK}`, { tail: 40 }),
    );
    const logs = [hookLog(snapshot, job)];
    if (isReady(release)) {
      const isPast = Number(stamp) >= Number(target);
      return {
        severity: isPast ? 'info' : 'warning',
        summary: `The last migration Job failed, but the platform's release is Ready${isPast ? ' and no migration is due' : ' without it'}.`,
        evidence: [
          stamp && target && `ConfigMap cozystack-version is at ${stamp}; the Job's goal was ${target}.`,
          failed && describeCondition(failed),
        ],
        since: failed?.lastTransitionTime,
        logs: isPast ? [] : logs,
        remedy: [readLog],
        covers: pods,
      };
    }

    const exit = lastExit(pods);
    const start = envOf(container, 'CURRENT_VERSION');
    // The stamp moves on with each migration that passes; the Job only knows where it began.
    const which = stamp ?? (start && `${start} or a later one`);
    return {
      severity: 'critical',
      summary: `${which ? `Platform migration ${which}` : 'A platform migration'} fails and blocks the Cozystack upgrade.`,
      since: earliest([started, isHookFailing ? failure?.lastTransitionTime : undefined]),
      grace: mayPass ? limits.retrying : undefined,
      logs,
      evidence: [
        stamp && `ConfigMap cozystack-version is at ${stamp}${target ? `; the upgrade needs ${target}` : ''}.`,
        failedPods > 0 &&
          `${count(failedPods, 'pod')} of Job ${HOOK} failed${exit ? ` (${exit})` : ''}; the reason is only in the log.`,
        failed && describeCondition(failed),
        release &&
          isHookFailing &&
          `Release ${PLATFORM_RELEASE} has failed ${count(failedAttempts(release), 'time')}: ${failure?.message}`,
      ],
      remedy: [
        readLog,
        step("Fix what the migration's log names. The retry is automatic, and resumes at the migration that failed."),
        ...(Number(stamp) === ETCD_ADOPTION ? skipSnapshotSteps() : []),
        step(`Wait until release ${PLATFORM_RELEASE} is Ready.`, untilCondition(PLATFORM, 'Ready', 30)),
      ],
      covers: pods,
      symptoms: [findingsOn(PLATFORM, ...FAILURE_CHECKS), findingsOn(job, 'pods-failing')],
    };
  },
});
