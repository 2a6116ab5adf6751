import type { Attempt } from '../../facts/backups/attempts.js';
import { applicationName } from '../../facts/backups/attempts.js';
import { VELERO } from '../../facts/controllers/data-controllers.js';
import { BackupJob } from '../../resources/kinds/backups.js';
import type { Plan } from '../../resources/kinds/backups.js';
import { PostgresBackup } from '../../resources/kinds/postgres.js';
import type { PostgresCluster } from '../../resources/kinds/postgres.js';
import { Deployment } from '../../resources/kinds/workloads.js';
import type { Kind } from '../../resources/kind.js';
import { nameOf, pathOf } from '../../resources/object.js';
import type { KubeObject } from '../../resources/object.js';
import { present } from '../../support/collections.js';
import { args, kubectl, pipeline } from '../../support/shell.js';
import { byHand, restart } from '../changes.js';
import { readLogAbout } from '../controllers/controller-log.js';
import { describe } from '../reads.js';
import { disruptive, step } from '../step.js';
import type { Step } from '../step.js';
import { untilRolledOut } from '../waits.js';

const ONCE_FIXED = { onlyIf: 'the cause is fixed' };

function create({ apiVersion, kind }: Kind, beside: KubeObject, prefix: string | undefined, spec: object) {
  const manifest = { apiVersion, kind, metadata: { generateName: `${prefix}-` }, spec };
  return byHand(pipeline(args`printf %s ${manifest}`, kubectl`-n ${beside.metadata.namespace} create -f -`));
}

/** A BackupJob like this one, or like those of this Plan. One that has failed is never retried. */
export function backUpNow(model: BackupJob | Plan): Step {
  const { applicationRef, backupClassName } = model.spec ?? {};
  return step(
    `Take a new backup of ${applicationName(model.metadata.namespace, applicationRef)}.`,
    applicationRef?.name &&
      backupClassName &&
      create(BackupJob, model, applicationRef.name, { applicationRef, backupClassName }),
    ONCE_FIXED,
  );
}

/** What must change before a Cluster can back up, by the errors that it and its Backups show. */
export function mendPostgresStore(cluster: PostgresCluster, errors: readonly string[]): Step {
  const name = `Postgres ${pathOf(cluster)}`;
  const says = (pattern: RegExp) => errors.some((text) => pattern.test(text));
  if (says(/barman-cloud.*executable file not found/))
    return disruptive(
      `Move the backups of ${name} to the barman-cloud plugin, or return to an image that has the Barman tools, which this one lacks.`,
    );
  if (says(/cluster has no (backup section|plugin configured)/))
    return disruptive(
      `Give ${name} a backup store, or have its Backups name the method that it has: it lacks the one that they ask for.`,
    );
  return disruptive(
    `Correct what the error names in the backup store of ${name}: its endpoint, bucket, credentials or free space.`,
  );
}

export function backUpPostgresNow(cluster: PostgresCluster): Step {
  const { name } = cluster.metadata;
  const plugin = cluster.spec?.plugins?.find(({ enabled, isWALArchiver }) => isWALArchiver && enabled !== false);
  const method = plugin
    ? { method: 'plugin', pluginConfiguration: { name: plugin.name } }
    : cluster.spec?.backup?.barmanObjectStore && { method: 'barmanObjectStore' };
  return step(
    `Take a new backup of Postgres ${pathOf(cluster)}.`,
    method && create(PostgresBackup, cluster, name, { cluster: { name }, ...method }),
    ONCE_FIXED,
  );
}

export const backUpAgain = ({ object, of }: Attempt): Step =>
  BackupJob.is(object)
    ? backUpNow(object)
    : step(`Take a new backup in place of the last one of ${of}.`, undefined, ONCE_FIXED);

export function lookInto(attempt: Attempt): Step[] {
  const { object, controller } = attempt.work ?? attempt;
  return [step(`Read the status and events of ${nameOf(object)}.`, describe(object)), readLogAbout(object, controller)];
}

/** At its start, Velero fails whatever it finds InProgress, which frees the queue behind it. */
export function endHungWork(attempt: Attempt): Step[] {
  const { object, controller, phase } = attempt.work ?? attempt;
  const velero = Deployment.ref(object.metadata.namespace, 'velero');
  const isHung = controller === VELERO && phase === 'InProgress';
  return present([
    isHung &&
      disruptive('Restart Velero, which fails every backup and restore that is in progress.', restart(velero), {
        onlyIf: `Velero's log shows no progress on ${nameOf(object)}`,
      }),
    isHung && step('Wait for Velero to run again.', untilRolledOut(velero)),
  ]);
}
