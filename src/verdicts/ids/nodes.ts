export type NodeCheckId = 'node-not-ready' | 'drain-blocked';
