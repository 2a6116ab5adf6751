export type StorageCheckId =
  | 'volume-pending'
  | 'volume-attach-failed'
  | 'volume-deleted-in-use'
  | 'volume-left-behind'
  | 'volume-resize-stuck'
  | 'volume-nearly-full'
  | 'storage-node-offline'
  | 'storage-quorum-lost'
  | 'storage-replica-faulty'
  | 'storage-pool-low';
