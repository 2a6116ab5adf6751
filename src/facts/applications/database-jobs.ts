import type { Kind } from '../../resources/kind.js';
import { labelOf } from '../../resources/object.js';
import type { KubeObject } from '../../resources/object.js';
import { derived } from '../../snapshot/snapshot.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { compareText, groupBy } from '../../support/collections.js';

const BACKUP_JOB = 'backups.cozystack.io/owned-by.BackupJobName';

/**
 * Tells whether a backup or restore still speaks for its database: it is the newest of its kind there, and no job of
 * Cozystack's own reports its outcome.
 */
export function lastWordAmong<T extends KubeObject>(kinds: readonly Kind<T>[], databaseOf: (job: T) => unknown) {
  const createdAt = ({ metadata }: T) => metadata.creationTimestamp ?? '';
  const newest = derived((snapshot) => {
    const jobs = kinds.flatMap((kind) => snapshot.all(kind)).sort((a, b) => compareText(createdAt(b), createdAt(a)));
    const series = groupBy(jobs, (job) => [job.kind, job.metadata.namespace, databaseOf(job)].join('/'));
    return new Set([...series.values()].map(([first]) => first));
  });
  return (snapshot: Snapshot, job: T): boolean => newest(snapshot).has(job) && !labelOf(job, BACKUP_JOB);
}
