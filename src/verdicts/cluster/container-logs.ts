import type { Pod } from '../../resources/kinds/workloads.js';
import { refOf } from '../../resources/object.js';
import { containerStatuses } from '../../resources/pods.js';
import type { LogRequest } from '../../snapshot/evidence-requests.js';

/** The log of a pod's container that has run and is not well, or else of its first. None for a pod that never started. */
export function containerLogs(pod: Pod | undefined): LogRequest[] {
  if (!pod) return [];
  const started = containerStatuses(pod).filter(({ state, lastState }) => !state?.waiting || lastState?.terminated);
  const unfinished = started.filter(({ state }) => state?.terminated?.exitCode !== 0);
  const container = (unfinished.find(({ ready }) => !ready) ?? unfinished[0])?.name;
  return container ? [{ of: 'container', pod: refOf(pod), container }] : [];
}
