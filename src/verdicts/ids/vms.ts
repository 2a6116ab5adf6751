export type VmCheckId =
  | 'vm-generation-lag'
  | 'vm-address-pin-pending'
  | 'vm-not-running'
  | 'vm-migration-stuck'
  | 'vm-hotplug-at-risk'
  | 'disk-not-populated'
  | 'vm-agent-silent';
