import { ResourceQuota } from '../../resources/kinds/core.js';
import type { Pod } from '../../resources/kinds/workloads.js';
import { PACKAGE } from '../../resources/labels.js';
import { labelOf, refOf } from '../../resources/object.js';
import type { KubeObject, Referent } from '../../resources/object.js';
import { containerStatuses } from '../../resources/pods.js';
import { applicationOf, releaseOf, withOwners } from '../../snapshot/relations.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { present } from '../../support/collections.js';
import type { Maybe } from '../../support/collections.js';
import { kubectl } from '../../support/shell.js';
import type { Command } from '../../support/shell.js';
import { describe, disruptive, safe } from '../remedy.js';
import type { Step } from '../remedy.js';
import { NAMES_A_CORDON } from './outages.js';
import { memoryLimitOf } from './pod-faults.js';
import type { PodFault } from './pod-faults.js';

/** Where a lasting change to an object is made: Helm or an operator undoes edits to what it renders. */
export function settingsOf(snapshot: Snapshot, object: KubeObject): string {
  const application = applicationOf(snapshot, object);
  if (application) return `the values of the ${application.kind} application ${application.name}`;
  const [release] = present(withOwners(snapshot, object).map((one) => releaseOf(snapshot, one)));
  if (!release) return "its application's values or manifest";
  const pack = labelOf(release, PACKAGE);
  return pack ? `the values of Package ${pack}` : `the values of release ${release.metadata.name}`;
}

/** The log of the run that failed: the previous one, once the container has been restarted. */
export function podLogsOf(pod: Pod, container: string | undefined): Command {
  const { namespace, name } = pod.metadata;
  const { state, lastState } = containerStatuses(pod).find((status) => status.name === container) ?? {};
  if (!container) return kubectl`-n ${namespace} logs ${name} --all-containers --tail=50`;
  return lastState?.terminated && !state?.terminated
    ? kubectl`-n ${namespace} logs ${name} -c ${container} --previous --tail=50`
    : kubectl`-n ${namespace} logs ${name} -c ${container} --tail=50`;
}

export function eventsOf(object: Referent): Command {
  const { namespace, name } = refOf(object);
  return kubectl`-n ${namespace} get events --field-selector involvedObject.name=${name}`;
}

/** A tenant with a quota gets a LimitRange, whose default is easily mistaken for the chart's choice. */
export const defaultLimitNote = (snapshot: Snapshot, { pod, container, type }: PodFault): Maybe<string> =>
  type === 'memory' &&
  memoryLimitOf(pod, container) === '128Mi' &&
  snapshot.get(ResourceQuota, pod.metadata.namespace, 'tenant-quota') &&
  'This tenant has a quota, so LimitRange tenant-range-limits gives 128Mi to any container that sets no limit.';

export function remedyFor({ pod, type, container, detail = '' }: PodFault, snapshot: Snapshot): Maybe<Step>[] {
  const settings = settingsOf(snapshot, pod);
  const { namespace, name } = pod.metadata;
  const readLog = safe('Read why it ended. Keep the pod: its log goes with it.', podLogsOf(pod, container));
  const look = (what: string) => safe(what, describe(pod));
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
          safe('If it needs a cordoned node, finish the maintenance there and uncordon it.', kubectl`get nodes`),
        look(`Give the scheduler what it misses: add or free capacity, or ask for less in ${settings}.`),
      ];
    case 'starting':
      return [look('Read what the kubelet waits for: a volume, the network or an image.')];
    case 'unready':
      return [
        safe(
          'Read what it waits for.',
          container ? kubectl`-n ${namespace} logs ${name} -c ${container} --tail=50` : podLogsOf(pod, undefined),
        ),
        look('See which probe or readiness gate fails.'),
      ];
    case 'ended':
      return [look('Read why it ended and why nothing took its place.')];
    case 'stranded':
      return [safe('Bring its node back.', kubectl`describe node ${pod.spec?.nodeName}`)];
  }
}
