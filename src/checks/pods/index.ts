import type { Check } from '../check.js';
import { cronjobStalled } from './cronjob-stalled.js';
import { podsFailing } from './pods-failing.js';
import { workloadStopped } from './workload-stopped.js';

export const POD_CHECKS: readonly Check[] = [podsFailing, cronjobStalled, workloadStopped];
