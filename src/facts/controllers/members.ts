import type { Pod } from '../../resources/kinds/workloads.js';
import { refOf } from '../../resources/object.js';
import { containerStatuses } from '../../resources/pods.js';
import type { ContainerLogRequest } from '../../snapshot/evidence-requests.js';

/** A member that is down with an error, unlike one that its operator is starting or replacing. */
export const showsError = (pod: Pod): boolean =>
  containerStatuses(pod).some(({ state }) => /BackOff|Err/.test(state?.waiting?.reason ?? ''));

/** A pod that has not started has no log. */
export const logOfMember = (pod: Pod | undefined, container: string): ContainerLogRequest | undefined =>
  pod && pod.status?.phase !== 'Pending' ? { of: 'container', pod: refOf(pod), container } : undefined;
