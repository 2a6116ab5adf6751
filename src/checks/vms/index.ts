import type { Check } from '../check.js';

export const VM_CHECKS: readonly Check[] = [];
