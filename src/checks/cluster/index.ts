import type { Check } from '../check.js';
import { nodeNotReady } from './node-not-ready.js';
import { podsFailing } from './pods-failing.js';

export const CLUSTER_CHECKS: readonly Check[] = [nodeNotReady, podsFailing];
