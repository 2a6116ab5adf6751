import { isTrue } from '../../resources/conditions.js';
import { Deployment, Job } from '../../resources/kinds/workloads.js';
import { SYSTEM_NAMESPACE } from '../../resources/labels.js';
import { keyOf } from '../../resources/object.js';
import type { Referent } from '../../resources/object.js';
import { need } from '../../snapshot/needs.js';
import type { Snapshot } from '../../snapshot/snapshot.js';

export const MIGRATION_NEED = need(Job, { namespace: SYSTEM_NAMESPACE, name: 'cozystack-migration-hook' });

/** Migration 50 stops the old etcd operator while it adopts its clusters, and starts it again however it ends. */
const STOPPED_BY_MIGRATIONS = new Set([
  keyOf(Deployment.ref('cozy-etcd-operator', 'etcd-operator-controller-manager')),
]);

export function isMigrating(snapshot: Snapshot): boolean {
  const job = snapshot.get(Job, MIGRATION_NEED.namespace, MIGRATION_NEED.name);
  return job !== undefined && !isTrue(job, 'Complete') && !isTrue(job, 'Failed');
}

/** Whether a workload without replicas is one that the running platform migration has stopped. */
export const isStoppedByMigration = (snapshot: Snapshot, workload: Referent | undefined): boolean =>
  workload !== undefined && STOPPED_BY_MIGRATIONS.has(keyOf(workload)) && isMigrating(snapshot);
