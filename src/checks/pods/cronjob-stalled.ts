import { containerLog } from '../../facts/pods/container-log.js';
import { describeLastSuccess, dueAfter, hasEnded, lastSuccessOf, runsOf } from '../../facts/pods/cron-runs.js';
import { podFact } from '../../facts/pods/pod-state.js';
import { isLive } from '../../facts/pods/workloads.js';
import { deleteObject } from '../../remedies/changes.js';
import { inspect } from '../../remedies/pods/inspect.js';
import { describe, list } from '../../remedies/reads.js';
import { step } from '../../remedies/step.js';
import { untilResolved } from '../../remedies/waits.js';
import { isTrue } from '../../resources/conditions.js';
import { CronJob, Job, Pod } from '../../resources/kinds/workloads.js';
import { isDeleting, nameOf, refOf } from '../../resources/object.js';
import { WARNING_EVENTS, warningsAbout } from '../../snapshot/events.js';
import { need } from '../../snapshot/needs.js';
import { ownedBy } from '../../snapshot/relations.js';
import { latest } from '../../support/time.js';
import { findingsOn } from '../../verdicts/verdict.js';
import type { Context, Verdict } from '../../verdicts/verdict.js';
import { defineCheck } from '../check.js';

type CronContext = Context<'hung' | 'late'>;
type Stall = Omit<Verdict, 'severity'>;

const startOf = ({ status, metadata }: Job) => status?.startTime ?? metadata.creationTimestamp;

/** A run that has outlasted the next one's turn. Where runs may overlap, a later success shows that the work is done. */
function hung(cronJob: CronJob, { snapshot, age, ago, limits }: CronContext): Stall | undefined {
  const success = lastSuccessOf(snapshot, refOf(cronJob));
  const job = runsOf(snapshot, cronJob)
    .filter((run) => !hasEnded(run) && !isDeleting(run) && !run.spec?.suspend && age(startOf(run)) >= limits.hung)
    .sort((a, b) => age(startOf(b)) - age(startOf(a)))
    .find((run) => !success || age(success) >= age(startOf(run)));
  const due = job && dueAfter(cronJob, startOf(job));
  if (!job || age(due) < limits.late) return undefined;
  const blocks = cronJob.spec?.concurrencyPolicy === 'Forbid';
  const [pod] = ownedBy(snapshot, job, Pod).filter(isLive);
  return {
    summary: `Run ${job.metadata.name} of ${nameOf(cronJob)} has not ended in ${ago(startOf(job))}${blocks ? ', and no other run may start beside it' : ''}.`,
    since: due,
    evidence: [pod && podFact(pod)],
    logs: [containerLog(pod)],
    covers: [job],
    causes: [findingsOn(job, 'pods-failing')],
    remedy: [
      step(`Read what ${nameOf(job)} waits for.`, pod ? inspect(pod) : describe(job)),
      step(`Delete ${nameOf(job)} with its pod and log, so that a new run can do its work.`, deleteObject(job), {
        onlyIf: `run ${job.metadata.name} makes no progress`,
      }),
      step(`Wait for ${nameOf(cronJob)} to go on.`, untilResolved(5)),
    ],
  };
}

function neverStarts(cronJob: CronJob, { snapshot, age, ago, limits }: CronContext): Stall | undefined {
  const { metadata, spec, status } = cronJob;
  const runs = runsOf(snapshot, cronJob);
  if (spec?.concurrencyPolicy === 'Forbid' && (status?.active?.length || !runs.every(hasEnded))) return undefined;
  const lastStart = latest([status?.lastScheduleTime, ...runs.map((run) => run.metadata.creationTimestamp)]);
  // A turn that came while the last run went on was held back by it.
  const due = dueAfter(cronJob, latest([lastStart, status?.lastSuccessfulTime, metadata.creationTimestamp]));
  // With a deadline, one lost turn is not made up for, and is no fault.
  const decisive = spec?.startingDeadlineSeconds === undefined ? due : dueAfter(cronJob, due);
  if (age(decisive) < limits.late) return undefined;
  const [event] = warningsAbout(snapshot, cronJob);
  return {
    summary: `${nameOf(cronJob)} starts no runs: one was due ${ago(due)} ago.`,
    since: due,
    evidence: [
      event && `${event.reason}: ${event.message}`,
      spec?.startingDeadlineSeconds !== undefined &&
        `A run is dropped unless it starts within ${spec.startingDeadlineSeconds}s.`,
    ],
    remedy: [
      step(`Read why the controller starts no Job for ${nameOf(cronJob)}.`, describe(cronJob)),
      !event &&
        step(
          'See whether kube-controller-manager, which starts the runs of CronJobs, is up.',
          list('pods', 'kube-system')`-l component=kube-controller-manager -o wide`,
        ),
    ],
  };
}

