import { isTrue } from '../../resources/conditions.js';
import { CronJob, Job } from '../../resources/kinds/workloads.js';
import { keyOf } from '../../resources/object.js';
import type { ObjectRef, Referent } from '../../resources/object.js';
import { standardSchedule } from '../../resources/schedule.js';
import { ownedBy, ownerRefs } from '../../snapshot/relations.js';
import { derived } from '../../snapshot/snapshot.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { groupBy } from '../../support/collections.js';
import { formatTime, latest, parseTime } from '../../support/time.js';

export const cronJobOf = (snapshot: Snapshot, job: Job): ObjectRef | undefined =>
  ownerRefs(snapshot, job).find(({ kind }) => kind === CronJob.kind);

export const runsOf = (snapshot: Snapshot, cronJob: Referent): Job[] => ownedBy(snapshot, cronJob, Job);

export const hasEnded = (job: Job): boolean => isTrue(job, 'Complete') || isTrue(job, 'Failed');

const histories = derived((snapshot) => {
  const byCronJob = groupBy(snapshot.all(Job).filter(hasEnded), (job) => {
    const cronJob = cronJobOf(snapshot, job);
    return cronJob && keyOf(cronJob);
  });
  const endOf = ({ status, metadata }: Job) => status?.completionTime ?? metadata.creationTimestamp;
  return new Map(
    [...byCronJob].map(([key, ended]) => [
      key,
      {
        lastMade: latest(ended.map(({ metadata }) => metadata.creationTimestamp)),
        lastSuccess: latest(ended.filter((job) => isTrue(job, 'Complete')).map(endOf)),
      },
    ]),
  );
});

/** A CronJob may keep no successful Jobs, and one that was not read has only those. */
export const lastSuccessOf = (snapshot: Snapshot, cronJob: ObjectRef): string | undefined =>
  latest([
    snapshot.get(CronJob, cronJob.namespace, cronJob.name)?.status?.lastSuccessfulTime,
    histories(snapshot).get(keyOf(cronJob))?.lastSuccess,
  ]);

/** Whether a later run of its CronJob has ended, well or badly. */
export function isSuperseded(snapshot: Snapshot, job: Job): boolean {
  const cronJob = cronJobOf(snapshot, job);
  const later =
    cronJob && latest([lastSuccessOf(snapshot, cronJob), histories(snapshot).get(keyOf(cronJob))?.lastMade]);
  return (parseTime(later) ?? 0) > (parseTime(job.metadata.creationTimestamp) ?? 0);
}

export function describeLastSuccess(time: string | undefined, ago: (time: string) => string): string {
  return time ? `Its last successful run ended ${ago(time)} ago.` : 'No successful run of it is on record.';
}

/** When the first run after a time is due. Undefined for a schedule that cannot be read, or never comes. */
export function dueAfter({ spec }: CronJob, time: string | undefined): string | undefined {
  const from = parseTime(time);
  const due = from === undefined ? undefined : standardSchedule(spec?.schedule, spec?.timeZone)?.(from);
  return due === undefined ? undefined : formatTime(due);
}
