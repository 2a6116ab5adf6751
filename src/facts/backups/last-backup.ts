import { conditionIf } from '../../resources/conditions.js';
import { BackupJob, Plan, StoredBackup } from '../../resources/kinds/backups.js';
import { HelmRelease } from '../../resources/kinds/helm-release.js';
import { PostgresBackup, PostgresCluster, ScheduledBackup } from '../../resources/kinds/postgres.js';
import { VeleroBackup } from '../../resources/kinds/velero.js';
import { CronJob } from '../../resources/kinds/workloads.js';
import { APP_KIND, APP_NAME } from '../../resources/labels.js';
import { isDeleting, labelOf, pathOf } from '../../resources/object.js';
import { need } from '../../snapshot/needs.js';
import { derived } from '../../snapshot/snapshot.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { groupBy, present } from '../../support/collections.js';
import { latest } from '../../support/time.js';
import { listOf } from '../../support/words.js';
import type { Run } from '../run.js';
import { applicationName, backupJobs, lastSuccessIn, postgresBackups } from './attempts.js';
import type { Attempt } from './attempts.js';

export const LAST_BACKUP_NEEDS = [
  Plan,
  BackupJob,
  StoredBackup,
  VeleroBackup,
  PostgresCluster,
  PostgresBackup,
  ScheduledBackup,
  CronJob,
].map((kind) => need(kind));

export interface BackedUp {
  readonly namespace?: string;
  readonly kind?: string;
  readonly name?: string;
}

export const applicationIn = ({ metadata, spec }: Plan | BackupJob): BackedUp => ({
  ...spec?.applicationRef,
  namespace: metadata.namespace,
});

export const releaseOfApplication = (
  { namespace, kind, name }: BackedUp,
  snapshot: Snapshot,
): HelmRelease | undefined =>
  snapshot.withLabel(HelmRelease, namespace, APP_NAME, name).find((one) => labelOf(one, APP_KIND) === kind);

/** Plans and BackupJobs outlive their application. */
export const isGone = (application: BackedUp, snapshot: Snapshot): boolean =>
  !releaseOfApplication(application, snapshot) && snapshot.knowsAll(HelmRelease, { namespace: application.namespace });

const keyIn = ({ metadata, spec }: Pick<Plan, 'metadata' | 'spec'>) =>
  applicationName(metadata.namespace, spec?.applicationRef);
const plans = derived((snapshot) => groupBy(snapshot.all(Plan), keyIn));
const storedBackups = derived((snapshot) => groupBy(snapshot.all(StoredBackup), keyIn));
const postgresSchedules = derived((snapshot) =>
  groupBy(snapshot.all(ScheduledBackup), ({ metadata, spec }) => `${metadata.namespace}/${spec?.cluster?.name}`),
);

export const plansOf = (application: BackedUp, snapshot: Snapshot): Plan[] =>
  plans(snapshot).get(applicationName(application.namespace, application)) ?? [];

export const jobsOf = (application: BackedUp, snapshot: Snapshot): readonly Attempt[] =>
  backupJobs(snapshot).named(applicationName(application.namespace, application));

export const activeSchedulesOf = (cluster: PostgresCluster, snapshot: Snapshot): ScheduledBackup[] =>
  (postgresSchedules(snapshot).get(pathOf(cluster)) ?? []).filter((one) => !one.spec?.suspend && !isDeleting(one));

export const backupsOfPostgres = (cluster: PostgresCluster, snapshot: Snapshot): readonly Attempt[] =>
  postgresBackups(snapshot).named(`Postgres ${pathOf(cluster)}`);

export const lastGoodBackupOfPostgres = (cluster: PostgresCluster, snapshot: Snapshot): string | undefined =>
  latest([
    lastSuccessIn(backupsOfPostgres(cluster, snapshot)),
    // The backup plugin never sets this one.
    cluster.status?.lastSuccessfulBackup,
    conditionIf(cluster, 'LastBackupSucceeded', 'True')?.lastTransitionTime,
  ]);

export const postgresRefOf = ({ namespace, kind, name }: BackedUp) =>
  kind === 'Postgres' ? PostgresCluster.ref(namespace, `postgres-${name}`) : undefined;

const postgresOf = (application: BackedUp, snapshot: Snapshot) =>
  snapshot.get(PostgresCluster, application.namespace, postgresRefOf(application)?.name);

/** The charts of MariaDB and ClickHouse can also back up with a CronJob of their own. */
const cronJobOf = ({ namespace, kind, name }: BackedUp, snapshot: Snapshot) =>
  snapshot.get(CronJob, namespace, `${kind?.toLowerCase()}-${name}-backup`);

/** When the application's newest good backup was taken, by Cozystack's own backups, CloudNativePG or its chart. */
export function lastGoodBackupOf(application: BackedUp, snapshot: Snapshot): string | undefined {
  const stored = storedBackups(snapshot).get(applicationName(application.namespace, application)) ?? [];
  const cluster = postgresOf(application, snapshot);
  return latest([
    lastSuccessIn(jobsOf(application, snapshot)),
    ...stored.map(({ spec, status }) => (status?.phase === 'Ready' ? spec?.takenAt : undefined)),
    cronJobOf(application, snapshot)?.status?.lastSuccessfulTime,
    cluster && lastGoodBackupOfPostgres(cluster, snapshot),
  ]);
}

export const describeLastGood = (time: string | undefined, { ago }: Run): string =>
  time ? `The last good backup is ${ago(time)} old.` : 'No good backup is on record.';

/** For an application's page. Undefined if nothing that was read backs it up or is meant to. */
export function describeLastBackup(application: BackedUp, run: Run): string | undefined {
  const { snapshot } = run;
  const cluster = postgresOf(application, snapshot);
  const cronJob = cronJobOf(application, snapshot);
  const schedules = present([
    !cronJob?.spec?.suspend && cronJob?.spec?.schedule,
    ...plansOf(application, snapshot).map(({ spec }) => spec?.schedule?.cron),
    ...(cluster ? activeSchedulesOf(cluster, snapshot) : []).map(({ spec }) => spec?.schedule),
  ]).map((schedule) => `"${schedule}"`);
  const lastGood = lastGoodBackupOf(application, snapshot);
  if (!lastGood && schedules.length === 0 && jobsOf(application, snapshot).length === 0) return undefined;
  return present([describeLastGood(lastGood, run), schedules.length > 0 && `Schedule: ${listOf(schedules)}.`]).join(
    ' ',
  );
}
