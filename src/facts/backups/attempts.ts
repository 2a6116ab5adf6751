import { BackupJob, JOB_NAME, JOB_NAMESPACE, RestoreJob, StoredBackup } from '../../resources/kinds/backups.js';
import { PostgresBackup } from '../../resources/kinds/postgres.js';
import { VeleroBackup, VeleroRestore } from '../../resources/kinds/velero.js';
import { isDeleting, labelOf } from '../../resources/object.js';
import type { KubeObject } from '../../resources/object.js';
import type { Kind } from '../../resources/kind.js';
import { derived } from '../../snapshot/snapshot.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { compareText, groupBy, present } from '../../support/collections.js';
import { count } from '../../support/words.js';
import type { Controller } from '../applications/operators.js';
import { POSTGRES_OPERATOR, STRATEGY_CONTROLLER, VELERO } from '../controllers/data-controllers.js';

/** One backup or restore, whichever tool takes it. */
export interface Attempt {
  readonly object: KubeObject;
  /** What it backs up or restores, as a sentence names it. The attempts of one kind that share it are a history. */
  readonly of: string;
  readonly state: 'waiting' | 'running' | 'succeeded' | 'failed';
  readonly phase?: string;
  readonly began?: string;
  readonly ended?: string;
  readonly error?: string;
  readonly controller: Controller;
  /** Velero's attempt that does a job's work. */
  readonly work?: Attempt;
}

const STATES: readonly (readonly [RegExp, Attempt['state']])[] = [
  [/^(|New|Pending|Queued|ReadyToStart)$/i, 'waiting'],
  [/^(Succeeded|Completed)$/i, 'succeeded'],
  [/^(Failed|PartiallyFailed|FailedValidation|walArchivingFailing)$/i, 'failed'],
];

const basics = (object: KubeObject, phase: string | undefined) => ({
  object,
  phase,
  state: STATES.find(([pattern]) => pattern.test(phase ?? ''))?.[1] ?? 'running',
  began: object.metadata.creationTimestamp,
});

export const applicationName = (namespace?: string, application?: { kind?: string; name?: string }): string =>
  `${application?.kind ?? 'application'} ${namespace}/${application?.name}`;

export const scheduleName = (namespace?: string, name?: string): string => `Velero Schedule ${namespace}/${name}`;

function ofVelero(object: VeleroBackup | VeleroRestore, of: string): Attempt {
  const { phase, failureReason, validationErrors = [], errors, completionTimestamp } = object.status ?? {};
  const error = present([failureReason, ...validationErrors, errors && count(errors, 'error')]).join('; ');
  return { ...basics(object, phase), of, ended: completionTimestamp, error: error || undefined, controller: VELERO };
}

function ofVeleroBackup(backup: VeleroBackup): Attempt {
  const { namespace, name } = backup.metadata;
  const schedule = labelOf(backup, 'velero.io/schedule-name');
  return ofVelero(backup, schedule ? scheduleName(namespace, schedule) : `Velero Backup ${namespace}/${name}`);
}

const ofVeleroRestore = (restore: VeleroRestore) =>
  ofVelero(restore, `Velero Backup ${restore.metadata.namespace}/${restore.spec?.backupName}`);

function ofJob(job: BackupJob | RestoreJob, of: string, work: Attempt | undefined): Attempt {
  const { phase, message, completedAt, conditions = [] } = job.status ?? {};
  const attempt = basics(job, phase);
  // What a job waited for stays in its conditions once it runs.
  const obstacle = attempt.state === 'running' ? undefined : conditions.find(({ status }) => status === 'False');
  return {
    ...attempt,
    of,
    ended: completedAt,
    error: message ?? obstacle?.message,
    controller: STRATEGY_CONTROLLER,
    work,
  };
}

const ofPostgresBackup = (backup: PostgresBackup): Attempt => ({
  ...basics(backup, backup.status?.phase),
  of: `Postgres ${backup.metadata.namespace}/${backup.spec?.cluster?.name}`,
  ended: backup.status?.stoppedAt,
  error: backup.status?.error,
  controller: POSTGRES_OPERATOR,
});

/** The attempts of one kind, each history newest first. */
export class Histories {
  readonly #byName: Map<string, Attempt[]>;
  readonly #byObject: Map<KubeObject, Attempt>;

