import { APPLICATION_CHECKS } from './applications/index.js';
import type { Check } from './check.js';
import { CLUSTER_CHECKS } from './cluster/index.js';
import { PLATFORM_CHECKS } from './platform/index.js';
import { RELEASE_CHECKS } from './releases/index.js';
import { SERVICE_CHECKS } from './services/index.js';
import { UPGRADE_CHECKS } from './upgrade/index.js';
import { VM_CHECKS } from './vms/index.js';

/** What `cozy doctor` runs. */
export const CHECKS: readonly Check[] = [
  ...RELEASE_CHECKS,
  ...VM_CHECKS,
  ...PLATFORM_CHECKS,
  ...APPLICATION_CHECKS,
  ...CLUSTER_CHECKS,
  ...SERVICE_CHECKS,
];

/** With the hazards that only `cozy doctor upgrade` adds. */
export const ALL_CHECKS: readonly Check[] = [...CHECKS, ...UPGRADE_CHECKS];
