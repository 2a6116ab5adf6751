import type { Check } from '../check.js';
import { drainBlocked } from './drain-blocked.js';
import { drainHeldByBudget } from './drain-held-by-budget.js';
import { nodeNotReady } from './node-not-ready.js';
import { nodeOutOfService } from './node-out-of-service.js';

export const NODE_CHECKS: readonly Check[] = [nodeNotReady, nodeOutOfService, drainBlocked, drainHeldByBudget];
