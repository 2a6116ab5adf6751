import type { Check } from '../check.js';
import { cronjobStalled } from './cronjob-stalled.js';
import { podsFailing } from './pods-failing.js';

export const POD_CHECKS: readonly Check[] = [podsFailing, cronjobStalled];
