import type { Check } from '../check.js';
import { appFalseReady } from './app-false-ready.js';
import { appNotReady } from './app-not-ready.js';
import { clickhouseUnhealthy } from './clickhouse-unhealthy.js';
import { foundationdbUnhealthy } from './foundationdb-unhealthy.js';
import { foundationdbVersionPin } from './foundationdb-version-pin.js';
import { gatewayNotReconciled } from './gateway-not-reconciled.js';
import { kafkaPoolUnlabeled } from './kafka-pool-unlabeled.js';
import { kafkaTopicUnhealthy, kafkaUnhealthy } from './kafka-unhealthy.js';
import { keycloakSettingUnhealthy, keycloakUnhealthy } from './keycloak-unhealthy.js';
import { kustomizationUnhealthy } from './kustomization-unhealthy.js';
import { mariadbAccountUnhealthy, mariadbBackupUnhealthy, mariadbUnhealthy } from './mariadb-unhealthy.js';
import { mongodbBackupUnhealthy, mongodbUnhealthy } from './mongodb-unhealthy.js';
import {
  grafanaContentUnhealthy,
  grafanaUnhealthy,
  victoriaSettingUnhealthy,
  victoriaUnhealthy,
} from './monitoring-unhealthy.js';
import { openbaoSealed } from './openbao-sealed.js';
import { opensearchFalseReady } from './opensearch-false-ready.js';
import { opensearchSecurityconfigHost } from './opensearch-securityconfig-host.js';
import { opensearchUnhealthy } from './opensearch-unhealthy.js';
import { rabbitmqAccountUnhealthy, rabbitmqUnhealthy } from './rabbitmq-unhealthy.js';
import { redisUnhealthy } from './redis-unhealthy.js';
import { resourceUnhealthy } from './resource-unhealthy.js';

export const APPLICATION_CHECKS: readonly Check[] = [
  appFalseReady,
  appNotReady,
  kafkaPoolUnlabeled,
  opensearchSecurityconfigHost,
  opensearchFalseReady,
  foundationdbVersionPin,
  gatewayNotReconciled,
  clickhouseUnhealthy,
  foundationdbUnhealthy,
  kafkaUnhealthy,
  kafkaTopicUnhealthy,
  keycloakUnhealthy,
  keycloakSettingUnhealthy,
  kustomizationUnhealthy,
  mariadbUnhealthy,
  mariadbAccountUnhealthy,
  mariadbBackupUnhealthy,
  mongodbUnhealthy,
  mongodbBackupUnhealthy,
  victoriaUnhealthy,
  victoriaSettingUnhealthy,
  grafanaUnhealthy,
  grafanaContentUnhealthy,
  openbaoSealed,
  opensearchUnhealthy,
  rabbitmqUnhealthy,
  rabbitmqAccountUnhealthy,
  redisUnhealthy,
  resourceUnhealthy,
];
