import { lastWordAmong } from '../../facts/applications/database-jobs.js';
import { conditionOf } from '../../resources/conditions.js';
import { broken, HEALTHY, resting, statusWrittenAt, unanswered, UNKNOWN, working } from '../../resources/health.js';
import type { Health } from '../../resources/health.js';
import { MONGODB_JOBS } from '../../resources/kinds/application-parts.js';
import { PerconaServerMongoDB } from '../../resources/kinds/applications.js';
import { statusCheck } from '../status.js';

const controller = {
  name: 'the MongoDB operator',
  namespace: 'cozy-mongodb-operator',
  labels: 'app.kubernetes.io/name=psmdb-operator',
};

const NO_PRIMARY = /NoPrimary|no primary/i;

/** Its conditions never turn False, so each keeps the time at which its state was first seen, and dates nothing. */
function clusterHealth(cluster: PerconaServerMongoDB): Health {
  const { state, message = 'state error', ready = 0, size } = cluster.status ?? {};
  const { creationTimestamp } = cluster.metadata;
  const members = `${ready} of ${size} members are ready`;
  const facts = size === undefined ? [] : [`${members}.`];
  const changedAt = statusWrittenAt(cluster);
  switch (state) {
    case undefined:
      return unanswered(cluster);
    case 'ready':
      return HEALTHY;
    case 'paused':
      return resting(state);
    case 'error':
      // This message changes with every attempt, so the status is always new.
      return NO_PRIMARY.test(message)
        ? broken(message, undefined, { means: 'has no primary', isOutage: true, facts })
        : broken(message, changedAt, { isOutage: size !== undefined && ready === 0, facts });
    case 'initializing':
    case 'stopping':
      return working(
        `state ${state}${size === undefined ? '' : `, ${members}`}`,
        changedAt ?? (conditionOf(cluster, 'ready') ? undefined : creationTimestamp),
      );
    default:
      return UNKNOWN;
  }
}

export const mongodbUnhealthy = statusCheck({
  id: 'mongodb-unhealthy',
  area: 'applications',
  title: 'MongoDB is in error or has no primary',
  explanation: {
    detects:
      'A PerconaServerMongoDB in the state error, or one that stays initializing. It is critical without a primary or a ready member.',
    why: 'A replica set without a primary takes no writes, while each of its pods passes its probes.',
    lookAlikes: 'A paused cluster, and a rolling update.',
    remedy:
      "Bring back the members that are down, so that a majority can elect. Otherwise follow the operator's message.",
    never: 'Do not force a new replica set configuration while a lost member may still return with newer writes.',
  },
  kinds: [PerconaServerMongoDB],
  health: clusterHealth,
  observesOnSuccess: true,
  severity: 'warning',
  grace: '10m',
  pods: 'owned',
  controller,
});

const isLastWord = lastWordAmong(MONGODB_JOBS, ({ spec }) => spec?.clusterName);

export const mongodbBackupUnhealthy = statusCheck({
  id: 'mongodb-backup-unhealthy',
  area: 'applications',
  title: 'A MongoDB backup or restore failed or hangs',
  explanation: {
    detects: "A cluster's newest backup or restore that is in error, was rejected, or does not end.",
    why: 'The cluster stays ready whatever becomes of its backups.',
    lookAlikes: 'A failure that a newer run has followed.',
    remedy: 'Repair the storage or the credentials that the error names. The next scheduled run then succeeds.',
    never: 'Do not delete backup objects to tidy up: one with the delete-backup finalizer takes its data with it.',
  },
  kinds: MONGODB_JOBS,
  health(job, { snapshot }) {
    const { state = 'new', error } = job.status ?? {};
    const { creationTimestamp } = job.metadata;
    if (state === 'ready') return HEALTHY;
    if (!isLastWord(snapshot, job)) return resting(`${state}, and followed by a newer one`);
    return state === 'error' || state === 'rejected'
      ? broken(error ?? `state ${state}`, creationTimestamp, { means: 'has failed', isFinal: true })
      : working(`state ${state}`, creationTimestamp, { means: 'has not ended' });
  },
  severity: 'warning',
  working: '6h',
  controller,
  parent: ({ metadata, spec }) =>
    spec?.clusterName ? PerconaServerMongoDB.ref(metadata.namespace, spec.clusterName) : undefined,
});
