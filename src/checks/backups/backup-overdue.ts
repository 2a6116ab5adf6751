import {
  describeAttempt,
  isUnfinished,
  lastSuccessIn,
  scheduleName,
  sinceLastSuccess,
  veleroBackups,
  applicationName,
} from '../../facts/backups/attempts.js';
import type { Attempt } from '../../facts/backups/attempts.js';
import {
  applicationIn,
  describeLastGood,
  isGone,
  jobsOf,
  LAST_BACKUP_NEEDS,
  lastGoodBackupOf,
  releaseOfApplication,
} from '../../facts/backups/last-backup.js';
import { inForceSince, lapseOf } from '../../facts/backups/schedule.js';
import { logAbout } from '../../facts/controllers/controller.js';
import type { Controller } from '../../facts/applications/operators.js';
import { PLAN_CONTROLLER, VELERO } from '../../facts/controllers/data-controllers.js';
import { backUpNow, lookInto } from '../../remedies/backups/backups.js';
import { mergePatch } from '../../remedies/changes.js';
import { readLogAbout } from '../../remedies/controllers/controller-log.js';
import { step } from '../../remedies/step.js';
import { conditionIf } from '../../resources/conditions.js';
import { BackupJob, Plan } from '../../resources/kinds/backups.js';
import { HelmRelease } from '../../resources/kinds/helm-release.js';
import { VeleroBackup, VeleroSchedule } from '../../resources/kinds/velero.js';
import { isDeleting, nameOf } from '../../resources/object.js';
import { standardSchedule } from '../../resources/schedule.js';
import { need } from '../../snapshot/needs.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { present } from '../../support/collections.js';
import { placeholder } from '../../support/shell.js';
import { latest } from '../../support/time.js';
import { causesInOperator, POD_CAUSE_NEEDS } from '../../verdicts/pods/pod-causes.js';
import { findingsOn } from '../../verdicts/verdict.js';
import { defineCheck } from '../check.js';

/** What a Plan or a Velero Schedule asks for, and what has come of it. */
interface Regimen {
  readonly of: string;
  readonly cron?: string;
  /** The controller's words for a schedule that it cannot read. */
  readonly refusal?: string;
  readonly history: readonly Attempt[];
  readonly knowsHistory: boolean;
  readonly lastGood?: string;
  /** Nothing is owed from before this time. */
  readonly settledUntil?: string;
  readonly controller: Controller;
}

function ofPlan(plan: Plan, snapshot: Snapshot): Regimen {
  const application = applicationIn(plan);
  return {
    of: applicationName(application.namespace, application),
    cron: plan.spec?.schedule?.cron,
    refusal: conditionIf(plan, 'Error', 'True')?.message,
    history: jobsOf(application, snapshot),
    knowsHistory: snapshot.knowsAll(BackupJob, { namespace: application.namespace }),
    lastGood: lastGoodBackupOf(application, snapshot),
    controller: PLAN_CONTROLLER,
  };
}

function ofSchedule({ metadata: { namespace, name }, spec, status }: VeleroSchedule, snapshot: Snapshot): Regimen {
  const history = veleroBackups(snapshot).named(scheduleName(namespace, name));
  return {
    of: scheduleName(namespace, name),
    cron: spec?.schedule,
    refusal: status?.phase === 'FailedValidation' ? (status.validationErrors?.join('; ') ?? status.phase) : undefined,
    history,
    knowsHistory: snapshot.knowsAll(VeleroBackup, { namespace }),
    lastGood: lastSuccessIn(history),
    // Backups expire, so those before the oldest on record may well have been good.
    settledUntil: latest([status?.lastSkipped, history.at(-1)?.began ?? status?.lastBackup]),
    controller: VELERO,
  };
}

const hasRunSince = (time: string | undefined, { history: [newest] }: Regimen) =>
  newest !== undefined && latest([newest.began, time]) === newest.began;

