import { Pod } from '../../resources/kinds/workloads.js';
import { describe } from '../reads.js';
import type { Action } from '../step.js';
import { podLogsOf } from './pod-faults.js';

/** A pod that has not started has no log, only events. */
export const inspect = (pod: Pod): Action =>
  pod.status?.phase === 'Pending' ? describe(pod) : podLogsOf(pod, undefined);
