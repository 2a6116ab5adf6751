import type { Check } from '../check.js';
import { apiserviceUnavailable } from './apiservice-unavailable.js';
import { deletionStuck } from './deletion-stuck.js';
import { namespaceStuck } from './namespace-stuck.js';
import { quotaExceeded } from './quota-exceeded.js';
import { quotaFull } from './quota-full.js';
import { webhookFailsOpen } from './webhook-fails-open.js';
import { webhookUnavailable } from './webhook-unavailable.js';

export const CLUSTER_CHECKS: readonly Check[] = [
  webhookUnavailable,
  webhookFailsOpen,
  apiserviceUnavailable,
  quotaExceeded,
  quotaFull,
  namespaceStuck,
  deletionStuck,
];
