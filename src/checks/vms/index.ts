import type { Check } from '../check.js';
import { cdiUnhealthy } from './cdi-unhealthy.js';
import { diskNotPopulated } from './disk-not-populated.js';
import { kubevirtUnhealthy } from './kubevirt-unhealthy.js';
import { vmAddressPinPending } from './vm-address-pin-pending.js';
import { vmAgentSilent } from './vm-agent-silent.js';
import { vmGenerationLag } from './vm-generation-lag.js';
import { vmHotplugAtRisk } from './vm-hotplug-at-risk.js';
import { vmMigrationStuck } from './vm-migration-stuck.js';
import { vmNotRunning } from './vm-not-running.js';

export const VM_CHECKS: readonly Check[] = [
  vmGenerationLag,
  vmAddressPinPending,
  vmNotRunning,
  vmMigrationStuck,
  vmHotplugAtRisk,
  diskNotPopulated,
  kubevirtUnhealthy,
  cdiUnhealthy,
  vmAgentSilent,
];