export const backupOverdue = defineCheck<Plan | VeleroSchedule, 'missed' | 'critical'>({
  id: 'backup-overdue',
  area: 'cluster',
  title: 'Scheduled backups are not being taken',
  explanation: {
    detects:
      'A Plan or a Velero Schedule whose last good backup is older than two of its due times, or whose schedule cannot be parsed. It turns critical a day after the first missed backup.',
    why: 'A Plan has no status that would show it, and a run that the controller misses by five minutes is never made up for.',
    lookAlikes:
      'A new, edited or paused schedule, the long gap of an uneven one such as weekdays only, and a backup that is still running.',
    remedy: 'Fix what keeps the backups from being created or from succeeding, then take one at once.',
    never: 'Do not delete and recreate a Plan to restart it: its BackupJobs, which hold the errors, go with it.',
  },
  examines: [need(Plan), need(VeleroSchedule)],
  requires: [need(BackupJob), need(VeleroBackup)],
  consults: [...LAST_BACKUP_NEEDS, need(HelmRelease), ...POD_CAUSE_NEEDS],
  thresholds: {
    missed: { default: 2, meaning: 'How many due times may pass without a good backup.' },
    critical: { default: '24h', meaning: 'How long after the first missed backup it is critical.' },
  },
  subjects: ({ snapshot }) => [
    ...snapshot.all(Plan),
    ...snapshot.all(VeleroSchedule).filter(({ spec }) => !spec?.paused),
  ],
  examine(subject, context) {
    if (isDeleting(subject)) return undefined;
    const { snapshot, now, age, ago, limits } = context;
    const plan = Plan.is(subject) ? subject : undefined;
    const regimen = Plan.is(subject) ? ofPlan(subject, snapshot) : ofSchedule(subject, snapshot);
    const { of, cron, refusal, lastGood, controller } = regimen;
    const schedule = standardSchedule(cron);
    const hurts = present([plan && releaseOfApplication(applicationIn(plan), snapshot)]);
    // A Plan's controller gives its condition a reason that the API server refuses, so the schedule is judged too.
    const isUnreadable = plan && !schedule && !hasRunSince(inForceSince(plan), regimen);
    if (refusal || isUnreadable) {
      return {
        severity: 'warning',
        summary: `${nameOf(subject)} takes no backups: its schedule "${cron ?? ''}" is not valid.`,
        evidence: [refusal, describeLastGood(lastGood, context)],
        remedy: [
          step(
            `Give ${nameOf(subject)} a schedule of five fields, such as "0 2 * * *".`,
            mergePatch(subject, {
              spec: { schedule: plan ? { cron: placeholder('schedule') } : placeholder('schedule') },
            }),
          ),
        ],
        isTenantsMove: plan !== undefined,
        hurts,
      };
    }

    const lapse = lapseOf(
      schedule,
      latest([lastGood, regimen.settledUntil, inForceSince(subject)]),
      limits.missed,
      now,
    );
    if (!lapse || !regimen.knowsHistory) return undefined;
    const tried = sinceLastSuccess(regimen.history);
    const [newest] = tried;
    // A backup that is slow, or has failed once, is for the checks of backups to judge.
    const isSlow = newest && tried.every(isUnfinished) && age(tried.at(-1)?.began) < limits.critical;
    if (isSlow || (newest && age(lapse.since) < lapse.grace)) return undefined;

    const isNotCreating = !newest || lapseOf(schedule, newest.began, 1, now) !== undefined;
    return {
      ...lapse,
      severity: age(lapse.since) >= limits.critical ? 'critical' : 'warning',
      summary: `${of} has had no good backup ${lastGood ? `for ${ago(lastGood)}` : 'on record'}, although one was due ${ago(lapse.since)} ago.`,
      logs: [isNotCreating && logAbout(subject, controller)],
      evidence: [
        `${nameOf(subject)} has the schedule "${cron}".`,
        newest && describeAttempt(newest),
        isNotCreating && 'No backup was created when the last one was due.',
        plan && isGone(applicationIn(plan), snapshot) && `${of} does not exist.`,
      ],
      remedy: [...(isNotCreating ? [readLogAbout(subject, controller)] : lookInto(newest)), plan && backUpNow(plan)],
      hurts,
      causes: [
        ...tried.map(({ object }) => findingsOn(object, 'backup-stuck', 'postgres-backup-failing')),
        ...(isNotCreating ? causesInOperator(snapshot, controller.namespace) : []),
      ],
    };
  },
});
