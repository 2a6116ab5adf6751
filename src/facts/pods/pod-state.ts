import { Pod } from '../../resources/kinds/workloads.js';
import { podState } from '../../resources/pods.js';
import { awaitsReboot } from '../nodes/outages.js';
import type { Run } from '../run.js';

export const podFact = (pod: Pod): string =>
  `Pod ${pod.metadata.name}${pod.spec?.nodeName ? ` on ${pod.spec.nodeName}` : ''}: ${podState(pod)}`;

export const areRebooting = (pods: readonly Pod[], run: Run): boolean =>
  pods.length > 0 && pods.every((pod) => awaitsReboot(pod, run));
