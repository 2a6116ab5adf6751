import { STRIMZI_CLUSTER } from '../../facts/applications/kafka.js';
import { isTenants } from '../../facts/applications/operators.js';
import { correctValues } from '../../remedies/applications/operators.js';
import { isTrue } from '../../resources/conditions.js';
import { brokenBy, byCondition, currentIf, resting, unanswered, workingOn } from '../../resources/health.js';
import type { Health } from '../../resources/health.js';
import { Kafka, KafkaTopic } from '../../resources/kinds/applications.js';
import { HelmRelease } from '../../resources/kinds/helm-release.js';
import { labelOf, nameOf } from '../../resources/object.js';
import type { KubeObject } from '../../resources/object.js';
import { need } from '../../snapshot/needs.js';
import type { StatusRow } from '../status-row.js';
import { statusCheck } from '../status.js';

const REFUSED = /Invalid(Resource|Configuration|ConfigParameter|ReplicationFactor|Partitions)|NotSupported/;

/** The cluster operator sets NotReady=True; the topic operator, Ready=False. */
function strimziHealth(object: KubeObject): Health {
  if (isTrue(object, 'ReconciliationPaused')) return resting('paused');
  const failure = currentIf(object, 'NotReady', 'True');
  if (!failure) return byCondition(object, 'Ready');
  return failure.reason === 'Creating' ? workingOn(failure) : brokenBy(failure);
}

const REFUSED_SETTING: Pick<StatusRow, 'cure' | 'adds' | 'consults'> = {
  cure: (object, { message }, { snapshot }) =>
    REFUSED.test(message) ? correctValues(object, snapshot, `Correct what Strimzi refuses of ${nameOf(object)}`) : [],
  adds: (object, { message }, { snapshot }) => ({
    isTenantsMove: REFUSED.test(message) && isTenants(snapshot, object),
  }),
  consults: [need(HelmRelease)],
};

export const kafkaUnhealthy = statusCheck({
  id: 'kafka-unhealthy',
  area: 'applications',
  title: 'Strimzi cannot reconcile a Kafka cluster',
  explanation: {
    detects: 'A Kafka with the condition NotReady, or one that Strimzi has never reported on.',
    why: 'Brokers that run go on serving, but no change reaches them and their certificates are not renewed.',
    lookAlikes: 'A cluster that is being created or is paused, and Warning conditions beside Ready.',
    remedy:
      "Repair the pod that Strimzi waits for, or correct the setting that it refuses in the application's values.",
    never: 'Do not delete broker pods together, nor their claims: partitions lose their last replica.',
  },
  kinds: [Kafka],
  health: (kafka) => (kafka.status ? strimziHealth(kafka) : unanswered(kafka)),
  severity: 'warning',
  grace: '10m',
  pods: ({ metadata }) => ({ [STRIMZI_CLUSTER]: metadata.name }),
  controller: { name: 'Strimzi', namespace: 'cozy-kafka-operator', labels: 'strimzi.io/kind=cluster-operator' },
  ...REFUSED_SETTING,
});

export const kafkaTopicUnhealthy = statusCheck({
  id: 'kafka-topic-unhealthy',
  area: 'applications',
  title: 'A Kafka topic is not as it was asked for',
  explanation: {
    detects: 'A KafkaTopic that the topic operator reports as not ready.',
    why: 'The topic does not exist, or keeps its earlier partitions and settings.',
    lookAlikes: 'A paused or unmanaged topic. Topics of a failing cluster are its symptoms.',
    remedy: "Correct the topic in the application's values. Partitions cannot be fewer than before.",
    never: 'Do not delete the KafkaTopic to have it made again: the topic is deleted with its messages.',
  },
  kinds: [KafkaTopic],
  health: strimziHealth,
  severity: 'warning',
  parent(topic) {
    const cluster = labelOf(topic, STRIMZI_CLUSTER);
    return cluster ? Kafka.ref(topic.metadata.namespace, cluster) : undefined;
  },
  ...REFUSED_SETTING,
});
