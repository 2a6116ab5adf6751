import type { Check } from '../check.js';
import { appFalseReady } from './app-false-ready.js';
import { foundationdbVersionPin } from './foundationdb-version-pin.js';
import { gatewayNotReconciled } from './gateway-not-reconciled.js';
import { kafkaPoolUnlabeled } from './kafka-pool-unlabeled.js';
import { opensearchFalseReady } from './opensearch-false-ready.js';
import { opensearchSecurityconfigHost } from './opensearch-securityconfig-host.js';

export const APPLICATION_CHECKS: readonly Check[] = [
  appFalseReady,
  kafkaPoolUnlabeled,
  opensearchSecurityconfigHost,
  opensearchFalseReady,
  foundationdbVersionPin,
  gatewayNotReconciled,
];
