export type NetworkCheckId =
  | 'pod-network-failed'
  | 'certificate-not-ready'
  | 'loadbalancer-pending'
  | 'service-unreachable'
  | 'service-missing'
  | 'tenant-labels-missing'
  | 'addresses-low'
  | 'ovn-quorum'
  | 'addresses-unannounced';
