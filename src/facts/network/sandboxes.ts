import { Pod } from '../../resources/kinds/workloads.js';
import { creatingSince } from '../../resources/pods.js';
import { warningsAbout } from '../../snapshot/events.js';
import { derived } from '../../snapshot/snapshot.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { groupBy } from '../../support/collections.js';
import { unreadyAgentsOn } from './network-agents.js';

// Kube-OVN's controller hands out addresses; the node's agent only waits for them.
export const BLAMES_CONTROLLER = /no address allocated|kube-ovn-controller/;

// The runtime reports these under the same reason, and no network plugin has a part in them.
const OF_THE_RUNTIME = /OOM-killed|memory limit|sandbox image|no runtime for|RuntimeHandler|no space left on device/i;

/** The plugin's own words, after the sandbox id that makes each message unique. */
const withoutSandboxId = (message: string) => message.replace(/^.*?sandbox (?:"[0-9a-f]+"|\S+\([0-9a-f]+\)): /s, '');

export const sandboxEventOf = (snapshot: Snapshot, pod: Pod) =>
  warningsAbout(snapshot, pod, 'FailedCreatePodSandBox', 'NetworkNotReady')[0];

/** Why a pod that has no sandbox is taken to wait for its network. */
export function complaintOf(pod: Pod, snapshot: Snapshot): string | undefined {
  const event = sandboxEventOf(snapshot, pod);
  const message = event?.message ?? '';
  if (event)
    return OF_THE_RUNTIME.test(message) && !/setup network/.test(message)
      ? undefined
      : `${event.reason}: ${withoutSandboxId(message)}`;
  // Without events, a pod that has no sandbox beside a broken network agent tells the same.
  const isSuspect =
    warningsAbout(snapshot, pod).every(({ reason }) => reason === 'FailedScheduling') &&
    !pod.spec?.hostNetwork &&
    unreadyAgentsOn(snapshot, pod.spec?.nodeName).length > 0;
  return isSuspect ? 'No event says why, but a network agent on the node is not ready.' : undefined;
}

export const waitingByNode = derived((snapshot) =>
  groupBy(
    snapshot.all(Pod).filter((pod) => creatingSince(pod) && complaintOf(pod, snapshot)),
    ({ spec }) => spec?.nodeName,
  ),
);
