import { defineKind } from '../kind.js';
import type { ObjectOf } from '../kind.js';
import { status } from '../object.js';
import { flag, number, open, text } from '../shape.js';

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
  fields: { spec: { general: { version: text } }, status: status({ phase: text, initialized: flag }) },
});
export type OpenSearchCluster = ObjectOf<typeof OpenSearchCluster>;

export const FoundationDBCluster = defineKind({
  apiVersion: 'apps.foundationdb.org/v1beta2',
  kind: 'FoundationDBCluster',
  plural: 'foundationdbclusters',
  fields: { spec: { version: text }, status: status({ runningVersion: text }) },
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

/** What application charts render for their operators. A release may wait on any of them. */
export const OPERATOR_KINDS = [
  Kafka,
  OpenSearchCluster,
  FoundationDBCluster,
  TenantGateway,
  BucketClaim,
  ...[
    { apiVersion: 'clickhouse.altinity.com/v1', kind: 'ClickHouseInstallation', plural: 'clickhouseinstallations' },
    { apiVersion: 'k8s.mariadb.com/v1alpha1', kind: 'MariaDB', plural: 'mariadbs' },
    { apiVersion: 'psmdb.percona.com/v1', kind: 'PerconaServerMongoDB', plural: 'perconaservermongodbs' },
    { apiVersion: 'rabbitmq.com/v1beta1', kind: 'RabbitmqCluster', plural: 'rabbitmqclusters' },
    { apiVersion: 'databases.spotahome.com/v1', kind: 'RedisFailover', plural: 'redisfailovers' },
  ].map((spec) => defineKind(spec)),
];

export const KafkaTopic = defineKind({
  apiVersion: 'kafka.strimzi.io/v1beta2',
  kind: 'KafkaTopic',
  plural: 'kafkatopics',
});
