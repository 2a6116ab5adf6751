import type { Check } from '../check.js';

export const CLUSTER_CHECKS: readonly Check[] = [];
