import { isTenants } from '../../facts/applications/operators.js';
import { correctValues } from '../../remedies/applications/operators.js';
import {
  brokenBy,
  byCondition,
  currentIf,
  HEALTHY,
  patientWhileNew,
  resting,
  unanswered,
  UNKNOWN,
  workingOn,
} from '../../resources/health.js';
import type { Health } from '../../resources/health.js';
import { RABBITMQ_PARTS } from '../../resources/kinds/application-parts.js';
import { RabbitmqCluster } from '../../resources/kinds/applications.js';
import { HelmRelease } from '../../resources/kinds/helm-release.js';
import { PersistentVolumeClaim } from '../../resources/kinds/storage.js';
import { labelOf, nameOf } from '../../resources/object.js';
import type { KubeObject } from '../../resources/object.js';
import { need } from '../../snapshot/needs.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { statusCheck } from '../status.js';

const operator = (name: string) => ({
  name,
  namespace: 'cozy-rabbitmq-operator',
  labels: `app.kubernetes.io/name=${name}`,
});

function clusterHealth(cluster: KubeObject): Health {
  if (labelOf(cluster, 'rabbitmq.com/pauseReconciliation') === 'true') return resting('paused');
  if (!cluster.status) return unanswered(cluster);
  const [outage, refusal, shortage] = ['ClusterAvailable', 'ReconcileSuccess', 'AllReplicasReady'].map((type) =>
    currentIf(cluster, type, 'False'),
  );
  if (outage) {
    const facts = refusal ? [brokenBy(refusal).message] : [];
    return patientWhileNew(cluster, brokenBy(outage, { means: 'serves no client', isOutage: true, facts }));
  }
  if (refusal) return brokenBy(refusal, { means: 'takes no change' });
  if (shortage) return workingOn(shortage);
  return currentIf(cluster, 'ClusterAvailable', 'True') ? HEALTHY : UNKNOWN;
}

/** The change of values that takes back what the operator refuses. */
function undoOf(cluster: KubeObject, message: string, snapshot: Snapshot) {
  const [, replicas] = /scale cluster from (\d+) nodes/.exec(message) ?? [];
  if (replicas)
    return {
      what: `${nameOf(cluster)} cannot lose nodes, so set replicas back to ${replicas}`,
      values: { replicas: Number(replicas) },
    };
  if (!message.includes('shrinking persistent volumes')) return undefined;
  const { namespace, name } = cluster.metadata;
  const size = snapshot.get(PersistentVolumeClaim, namespace, `persistence-${name}-server-0`)?.spec?.resources?.requests
    ?.storage;
  return {
    what: `The volumes of ${nameOf(cluster)} cannot shrink, so set size back to ${size ?? 'that of its claims'}`,
    values: size === undefined ? undefined : { size: String(size) },
  };
}

export const rabbitmqUnhealthy = statusCheck({
  id: 'rabbitmq-unhealthy',
  area: 'applications',
  title: 'RabbitMQ is down or takes no change',
  explanation: {
    detects:
      'A RabbitmqCluster whose ClusterAvailable or ReconcileSuccess is False, or that lacks a replica for long. It is critical when no node serves.',
    why: 'The operator refuses fewer replicas and a smaller volume, and from then on applies no other change either.',
    lookAlikes: 'A new cluster, a rolling restart, and one whose reconciliation is paused.',
    remedy: "Repair the pods, or put back the replicas or the size in the application's values.",
    never: 'Do not scale the StatefulSet down by hand: quorum queues lose members that the cluster still counts.',
  },
  kinds: [RabbitmqCluster],
  health: clusterHealth,
  observesOnSuccess: true,
  severity: 'warning',
  pods: 'owned',
  controller: operator('rabbitmq-cluster-operator'),
  cure(cluster, { message }, { snapshot }) {
    const undo = undoOf(cluster, message, snapshot);
    return undo ? correctValues(cluster, snapshot, undo.what, undo.values) : [];
  },
  adds: (cluster, { message }, { snapshot }) => ({
    isTenantsMove: undoOf(cluster, message, snapshot) !== undefined && isTenants(snapshot, cluster),
  }),
  consults: [need(HelmRelease)],
});

export const rabbitmqAccountUnhealthy = statusCheck({
  id: 'rabbitmq-account-unhealthy',
  area: 'applications',
  title: 'RabbitMQ users, vhosts or permissions fail',
  explanation: {
    detects: 'A User, Vhost or Permission of the topology operator whose Ready condition is False.',
    why: 'The broker runs, but a client cannot log in or reach its virtual host.',
    lookAlikes: 'Those of a new cluster wait for it to start. Those of a failing cluster are its symptoms.',
    remedy: "Repair the cluster, or the user or vhost in the application's values that the message names.",
    never: 'Do not delete a Vhost object to have it made again: the operator deletes the vhost with its queues.',
  },
  kinds: RABBITMQ_PARTS,
  health: (part) => patientWhileNew(part, byCondition(part, 'Ready')),
  observesOnSuccess: true,
  severity: 'warning',
  grace: '10m',
  controller: operator('messaging-topology-operator'),
  parent({ metadata, spec }) {
    const { namespace = metadata.namespace, name } = spec?.rabbitmqClusterReference ?? {};
    return name ? RabbitmqCluster.ref(namespace, name) : undefined;
  },
  consults: [need(RabbitmqCluster)],
});
