import type { Check } from '../check.js';
import { diskNotPopulated } from './disk-not-populated.js';
import { vmAddressPinPending } from './vm-address-pin-pending.js';
import { vmGenerationLag } from './vm-generation-lag.js';
import { vmHotplugAtRisk } from './vm-hotplug-at-risk.js';
import { vmNotRunning } from './vm-not-running.js';

export const VM_CHECKS: readonly Check[] = [
  vmGenerationLag,
  vmAddressPinPending,
  vmNotRunning,
  vmHotplugAtRisk,
  diskNotPopulated,
];
