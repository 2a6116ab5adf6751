import { isReady } from '../../resources/conditions.js';
import type { Pod } from '../../resources/kinds/workloads.js';
import { isDeleting } from '../../resources/object.js';
import { isFinished } from '../../resources/pods.js';

/** It takes traffic. A pod keeps its Ready condition for a while after it has ended or been deleted. */
export const isServing = (pod: Pod): boolean => isReady(pod) && !isFinished(pod) && !isDeleting(pod);

/** It should serve and does not, and is neither finished nor being deleted. */
export const isUnready = (pod: Pod): boolean => !isReady(pod) && !isFinished(pod) && !isDeleting(pod);

/** The members that a service lacks, among them those that failed or are being deleted. */
export const unreadyOf = (pods: readonly Pod[]): Pod[] =>
  pods.filter((pod) => !isReady(pod) && pod.status?.phase !== 'Succeeded');
