import type { Check } from '../check.js';

export const UPGRADE_CHECKS: readonly Check[] = [];
