import { lastWordAmong } from '../../facts/applications/database-jobs.js';
import { cancelSwitchover } from '../../remedies/applications/mariadb.js';
import { conditionOf } from '../../resources/conditions.js';
import {
  broken,
  brokenBy,
  byCondition,
  HEALTHY,
  patientWhileNew,
  resting,
  unanswered,
  UNKNOWN,
  workingOn,
} from '../../resources/health.js';
import type { Health } from '../../resources/health.js';
import { MARIADB_JOBS, MARIADB_PARTS } from '../../resources/kinds/application-parts.js';
import type { MariaDBPart } from '../../resources/kinds/application-parts.js';
import { MariaDB } from '../../resources/kinds/applications.js';
import { need } from '../../snapshot/needs.js';
import { statusCheck } from '../status.js';

const controller = {
  name: 'mariadb-operator',
  namespace: 'cozy-mariadb-operator',
  labels: 'app.kubernetes.io/name=mariadb-operator',
  container: 'controller',
};

/** The operator calls a server Ready whose pods are, whatever its replication does. */
function replicationOf({ status }: MariaDB): Health {
  for (const [pod, replica] of Object.entries(status?.replication?.replicas ?? {})) {
    const [thread, code] = replica.lastSQLErrno ? ['SQL', replica.lastSQLErrno] : ['I/O', replica.lastIOErrno];
    if (!code || pod === status?.currentPrimary) continue;
    return broken(`the ${thread} thread of ${pod} has error ${code}`, replica.lastErrorTransitionTime, {
      means: 'has a replica that does not replicate',
    });
  }
  return HEALTHY;
}

function serverHealth(server: MariaDB): Health {
  const ready = conditionOf(server, 'Ready');
  if (!ready) return server.status ? UNKNOWN : unanswered(server);
  if (ready.status !== 'False') return ready.status === 'True' ? replicationOf(server) : UNKNOWN;
  if (ready.reason === 'Suspended') return resting('suspended');
  // A switchover begins by locking the old primary against writes, and takes seconds.
  if (ready.reason === 'SwitchPrimary')
    return brokenBy(ready, { means: 'takes no writes while it switches its primary', isOutage: true });
  return /Failed$|Error$/.test(ready.reason ?? '') ? brokenBy(ready) : workingOn(ready);
}

const serverOf = ({ metadata, spec }: MariaDBPart) =>
  spec?.mariaDbRef?.name
    ? MariaDB.ref(spec.mariaDbRef.namespace ?? metadata.namespace, spec.mariaDbRef.name)
    : undefined;

export const mariadbUnhealthy = statusCheck({
  id: 'mariadb-unhealthy',
  area: 'applications',
  title: 'MariaDB is failing or does not replicate',
  explanation: {
    detects:
      'A MariaDB whose Ready condition holds an error or stays False, or that has a replica with an I/O or SQL error. A switchover that does not end is critical.',
    why: 'Its pods and its release stay Ready through a stuck switchover and through broken replication.',
    lookAlikes: 'A suspended server, and one that is starting, updating, scaling or resizing.',
    remedy:
      "Repair the pod that is down, or what the operator's message names. Cancel a switchover that waits for replicas by naming the old primary again.",
    never: "Do not delete the primary's claim, and do not make a second server writable by hand.",
  },
  kinds: [MariaDB],
  health: serverHealth,
  severity: 'warning',
  pods: 'owned',
  controller,
  cure: (server, _, { snapshot }) =>
    conditionOf(server, 'Ready')?.reason === 'SwitchPrimary' ? cancelSwitchover(server, snapshot) : [],
});

/** No waiting mends bad syntax, an unknown character set or collation, or a name that is too long. */
const REFUSED_STATEMENT = /\bError (1064|1115|1273|1470) \(/;

export const mariadbAccountUnhealthy = statusCheck({
  id: 'mariadb-account-unhealthy',
  area: 'applications',
  title: 'MariaDB users, grants or databases fail',
  explanation: {
    detects: 'A User, Grant or Database of mariadb-operator whose Ready condition is False.',
    why: 'The server runs, but a client cannot log in or lacks its database or its rights.',
    lookAlikes: 'Those of a new server wait for it to start. Those of a failing server are its symptoms.',
    remedy: "Repair the server, or the user or database in the application's values that the message names.",
    never: 'Do not delete a Database object to have it made again: the operator drops the database with its data.',
  },
  kinds: MARIADB_PARTS,
  health(part) {
    const health = byCondition(part, 'Ready');
    return REFUSED_STATEMENT.test(conditionOf(part, 'Ready')?.message ?? '') ? health : patientWhileNew(part, health);
  },
  severity: 'warning',
  grace: '10m',
  controller,
  parent: serverOf,
  consults: [need(MariaDB)],
});

const isLastWord = lastWordAmong(MARIADB_JOBS, (job) => serverOf(job)?.name);

export const mariadbBackupUnhealthy = statusCheck({
  id: 'mariadb-backup-unhealthy',
  area: 'applications',
  title: 'A MariaDB backup or restore failed',
  explanation: {
    detects: "A server's newest Backup, PhysicalBackup or Restore whose Complete condition tells of a failure.",
    why: 'A failed Job is reported as Complete=True, so only the reason tells that there is no backup.',
    lookAlikes: "A failure that a newer run has followed, and one that Cozystack's own BackupJob reports.",
    remedy: "Read the log of its Job's pod, repair the storage or the credentials, and run it again.",
    never: 'Do not delete older backups before a new one has succeeded.',
  },
  kinds: MARIADB_JOBS,
  health(job, { snapshot }) {
    const complete = conditionOf(job, 'Complete');
    if (!complete) return UNKNOWN;
    if (!isLastWord(snapshot, job)) return resting(complete.message ?? 'over');
    // The operator gives a failed run of a schedule the reason of a planned one.
    if (complete.reason?.endsWith('Failed') || complete.message === 'Failed')
      return brokenBy(complete, { means: 'has failed', isFinal: complete.status === 'True' });
    if (complete.status === 'True') return HEALTHY;
    return /Scheduled|Suspended/.test(complete.reason ?? '') ? resting(complete.message ?? '') : workingOn(complete);
  },
  severity: 'warning',
  working: '6h',
  pods: 'owned',
  controller,
  parent: serverOf,
});
