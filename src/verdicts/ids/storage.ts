export type StorageCheckId = 'volume-pending' | 'volume-attach-failed' | 'storage-node-offline' | 'storage-quorum-lost';
