import { defineKind } from '../kind.js';
import type { ObjectOf } from '../kind.js';
import { CONDITION, status } from '../object.js';
import { flag, mapOf, number, open, scalar, text } from '../shape.js';

export const Kafka = defineKind({ apiVersion: 'kafka.strimzi.io/v1beta2', kind: 'Kafka', plural: 'kafkas' });

export const KafkaNodePool = defineKind({
  apiVersion: 'kafka.strimzi.io/v1beta2',
  kind: 'KafkaNodePool',
  plural: 'kafkanodepools',
  fields: { spec: { replicas: number, roles: [text] } },
});
export type KafkaNodePool = ObjectOf<typeof KafkaNodePool>;

export const OpenSearchCluster = defineKind({
  apiVersion: 'opensearch.opster.io/v1',
  kind: 'OpenSearchCluster',
  plural: 'opensearchclusters',
  keepsWriters: true,
  fields: {
    spec: { general: { version: text } },
    status: status({ phase: text, initialized: flag, health: text, availableNodes: number }),
  },
});
export type OpenSearchCluster = ObjectOf<typeof OpenSearchCluster>;

export const FoundationDBCluster = defineKind({
  apiVersion: 'apps.foundationdb.org/v1beta2',
  kind: 'FoundationDBCluster',
  plural: 'foundationdbclusters',
  keepsWriters: true,
  fields: {
    spec: { version: text, skip: flag },
    status: status({
      runningVersion: text,
      configured: flag,
      health: open({ available: flag, fullReplication: flag }),
      generations: mapOf(number),
      processGroups: [open({ processGroupID: text, processGroupConditions: [{ type: text, timestamp: number }] })],
    }),
  },
});
export type FoundationDBCluster = ObjectOf<typeof FoundationDBCluster>;

export const TenantGateway = defineKind({
  apiVersion: 'gateway.cozystack.io/v1alpha1',
  kind: 'TenantGateway',
  plural: 'tenantgateways',
  keepsWriters: true,
  fields: {
    spec: { apex: text, certMode: text, gatewayClassName: text },
    status: status({ listeners: [open({ name: text, ready: flag, port: number })] }),
  },
});
export type TenantGateway = ObjectOf<typeof TenantGateway>;

export const BucketClaim = defineKind({
  apiVersion: 'objectstorage.k8s.io/v1alpha1',
  kind: 'BucketClaim',
  plural: 'bucketclaims',
  fields: { spec: { bucketClassName: text }, status: status({ bucketReady: flag, bucketName: text }) },
});
export type BucketClaim = ObjectOf<typeof BucketClaim>;

export const MariaDB = defineKind({
  apiVersion: 'k8s.mariadb.com/v1alpha1',
  kind: 'MariaDB',
  plural: 'mariadbs',
  fields: {
    status: status({
      currentPrimary: text,
      currentPrimaryPodIndex: number,
      // A replica's error text quotes the statement that failed, so only its number is kept.
      replication: {
        roles: mapOf(text),
        replicas: mapOf({ lastIOErrno: number, lastSQLErrno: number, lastErrorTransitionTime: text }),
      },
    }),
  },
});
export type MariaDB = ObjectOf<typeof MariaDB>;

export const PerconaServerMongoDB = defineKind({
  apiVersion: 'psmdb.percona.com/v1',
  kind: 'PerconaServerMongoDB',
  plural: 'perconaservermongodbs',
  keepsWriters: true,
  fields: { status: status({ state: text, message: text, ready: number, size: number }) },
});
export type PerconaServerMongoDB = ObjectOf<typeof PerconaServerMongoDB>;

// The rest of the status holds a copy of the spec, with the users' passwords.
const CLICKHOUSE = {
  spec: { stop: scalar, suspend: scalar },
  status: { conditions: [CONDITION], status: text, errors: [text], hosts: number, hostsCompleted: number },
} as const;

export const ClickHouseInstallation = defineKind({
  apiVersion: 'clickhouse.altinity.com/v1',
  kind: 'ClickHouseInstallation',
  plural: 'clickhouseinstallations',
  keepsWriters: true,
  fields: CLICKHOUSE,
});
export type ClickHouseInstallation = ObjectOf<typeof ClickHouseInstallation>;

export const ClickHouseKeeperInstallation = defineKind({
  apiVersion: 'clickhouse-keeper.altinity.com/v1',
  kind: 'ClickHouseKeeperInstallation',
  plural: 'clickhousekeeperinstallations',
  keepsWriters: true,
  fields: CLICKHOUSE,
});

export const RabbitmqCluster = defineKind({
  apiVersion: 'rabbitmq.com/v1beta1',
  kind: 'RabbitmqCluster',
  plural: 'rabbitmqclusters',
});

export const RedisFailover = defineKind({
  apiVersion: 'databases.spotahome.com/v1',
  kind: 'RedisFailover',
  plural: 'redisfailovers',
});

/** What application charts render for their operators. A release may wait on any of them. */
export const OPERATOR_KINDS = [
  Kafka,
  OpenSearchCluster,
  FoundationDBCluster,
  TenantGateway,
  BucketClaim,
  ClickHouseInstallation,
  MariaDB,
  PerconaServerMongoDB,
  RabbitmqCluster,
  RedisFailover,
];

export const KafkaTopic = defineKind({
  apiVersion: 'kafka.strimzi.io/v1beta2',
  kind: 'KafkaTopic',
  plural: 'kafkatopics',
});
