import type { Check } from '../check.js';

export const APPLICATION_CHECKS: readonly Check[] = [];
