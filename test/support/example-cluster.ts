import { Kafka, KafkaNodePool } from '../../src/resources/kinds/applications.js';
import { annotations, labels, object, renderedBy } from './builders/object.js';
import {
  apiDeployment,
  apiPod,
  component,
  generator,
  hashOf,
  packageSource,
  ready,
  repository,
  writtenBy,
} from './builders/platform.js';
import { applicationRelease, release, timingOutOn } from './builders/releases.js';
import { shard } from './builders/shards.js';
import { loopingVm, vmDefinition, vmDisk, vmInstance } from './builders/vms.js';
import { cozystack, deployment, pod } from './builders/workloads.js';

// Three VM releases loop on healthy VMs, and a fourth will at its next upgrade.
const machines = [
  ...loopingVm('tenant-acme/web').all,
  ...loopingVm('tenant-acme/db', { attempts: 99 }).all,
  ...loopingVm('tenant-birch/build', { attempts: 74 }).all,
  ...vmInstance('tenant-birch/mail', { startedWith: {} }).all,
  ...['tenant-acme/web', 'tenant-acme/db', 'tenant-birch/build', 'tenant-birch/mail'].flatMap(
    (path) => vmDisk(path).all,
  ),
];

// Someone gave VMs more time three hours ago. The hash cannot see annotations, so the API never restarted.
const KEY = 'release.cozystack.io/helm-upgrade-timeout';
const definition = vmDefinition(
  annotations({ [KEY]: '20m' }),
  writtenBy('kubectl-annotate', '3h', { 'f:metadata': { 'f:annotations': { [`f:${KEY}`]: {} } } }),
);
const hash = hashOf([definition]);
const api = [
  definition,
  apiDeployment(hash),
  apiPod('cozystack-api-7c9d5-x2k4p', hash),
  component('cozystack-controller', 'v1.6.2'),
];

// A generator lost its Ready write, and the platform release timed out on its PackageSource.
const progressing = ready('Unknown', '25m', 'Progressing', 'Reconciliation in progress');
const source = packageSource('cozystack.metallb', progressing);
const artifacts = [
  repository('cozystack-packages'),
  generator('cozystack.metallb', progressing),
  source,
  release('cozy-system/cozystack-platform', timingOutOn([source], 2)),
];

// A node pool that the lineage walk cannot trace to its application.
const kafkaRelease = applicationRelease('tenant-acme/kafka-events', 'Kafka', 'events');
const ofKafka = { 'strimzi.io/cluster': 'kafka-events' };
const kafka = [
  kafkaRelease,
  object(Kafka, 'tenant-acme/kafka-events', renderedBy(kafkaRelease), ready('True', '3d', 'Ready')),
  object(KafkaNodePool, 'tenant-acme/kafka', labels(ofKafka)),
  pod('tenant-acme/kafka-events-kafka-0', labels({ ...ofKafka, 'strimzi.io/pool-name': 'kafka' })),
];

const flux = deployment('cozy-fluxcd/flux', {
  name: 'helm-controller',
  args: ['--watch-label-selector=!sharding.fluxcd.io/key', '--concurrent=5'],
});

/** The cluster of examples/cluster.yaml, with the five headline faults. */
export const EXAMPLE_CLUSTER = [cozystack('1.6.2'), flux, shard('shard0'), ...api, ...artifacts, ...machines, ...kafka];
