import { NAMES_A_CORDON } from '../../facts/nodes/outages.js';
import type { PodFault } from '../../facts/pods/pod-faults.js';
import { settingsOf } from '../../facts/pods/pod-settings.js';
import type { Pod } from '../../resources/kinds/workloads.js';
import { refOf } from '../../resources/object.js';
import type { Referent } from '../../resources/object.js';
import { containerStatuses } from '../../resources/pods.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import type { Maybe } from '../../support/collections.js';
import { kubectl } from '../../support/shell.js';
import { describe } from '../reads.js';
import { disruptive, step } from '../step.js';
import type { Action, Step } from '../step.js';

/** The log of the run that failed: the previous one, once the container has been restarted. */
export function podLogsOf(pod: Pod, container: string | undefined): Action {
  const { namespace, name } = pod.metadata;
  const { state, lastState } = containerStatuses(pod).find((status) => status.name === container) ?? {};
  if (!container) return kubectl`-n ${namespace} logs ${name} --all-containers --tail=50`;
  return lastState?.terminated && !state?.terminated
    ? kubectl`-n ${namespace} logs ${name} -c ${container} --previous --tail=50`
    : kubectl`-n ${namespace} logs ${name} -c ${container} --tail=50`;
}

export function eventsOf(object: Referent): Action {
  const { namespace, name } = refOf(object);
  return kubectl`-n ${namespace} get events --field-selector involvedObject.name=${name}`;
}

export function remedyFor({ pod, type, container, detail = '' }: PodFault, snapshot: Snapshot): Maybe<Step>[] {
  const settings = settingsOf(snapshot, pod);
  const { namespace, name } = pod.metadata;
  const readLog = step('Read why it ended. Keep the pod: its log goes with it.', podLogsOf(pod, container));
  const look = (what: string) => step(what, describe(pod));
  switch (type) {
    case 'memory':
      return [
        readLog,
        disruptive(`Raise its memory limit (resources, or a larger resourcesPreset) in ${settings}. Its pods restart.`),
      ];
    case 'crash':
      return [readLog, look('If the log ends without an error, look for a failing liveness probe.')];
    case 'image':
      return [
        look(`Correct the image in ${settings}, or repair the registry, mirror or pull secret. The kubelet retries.`),
      ];
    case 'configuration':
      return [look('Restore what the message names, or repair what should create it. The kubelet retries.')];
    case 'unscheduled':
      return [
        NAMES_A_CORDON.test(detail) &&
          step('If it needs a cordoned node, finish the maintenance there and uncordon it.', kubectl`get nodes`),
        look(`Give the scheduler what it misses: add or free capacity, or ask for less in ${settings}.`),
      ];
    case 'starting':
      return [look('Read what the kubelet waits for: a volume, the network or an image.')];
    case 'unready':
      return [
        step(
          'Read what it waits for.',
          container ? kubectl`-n ${namespace} logs ${name} -c ${container} --tail=50` : podLogsOf(pod, undefined),
        ),
        look('See which probe or readiness gate fails.'),
      ];
    case 'ended':
      return [look('Read why it ended and why nothing took its place.')];
    case 'stranded':
      return [step('Bring its node back.', kubectl`describe node ${pod.spec?.nodeName}`)];
  }
}