/** Runs that fail and are removed leave nothing but two dates. A failed Job that is kept is told by pods-failing. */
function neverSucceeds(cronJob: CronJob, { snapshot, age, ago, limits }: CronContext): Stall | undefined {
  const { metadata, status } = cronJob;
  if (!snapshot.knowsAll(Job, { namespace: metadata.namespace })) return undefined;
  if (runsOf(snapshot, cronJob).some((run) => isTrue(run, 'Failed')) || !status?.lastScheduleTime) return undefined;
  const since = dueAfter(cronJob, lastSuccessOf(snapshot, refOf(cronJob)) ?? metadata.creationTimestamp);
  const isRunning = Boolean(status.active?.length) || !runsOf(snapshot, cronJob).every(hasEnded);
  // Turns also pass unused while a CronJob is suspended, so only a run that has started and gone is proof.
  const hasFailed = !isRunning && since !== undefined && age(status.lastScheduleTime) <= age(since);
  if (!hasFailed) return undefined;
  return {
    summary: `The run of ${nameOf(cronJob)} that was due ${ago(status.lastScheduleTime)} ago is gone, and no success was recorded.`,
    since,
    grace: limits.late,
    evidence: [],
    remedy: [
      step(
        `Read the log of the next run of ${nameOf(cronJob)}, or keep failed runs with failedJobsHistoryLimit and without ttlSecondsAfterFinished.`,
        describe(cronJob),
      ),
    ],
  };
}

export const cronjobStalled = defineCheck({
  id: 'cronjob-stalled',
  area: 'cluster',
  title: 'A CronJob hangs or does not run',
  explanation: {
    detects:
      'A CronJob whose run has gone on for hours and past the next turn, that starts no run when one is due, or whose last run did not succeed and left no Job behind.',
    why: 'MariaDB and ClickHouse take their backups from CronJobs. One hung run stops all later ones, while the release and the application stay Ready.',
    lookAlikes:
      'A suspended CronJob, a run that ends before the next is due, and one lost turn under a starting deadline. A failed run that is kept is reported by pods-failing.',
    remedy:
      'Read what the hung run waits for, then delete its Job. The controller starts the latest missed run at once.',
    never: 'Do not delete only the pod of a hung run: the Job makes another, and still holds back the next run.',
  },
  examines: [need(CronJob)],
  requires: [need(Job)],
  consults: [need(Pod), WARNING_EVENTS],
  thresholds: {
    hung: { default: '6h', meaning: 'How long a run may last, if the next one is due by then.' },
    late: { default: '15m', meaning: 'How long after its turn a run may start.' },
  },
  subjects: ({ snapshot }) => snapshot.all(CronJob),
  examine(cronJob, context) {
    if (cronJob.spec?.suspend || isDeleting(cronJob)) return undefined;
    const stall = hung(cronJob, context) ?? neverStarts(cronJob, context) ?? neverSucceeds(cronJob, context);
    if (!stall) return undefined;
    const success = describeLastSuccess(lastSuccessOf(context.snapshot, refOf(cronJob)), context.ago);
    const evidence = [`Its schedule is "${cronJob.spec?.schedule}".`, success, ...stall.evidence];
    return { ...stall, severity: 'warning', evidence };
  },
});
