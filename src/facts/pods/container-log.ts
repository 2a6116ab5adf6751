import type { Pod } from '../../resources/kinds/workloads.js';
import { refOf } from '../../resources/object.js';
import { containerStatuses } from '../../resources/pods.js';
import type { ContainerLogRequest } from '../../snapshot/evidence-requests.js';

/** The container that has failed, or else one that is not ready, or else the first that runs. */
function mostTelling(pod: Pod): string | undefined {
  const statuses = containerStatuses(pod);
  if (statuses.length === 0) return pod.status?.phase === 'Pending' ? undefined : pod.spec?.containers?.[0]?.name;
  const unfinished = statuses
    .filter(({ state, lastState }) => !state?.waiting || lastState?.terminated)
    .filter(({ state }) => state?.terminated?.exitCode !== 0);
  const unready = unfinished.filter(({ ready }) => !ready);
  const failed = unready.find(({ state, lastState }) => state?.terminated ?? lastState?.terminated);
  return (failed ?? unready[0] ?? unfinished[0])?.name;
}

/** The log that says most about a pod. `main` is the container to read once the pod runs. None if nothing has started. */
export function containerLog(pod: Pod | undefined, main?: string): ContainerLogRequest | undefined {
  const container = pod && ((pod.status?.phase === 'Pending' ? undefined : main) ?? mostTelling(pod));
  return pod && container ? { of: 'container', pod: refOf(pod), container } : undefined;
}
