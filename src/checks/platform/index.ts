import type { Check } from '../check.js';

export const PLATFORM_CHECKS: readonly Check[] = [];
