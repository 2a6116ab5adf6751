import { apiServerWithoutEtcd } from './control-plane/api-server-without-etcd.js';
import type { Check } from './check.js';
import { UPGRADE_CHECKS } from './upgrade/index.js';
import { APPLICATION_CHECKS } from './applications/index.js';
import { BACKUP_CHECKS } from './backups/index.js';
import { CLUSTER_CHECKS } from './cluster/index.js';
import { DATABASE_CHECKS } from './databases/index.js';
import { NETWORK_CHECKS } from './network/index.js';
import { NODE_CHECKS } from './nodes/index.js';
import { PLATFORM_CHECKS } from './platform/index.js';
import { POD_CHECKS } from './pods/index.js';
import { REBOOT_CHECKS } from './reboot/index.js';
import { RELEASE_CHECKS } from './releases/index.js';
import { STORAGE_CHECKS } from './storage/index.js';
import { TENANT_CLUSTER_CHECKS } from './tenant-clusters/index.js';
import { VM_CHECKS } from './vms/index.js';

/** What `cozy doctor` runs. */
export const CHECKS: readonly Check[] = [
  ...RELEASE_CHECKS,
  ...VM_CHECKS,
  ...PLATFORM_CHECKS,
  ...APPLICATION_CHECKS,
  ...NODE_CHECKS,
  ...POD_CHECKS,
  ...NETWORK_CHECKS,
  ...STORAGE_CHECKS,
  ...CLUSTER_CHECKS,
  ...TENANT_CLUSTER_CHECKS,
  ...DATABASE_CHECKS,
  ...BACKUP_CHECKS,
  apiServerWithoutEtcd,
];

/** With those that only `upgrade` and `node --can-reboot` run. */
export const ALL_CHECKS: readonly Check[] = [...CHECKS, ...UPGRADE_CHECKS, ...REBOOT_CHECKS];
