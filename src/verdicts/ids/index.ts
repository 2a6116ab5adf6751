import type { ApplicationCheckId } from './applications.js';
import type { BackupCheckId } from './backups.js';
import type { ClusterCheckId } from './cluster.js';
import type { DatabaseCheckId } from './databases.js';
import type { NetworkCheckId } from './network.js';
import type { NodeCheckId } from './nodes.js';
import type { PlatformCheckId } from './platform.js';
import type { PodCheckId } from './pods.js';
import type { ReleaseCheckId } from './releases.js';
import type { StorageCheckId } from './storage.js';
import type { TenantClusterCheckId } from './tenant-clusters.js';
import type { VmCheckId } from './vms.js';

/** Checks name each other by id, so a mistyped link does not compile. */
export type CheckId =
  | ReleaseCheckId
  | VmCheckId
  | PlatformCheckId
  | ApplicationCheckId
  | NodeCheckId
  | PodCheckId
  | NetworkCheckId
  | StorageCheckId
  | ClusterCheckId
  | TenantClusterCheckId
  | DatabaseCheckId
  | BackupCheckId
  | 'api-server-without-etcd'
  | `upgrade-${string}`;
