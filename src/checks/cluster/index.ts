import type { Check } from '../check.js';
import { apiserviceUnavailable } from './apiservice-unavailable.js';
import { deletionStuck } from './deletion-stuck.js';
import { drainBlocked } from './drain-blocked.js';
import { namespaceStuck } from './namespace-stuck.js';
import { nodeNotReady } from './node-not-ready.js';
import { podNetworkFailed } from './pod-network-failed.js';
import { podsFailing } from './pods-failing.js';
import { quotaExceeded } from './quota-exceeded.js';
import { volumeAttachFailed } from './volume-attach-failed.js';
import { volumePending } from './volume-pending.js';
import { webhookUnavailable } from './webhook-unavailable.js';

export const CLUSTER_CHECKS: readonly Check[] = [
  nodeNotReady,
  drainBlocked,
  podsFailing,
  podNetworkFailed,
  volumePending,
  volumeAttachFailed,
  webhookUnavailable,
  apiserviceUnavailable,
  quotaExceeded,
  namespaceStuck,
  deletionStuck,
];
