import type { Check } from '../check.js';
import { certificateNotReady } from './certificate-not-ready.js';
import { loadbalancerPending } from './loadbalancer-pending.js';
import { podNetworkFailed } from './pod-network-failed.js';

export const NETWORK_CHECKS: readonly Check[] = [podNetworkFailed, certificateNotReady, loadbalancerPending];
