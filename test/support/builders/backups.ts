import { BackupJob, JOB_NAME, JOB_NAMESPACE, Plan } from '../../../src/resources/kinds/backups.js';
import { BackupStorageLocation, VeleroBackup } from '../../../src/resources/kinds/velero.js';
import { created, labels, object } from './object.js';
import { applicationRelease } from './releases.js';

export const WEB = { kind: 'VMInstance', name: 'web' };
const OF_WEB = { spec: { applicationRef: WEB, backupClassName: 'cozy-default' } };

export const web = applicationRelease('tenant-a/vm-instance-web', WEB.kind, WEB.name);

/** Due an hour before NOW, every day. */
export const plan = (...patches) =>
  object(Plan, 'tenant-a/daily', OF_WEB, { spec: { schedule: { cron: '0 13 * * *' } } }, ...patches);

export const backupJob = (phase, age, ...patches) =>
  object(BackupJob, `tenant-a/job-${age}`, OF_WEB, { status: { phase } }, created(age), ...patches);

export const veleroBackup = (phase, age, ...patches) =>
  object(
    VeleroBackup,
    `cozy-velero/backup-${age}`,
    { spec: { storageLocation: 'cozy-default' }, status: { phase } },
    created(age),
    ...patches,
  );

export const startedBy = ({ metadata }) => labels({ [JOB_NAME]: metadata.name, [JOB_NAMESPACE]: metadata.namespace });

export const location = (phase, ...patches) =>
  object(BackupStorageLocation, 'cozy-velero/cozy-default', { status: { phase, message: 'AccessDenied' } }, ...patches);
