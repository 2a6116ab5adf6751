export type NodeCheckId = 'node-not-ready' | 'node-out-of-service' | 'drain-blocked' | 'drain-held-by-budget';
