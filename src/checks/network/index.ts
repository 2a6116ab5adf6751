import type { Check } from '../check.js';
import { addressesLow } from './addresses-low.js';
import { addressesUnannounced } from './addresses-unannounced.js';
import { certificateNotReady } from './certificate-not-ready.js';
import { gatewayUnhealthy } from './gateway-unhealthy.js';
import { issuerUnhealthy } from './issuer-unhealthy.js';
import { loadbalancerPending } from './loadbalancer-pending.js';
import { metallbUnhealthy } from './metallb-unhealthy.js';
import { networkPolicyUnhealthy } from './network-policy-unhealthy.js';
import { ovnQuorum } from './ovn-quorum.js';
import { podNetworkFailed } from './pod-network-failed.js';
import { routeUnhealthy } from './route-unhealthy.js';
import { serviceMissing } from './service-missing.js';
import { serviceUnreachable } from './service-unreachable.js';
import { subnetUnhealthy } from './subnet-unhealthy.js';
import { tenantLabelsMissing } from './tenant-labels-missing.js';

export const NETWORK_CHECKS: readonly Check[] = [
  podNetworkFailed,
  certificateNotReady,
  loadbalancerPending,
  ovnQuorum,
  serviceUnreachable,
  serviceMissing,
  tenantLabelsMissing,
  addressesLow,
  issuerUnhealthy,
  gatewayUnhealthy,
  routeUnhealthy,
  subnetUnhealthy,
  metallbUnhealthy,
  networkPolicyUnhealthy,
  addressesUnannounced,
];
