import type { Pod } from '../../resources/kinds/workloads.js';
import { containerStatuses } from '../../resources/pods.js';
import type { Read } from '../operation.js';
import { describe, showLog } from '../reads.js';

/** The log of the run that failed: the previous one, once the container has been restarted. */
export function podLogsOf(pod: Pod, container: string | undefined): Read {
  const { state, lastState } = containerStatuses(pod).find(({ name }) => name && name === container) ?? {};
  return showLog(pod, { container, previous: Boolean(lastState?.terminated && !state?.terminated) });
}

/** A pod that has not started has no log, only events. */
export const inspect = (pod: Pod): Read => (pod.status?.phase === 'Pending' ? describe(pod) : showLog(pod));