  constructor(attempts: readonly Attempt[]) {
    const kept = attempts
      .filter(({ object, phase }) => !isDeleting(object) && phase !== 'Deleting')
      .sort((a, b) => compareText(b.began ?? '', a.began ?? ''));
    this.#byName = groupBy(kept, ({ of }) => of);
    this.#byObject = new Map(kept.map((attempt) => [attempt.object, attempt]));
  }

  named(name: string): readonly Attempt[] {
    return this.#byName.get(name) ?? [];
  }

  /** One object for each history, so that a check judges a history once. */
  newest(): KubeObject[] {
    return [...this.#byName.values()].flatMap(([attempt]) => attempt?.object ?? []);
  }

  around(object: KubeObject): readonly Attempt[] {
    return this.named(this.#byObject.get(object)?.of ?? '');
  }
}

const jobPathOf = (work: KubeObject) =>
  labelOf(work, JOB_NAME) && `${labelOf(work, JOB_NAMESPACE)}/${labelOf(work, JOB_NAME)}`;

/** A job speaks for the work that it started, and that of a deleted job is history. */
const isUnclaimed = (work: KubeObject, jobs: Kind, snapshot: Snapshot) => {
  const [namespace, name] = [labelOf(work, JOB_NAMESPACE), labelOf(work, JOB_NAME)];
  return !name || !(snapshot.get(jobs, namespace, name) || snapshot.isMissing(jobs, namespace, name));
};

function workFinder(attempts: readonly Attempt[]) {
  const byJob = groupBy(attempts, ({ object }) => jobPathOf(object));
  return ({ metadata }: KubeObject) => byJob.get(`${metadata.namespace}/${metadata.name}`)?.[0];
}

export const backupJobs = derived((snapshot) => {
  const workOf = workFinder(snapshot.all(VeleroBackup).map(ofVeleroBackup));
  return new Histories(
    snapshot
      .all(BackupJob)
      .map((job) => ofJob(job, applicationName(job.metadata.namespace, job.spec?.applicationRef), workOf(job))),
  );
});

export const veleroBackups = derived(
  (snapshot) =>
    new Histories(
      snapshot
        .all(VeleroBackup)
        .filter((backup) => isUnclaimed(backup, BackupJob, snapshot))
        .map(ofVeleroBackup),
    ),
);

export const postgresBackups = derived((snapshot) => new Histories(snapshot.all(PostgresBackup).map(ofPostgresBackup)));

export const restores = derived((snapshot) => {
  const ofVeleros = snapshot.all(VeleroRestore).map(ofVeleroRestore);
  const workOf = workFinder(ofVeleros);
  const jobs = snapshot.all(RestoreJob).map((job) => {
    const { namespace } = job.metadata;
    const backup = job.spec?.backupRef?.name;
    const target =
      job.spec?.targetApplicationRef ?? snapshot.get(StoredBackup, namespace, backup)?.spec?.applicationRef;
    return ofJob(job, target ? applicationName(namespace, target) : `Backup ${namespace}/${backup}`, workOf(job));
  });
  return new Histories([...jobs, ...ofVeleros.filter(({ object }) => isUnclaimed(object, RestoreJob, snapshot))]);
});

export function backupsAround(backup: KubeObject, snapshot: Snapshot): readonly Attempt[] {
  const histories = BackupJob.is(backup) ? backupJobs : VeleroBackup.is(backup) ? veleroBackups : postgresBackups;
  return histories(snapshot).around(backup);
}

export const isUnfinished = ({ state }: Attempt): boolean => state === 'waiting' || state === 'running';

/** The attempts that no success has followed, newest first. */
export function sinceLastSuccess(history: readonly Attempt[]): readonly Attempt[] {
  const success = history.findIndex(({ state }) => state === 'succeeded');
  return success < 0 ? history : history.slice(0, success);
}

export const failuresIn = (history: readonly Attempt[]): Attempt[] =>
  sinceLastSuccess(history).filter(({ state }) => state === 'failed');

export function lastSuccessIn(history: readonly Attempt[]): string | undefined {
  const success = history.find(({ state }) => state === 'succeeded');
  return success?.ended ?? success?.began;
}

/** `BackupJob nightly-1 is Failed: the tool's own words` */
export function describeAttempt({ object, phase, error, controller }: Attempt): string {
  const name = `${controller === VELERO ? "Velero's " : ''}${object.kind} ${object.metadata.name}`;
  return `${name} ${phase ? `is ${phase}` : 'has no phase'}${error ? `: ${error}` : '.'}`;
}
