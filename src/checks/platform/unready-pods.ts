import { isReady } from '../../resources/conditions.js';
import { Node, PersistentVolumeClaim } from '../../resources/kinds/core.js';
import type { Pod } from '../../resources/kinds/workloads.js';
import { isDeleting } from '../../resources/object.js';
import { claimNamesOf, containerStatuses, isFinished } from '../../resources/pods.js';
import { present } from '../../support/collections.js';
import { findingsOn } from '../check.js';
import type { Link } from '../check.js';

const OWN_FAULTS = /^(CrashLoopBackOff|ErrImagePull|ImagePullBackOff|InvalidImageName|CreateContainerConfigError)$/;

export const isUnready = (pod: Pod): boolean => !isReady(pod) && !isFinished(pod) && !isDeleting(pod);

/** The findings that can explain why a pod is not Ready: those on it, its claims and its node. */
export function whatHolds(pod: Pod): Link[] {
  const node = pod.spec?.nodeName;
  const isOwnFault = containerStatuses(pod).some(({ state }) => OWN_FAULTS.test(state?.waiting?.reason ?? ''));
  return present([
    findingsOn(pod),
    ...claimNamesOf(pod).map((claim) => findingsOn(PersistentVolumeClaim.ref(pod.metadata.namespace, claim))),
    node && !isOwnFault && findingsOn(Node.ref(undefined, node), 'node-not-ready'),
  ]);
}
