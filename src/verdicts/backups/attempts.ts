import { describeAttempt, lastSuccessIn } from '../../facts/backups/attempts.js';
import type { Attempt } from '../../facts/backups/attempts.js';
import {
  applicationIn,
  lastGoodBackupOf,
  postgresRefOf,
  releaseOfApplication,
} from '../../facts/backups/last-backup.js';
import { logAbout } from '../../facts/controllers/controller.js';
import { VELERO } from '../../facts/controllers/data-controllers.js';
import { BackupJob } from '../../resources/kinds/backups.js';
import { BackupStorageLocation, VeleroBackup } from '../../resources/kinds/velero.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { present } from '../../support/collections.js';
import { causesInOperator } from '../pods/pod-causes.js';
import { findingsOn } from '../verdict.js';
import type { Link, Verdict } from '../verdict.js';

const DEFAULT_CLASS = 'cozy-default';

/** The default class backs up VMs and disks with Velero, to the location of the same name. */
function locationOf({ object, work }: Attempt) {
  const backup = work?.object ?? object;
  if (VeleroBackup.is(backup) && backup.spec?.storageLocation)
    return BackupStorageLocation.ref(backup.metadata.namespace, backup.spec.storageLocation);
  const { backupClassName, applicationRef } = (BackupJob.is(object) && object.spec) || {};
  return backupClassName === DEFAULT_CLASS && applicationRef?.kind?.startsWith('VM')
    ? BackupStorageLocation.ref(VELERO.namespace, DEFAULT_CLASS)
    : undefined;
}

export function causesOfAttempt(attempt: Attempt, snapshot: Snapshot): Link[] {
  const { object } = attempt;
  const { controller, state } = attempt.work ?? attempt;
  return present([
    findingsOn(locationOf(attempt)),
    BackupJob.is(object) && findingsOn(postgresRefOf(applicationIn(object)), 'postgres-backup-failing'),
    ...(state === 'failed' ? [] : causesInOperator(snapshot, controller.namespace)),
  ]);
}

/** What any verdict on a backup or a restore says of it. */
export function aboutAttempt(
  attempt: Attempt,
  snapshot: Snapshot,
): Pick<Verdict, 'evidence' | 'logs' | 'causes' | 'hurts'> {
  const { object, work } = attempt;
  const doer = work ?? attempt;
  return {
    evidence: [describeAttempt(attempt), work && describeAttempt(work)],
    logs: [logAbout(doer.object, doer.controller)],
    causes: causesOfAttempt(attempt, snapshot),
    hurts: present([BackupJob.is(object) && releaseOfApplication(applicationIn(object), snapshot)]),
  };
}

export function lastGoodBefore(history: readonly Attempt[], snapshot: Snapshot): string | undefined {
  const newest = history[0]?.object;
  return BackupJob.is(newest) ? lastGoodBackupOf(applicationIn(newest), snapshot) : lastSuccessIn(history);
}
