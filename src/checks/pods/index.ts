import type { Check } from '../check.js';
import { podsFailing } from './pods-failing.js';

export const POD_CHECKS: readonly Check[] = [podsFailing];
