import { newestFirst } from '../../facts/backups/backup-jobs.js';
import { describe } from '../../remedies/reads.js';
import { step } from '../../remedies/step.js';
import { HelmRelease } from '../../resources/kinds/helm-release.js';
import { BackupJob, PostgresCluster } from '../../resources/kinds/postgres.js';
import { APP_KIND, APP_NAME } from '../../resources/labels.js';
import { isDeleting, labelOf } from '../../resources/object.js';
import { derived } from '../../snapshot/snapshot.js';
import { groupBy } from '../../support/collections.js';
import { count } from '../../support/words.js';
import { findingsOn } from '../verdict.js';
import type { Context, Verdict } from '../verdict.js';

const applicationKey = ({ metadata, spec }: BackupJob) =>
  `${metadata.namespace}/${spec?.applicationRef?.kind}/${spec?.applicationRef?.name}`;

const finishedJobs = derived((snapshot) =>
  groupBy(
    snapshot
      .all(BackupJob)
      .filter((job) => !isDeleting(job) && (job.status?.phase === 'Failed' || job.status?.phase === 'Succeeded'))
      .sort(newestFirst),
    applicationKey,
  ),
);

/** Only the newest finished BackupJob of an application counts. */
export function examineBackupJob(
  job: BackupJob,
  { snapshot, age, ago, limits }: Context<'critical'>,
): Verdict | undefined {
  const history = finishedJobs(snapshot).get(applicationKey(job)) ?? [];
  if (history[0] !== job || job.status?.phase !== 'Failed') return undefined;
  const { namespace, name, creationTimestamp } = job.metadata;
  const { kind = 'application', name: application } = job.spec?.applicationRef ?? {};
  const release = snapshot
    .withLabel(HelmRelease, namespace, APP_NAME, application)
    .find((one) => labelOf(one, APP_KIND) === kind);
  // BackupJobs outlive their application.
  if (!release && snapshot.knowsAll(HelmRelease, { namespace }) && age(creationTimestamp) >= limits.critical)
    return undefined;

  const lastGood = history.find(({ status }) => status?.phase === 'Succeeded');
  const failures = lastGood ? history.slice(0, history.indexOf(lastGood)) : history;
  const since = failures.at(-1)?.metadata.creationTimestamp;
  const isRegular = failures.length > 1 || job.spec?.planRef !== undefined;
  const reason = job.status.message ?? job.status.conditions?.find(({ message }) => message)?.message;
  return {
    severity: isRegular && age(since) >= limits.critical ? 'critical' : 'warning',
    summary: `The latest backup of ${kind} ${namespace}/${application} failed, ${ago(creationTimestamp)} ago.`,
    evidence: [
      `BackupJob ${name} is Failed${reason ? `: ${reason}` : '.'}`,
      failures.length > 1 && `${count(failures.length, 'backup')} in a row have failed, over ${ago(since)}.`,
      lastGood
        ? `The last good one is ${ago(lastGood.metadata.creationTimestamp)} old.`
        : 'No successful BackupJob is on record.',
    ],
    remedy: [
      step('Read why it failed.', describe(job)),
      step('Fix what it names, then create a new BackupJob: a failed one is not retried.'),
    ],
    hurts: release ? [release] : [],
    causes: [
      kind === 'Postgres' &&
        findingsOn(PostgresCluster.ref(namespace, `postgres-${application}`), 'postgres-backup-failing'),
    ],
  };
}
