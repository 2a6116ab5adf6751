import { backupsAround, failuresIn } from '../../facts/backups/attempts.js';
import { applicationIn, describeLastGood, isGone } from '../../facts/backups/last-backup.js';
import type { RunWithLimits } from '../../facts/run.js';
import { backUpAgain, lookInto } from '../../remedies/backups/backups.js';
import { BackupJob } from '../../resources/kinds/backups.js';
import { VeleroSchedule } from '../../resources/kinds/velero.js';
import { labelOf, nameOf } from '../../resources/object.js';
import type { KubeObject } from '../../resources/object.js';
import { count } from '../../support/words.js';
import type { Verdict } from '../verdict.js';
import { aboutAttempt, lastGoodBefore } from './attempts.js';

/** Judges the history that a BackupJob or a Velero Backup is the newest of. Only its last outcome counts. */
export function examineFailures(newest: KubeObject, run: RunWithLimits<'critical'>): Verdict | undefined {
  const { snapshot, age, ago, limits } = run;
  const history = backupsAround(newest, snapshot);
  const failures = failuresIn(history);
  const [failure] = failures;
  if (!failure) return undefined;
  const { object, of, began } = failure;
  const schedule = snapshot.get(VeleroSchedule, object.metadata.namespace, labelOf(object, 'velero.io/schedule-name'));
  const isStillWanted = BackupJob.is(object)
    ? !isGone(applicationIn(object), snapshot)
    : schedule && !schedule.spec?.paused;
  if (!isStillWanted && age(began) >= limits.critical) return undefined;

  const since = failures.at(-1)?.began;
  const isRegular = failures.length > 1 || (BackupJob.is(object) ? object.spec?.planRef : schedule);
  const about = aboutAttempt(failure, snapshot);
  return {
    ...about,
    resource: object,
    severity: isRegular && age(since) >= limits.critical ? 'critical' : 'warning',
    summary: `${of.endsWith(nameOf(object)) ? of : `The latest backup of ${of}`} failed, ${ago(began)} ago.`,
    since,
    evidence: [
      ...about.evidence,
      failures.length > 1 && `${count(failures.length, 'backup')} in a row have failed, over ${ago(since)}.`,
      (isStillWanted || isRegular) && describeLastGood(lastGoodBefore(history, snapshot), run),
    ],
    remedy: [...lookInto(failure), backUpAgain(failure)],
  };
}
