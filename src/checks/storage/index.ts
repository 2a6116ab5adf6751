import type { Check } from '../check.js';
import { storageNodeOffline } from './storage-node-offline.js';
import { storageQuorumLost } from './storage-quorum-lost.js';
import { volumeAttachFailed } from './volume-attach-failed.js';
import { volumePending } from './volume-pending.js';

export const STORAGE_CHECKS: readonly Check[] = [
  volumePending,
  volumeAttachFailed,
  storageNodeOffline,
  storageQuorumLost,
];
