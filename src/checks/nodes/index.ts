import type { Check } from '../check.js';
import { drainBlocked } from './drain-blocked.js';
import { nodeNotReady } from './node-not-ready.js';

export const NODE_CHECKS: readonly Check[] = [nodeNotReady, drainBlocked];
