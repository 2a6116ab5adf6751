import type { Check } from '../check.js';
import { bucketUnhealthy } from './bucket-unhealthy.js';
import { linstorUnhealthy } from './linstor-unhealthy.js';
import { storageNodeOffline } from './storage-node-offline.js';
import { storagePoolLow } from './storage-pool-low.js';
import { storageQuorumLost } from './storage-quorum-lost.js';
import { storageReplicaFaulty } from './storage-replica-faulty.js';
import { volumeAttachFailed } from './volume-attach-failed.js';
import { volumeDeletedInUse } from './volume-deleted-in-use.js';
import { volumeLeftBehind } from './volume-left-behind.js';
import { volumeNearlyFull } from './volume-nearly-full.js';
import { volumePending } from './volume-pending.js';
import { volumeResizeStuck } from './volume-resize-stuck.js';
import { volumeSnapshotUnhealthy } from './volume-snapshot-unhealthy.js';

export const STORAGE_CHECKS: readonly Check[] = [
  volumePending,
  volumeAttachFailed,
  volumeDeletedInUse,
  volumeLeftBehind,
  volumeResizeStuck,
  volumeNearlyFull,
  volumeSnapshotUnhealthy,
  storageNodeOffline,
  storageQuorumLost,
  storageReplicaFaulty,
  storagePoolLow,
  linstorUnhealthy,
  bucketUnhealthy,
];
