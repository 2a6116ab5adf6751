export type VmCheckId =
  'vm-generation-lag' | 'vm-address-pin-pending' | 'vm-not-running' | 'vm-hotplug-at-risk' | 'disk-not-populated';
