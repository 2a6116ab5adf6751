import { destructive, step } from '../../remedies/step.js';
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
import { kubectl } from '../../support/shell.js';
import { count } from '../../support/words.js';
import { findingsOn } from '../../verdicts/verdict.js';
import { defineCheck } from '../check.js';

const HOOK = 'cozystack-migration-hook';
const ETCD_ADOPTION = '50';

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
      'A Job that runs without failures, or completed after one. A failed Job left from an upgrade that has since gone through is only a notice.',
    remedy: 'Read the log and fix what it names. The retry is automatic and resumes at the migration that failed.',
    never:
      'Do not raise the number in ConfigMap cozystack-version, and do not delete it: either skips migrations without a trace.',
  },
  examines: [need(Job, { namespace: SYSTEM_NAMESPACE, name: HOOK })],
  requires: [need(HelmRelease, { namespace: SYSTEM_NAMESPACE, name: PLATFORM_RELEASE })],
  consults: [STAMP_NEED, need(Pod, { namespace: SYSTEM_NAMESPACE })],
  subjects: ({ snapshot }) => [snapshot.get(Job, SYSTEM_NAMESPACE, HOOK) ?? []].flat(),
  examine(job, { snapshot }) {
    const release = snapshot.get(HelmRelease, SYSTEM_NAMESPACE, PLATFORM_RELEASE);
    const failure = release && failureOf(release);
    const isHookFailing = /pre-(upgrade|install) hooks? failed|failed pre-install/.test(failure?.message ?? '');
    const pods = ownedBy(snapshot, job, Pod);
    const failedPods = Math.max(
      job.status?.failed ?? 0,
      pods.filter(({ status }) => status?.phase === 'Failed').length,
    );
    const failed = conditionIf(job, 'Failed', 'True') ?? conditionIf(job, 'FailureTarget', 'True');
    if (isTrue(job, 'Complete') || !(failed ?? (failedPods > 0 && isHookFailing))) return undefined;

    const container = job.spec?.template?.spec?.containers?.[0];
    const stamp = migrationStamp(snapshot)?.data?.version;
    const target = envOf(container, 'TARGET_VERSION');
    const readLog = step(
      'Read why it fails. Each retry replaces these pods, so try again if none is there.',
      kubectl`-n ${SYSTEM_NAMESPACE} logs -l job-name=${HOOK} --tail=40`,
    );
    if (isReady(release)) {
      const isPast = Number(stamp) >= Number(target);
      return {
        severity: isPast ? 'info' : 'warning',
        summary: `The last migration Job failed, but the platform's release is Ready${isPast ? ' and no migration is due' : ' without it'}.`,
        evidence: [
          stamp && target && `ConfigMap cozystack-version is at ${stamp}; the Job's goal was ${target}.`,
          failed && describeCondition(failed),
        ],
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
        step('Fix what the log names. The retry is automatic, and resumes at this migration.'),
        stamp === ETCD_ADOPTION &&
          destructive(
            "Only if the log says that etcd's snapshot has nowhere to go, and that cannot be fixed: set the platform value migrations.etcdAdoptSkipBackup to true for this upgrade. A failed adoption then loses tenant clusters for good.",
          ),
      ],
      covers: pods,
      symptoms: [
        findingsOn(
          HelmRelease.ref(SYSTEM_NAMESPACE, PLATFORM_RELEASE),
          'release-loop',
          'release-timeout',
          'release-failed',
        ),
        findingsOn(job, 'pods-failing'),
      ],
    };
  },
});
