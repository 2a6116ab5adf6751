export type NetworkCheckId = 'pod-network-failed' | 'certificate-not-ready' | 'loadbalancer-pending';
