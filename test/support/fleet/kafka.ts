import { annotations, condition, conditions, labels, ownedBy, patched } from '../builders/object.js';
import type { Raw } from '../builders/object.js';
import { deployment, pod } from '../builders/workloads.js';
import { hex, kindOf, lineage, monitorOf, own, releaseName, releaseOf, rendered, TENANT, uuid } from './parts.js';

const APP = { kind: 'Kafka', chart: 'kafka', name: 'events' };
const ID = releaseName(APP);
const API = 'kafka.strimzi.io/v1beta2';
const CONTAINER = { name: 'kafka', image: 'example.org/strimzi/kafka:0.45.1-kafka-3.9.1' };

const strimziLabels = (component: string) =>
  labels({
    'app.kubernetes.io/instance': ID,
    'app.kubernetes.io/managed-by': 'strimzi-cluster-operator',
    'app.kubernetes.io/name': component,
    'app.kubernetes.io/part-of': `strimzi-${ID}`,
    'helm.toolkit.fluxcd.io/name': ID,
    'helm.toolkit.fluxcd.io/namespace': TENANT,
    'strimzi.io/cluster': ID,
    'strimzi.io/component-type': component,
    'strimzi.io/kind': 'Kafka',
    'strimzi.io/name': `${ID}-${component}`,
  });

const STARTED = conditions(
  ...['PodScheduled', 'Initialized', 'ContainersReady', 'Ready'].map((type) => condition(type, 'True', '9d')),
);

function poolOf(role: string, nodeIds: number[]) {
  const selector = { 'strimzi.io/cluster': ID, 'strimzi.io/name': `${ID}-kafka`, 'strimzi.io/pool-name': role };
  const inPool = patched(strimziLabels('kafka'), labels(selector));
  const size = { replicas: nodeIds.length, roles: [role] };
  const pool = own(kindOf(API, 'KafkaNodePool'), role, rendered(APP), labels({ 'strimzi.io/cluster': ID }), {
    spec: {
      ...size,
      storage: { type: 'jbod', volumes: [{ id: 0, type: 'persistent-claim', size: '10Gi', deleteClaim: false }] },
    },
    status: {
      ...size,
      nodeIds,
      observedGeneration: 1,
      clusterId: hex(22, ID),
      labelSelector: `strimzi.io/cluster=${ID},strimzi.io/pool-name=${role}`,
    },
  });
  const members = nodeIds.map((node) => ({
    ...kindOf('v1', 'Pod'),
    metadata: {
      name: `${ID}-${role}-${node}`,
      namespace: TENANT,
      annotations: { 'strimzi.io/revision': hex(8, `${node}`) },
    },
    spec: { containers: [CONTAINER] },
  }));
  const set = own(kindOf('core.strimzi.io/v1beta2', 'StrimziPodSet'), `${ID}-${role}`, inPool, ownedBy(pool), {
    spec: { selector: { matchLabels: selector }, pods: members },
    status: { observedGeneration: 1, pods: 3, currentPods: 3, readyPods: 3 },
  });
  const pods = members.map(({ metadata }) => {
    const identity = labels({
      'internal.cozystack.io/tenantresource': 'false',
      'statefulset.kubernetes.io/pod-name': metadata.name,
      'strimzi.io/pod-name': metadata.name,
      'strimzi.io/controller': 'strimzipodset',
      'strimzi.io/controller-name': set.metadata.name,
      [`strimzi.io/${role}-role`]: 'true',
    });
    return pod(
      `${TENANT}/${metadata.name}`,
      { metadata: { ...metadata, uid: uuid(metadata.name) } },
      inPool,
      identity,
      lineage(APP),
      ownedBy(set),
      STARTED,
    );
  });
  const monitor = monitorOf(APP, `${ID}-${role}`, 3, { 'strimzi.io/pool-name': role });
  return { rendered: [pool, monitor], running: [set, ...pods] };
}

function entityOperatorOf(kafka: Raw): Raw[] {
  const name = `${ID}-entity-operator`;
  const component = strimziLabels('entity-operator');
  const selected = { spec: { selector: { matchLabels: component.metadata.labels }, template: component } };
  const operator = deployment(
    `${TENANT}/${name}`,
    {},
    { metadata: { uid: uuid(name) } },
    component,
    selected,
    ownedBy(kafka),
  );
  const set = own(kindOf('apps/v1', 'ReplicaSet'), `${name}-7cdb9f8d5`, component, ownedBy(operator), {
    spec: operator.spec,
    status: { observedGeneration: 1, replicas: 1, readyReplicas: 1, availableReplicas: 1 },
  });
  const identity = { metadata: { uid: uuid(`${name}/pod`), labels: { app: name } } };
  return [
    operator,
    set,
    pod(`${TENANT}/${set.metadata.name}-${hex(5, name)}`, identity, component, lineage(APP), ownedBy(set), STARTED),
  ];
}

/** A healthy Kafka with two pools of three. */
export function kafkaApplication(): Raw[] {
  const listeners = [9092, 9093].map((port) => ({ name: `port${port}`, port, type: 'internal', tls: port === 9093 }));
  const kafka = own(
    kindOf(API, 'Kafka'),
    ID,
    rendered(APP),
    annotations({ 'strimzi.io/kraft': 'enabled', 'strimzi.io/node-pools': 'enabled' }),
    conditions(condition('Ready', 'True', '9d')),
    {
      spec: { kafka: { version: '3.9.1', listeners }, entityOperator: { topicOperator: {}, userOperator: {} } },
      status: {
        observedGeneration: 1,
        clusterId: hex(22, ID),
        kafkaVersion: '3.9.1',
        kafkaNodePools: [{ name: 'broker' }, { name: 'controller' }],
      },
    },
  );
  const pools = [poolOf('broker', [0, 1, 2]), poolOf('controller', [3, 4, 5])];
  const ofChart = [kafka, ...pools.flatMap((pool) => pool.rendered)];
  const release = releaseOf(APP, { kafka: { replicas: 3, size: '10Gi' } }, ofChart);
  return [release, ...ofChart, ...pools.flatMap((pool) => pool.running), ...entityOperatorOf(kafka)];
}
