import { isReady } from '../../resources/conditions.js';
import { Pod } from '../../resources/kinds/workloads.js';
import { isDeleting, labelOf } from '../../resources/object.js';
import { warningsAbout } from '../../snapshot/events.js';
import type { Snapshot } from '../../snapshot/snapshot.js';

export const OPENBAO_CONTAINER = 'openbao';

/** `presumed`: it runs and is not Ready, which is how a sealed server looks, and nothing says more. */
export type Seal = 'sealed' | 'uninitialized' | 'presumed';

const serverOf = (pod: Pod) => pod.status?.containerStatuses?.find(({ name }) => name === OPENBAO_CONTAINER);

export const openbaoServers = (snapshot: Snapshot): Pod[] =>
  snapshot.all(Pod).filter((pod) => serverOf(pod) !== undefined || labelOf(pod, 'openbao-sealed') !== undefined);

/** Only a server with Raft labels its pod. Of any other, the output of the failed probe tells. */
export function sealOf(snapshot: Snapshot, pod: Pod): Seal | undefined {
  const runs = pod.status?.containerStatuses?.every(({ state }) => state?.running) ?? false;
  // A pod of a lost node is unready while its containers still read ready.
  const failsProbe = pod.status?.containerStatuses?.some(({ ready }) => !ready) ?? false;
  if (isReady(pod) || isDeleting(pod) || !runs || !failsProbe) return undefined;
  const [probe] = warningsAbout(snapshot, pod, 'Unhealthy');
  const told = (key: string) =>
    labelOf(pod, `openbao-${key}`) ?? new RegExp(`\\b${key}\\s+(true|false)`, 'i').exec(probe?.message ?? '')?.[1];
  if (told('initialized') === 'false') return 'uninitialized';
  if (told('sealed')) return told('sealed') === 'true' ? 'sealed' : undefined;
  return probe ? undefined : 'presumed';
}
