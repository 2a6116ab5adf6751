import type { Service } from '../../resources/kinds/network.js';
import type { Pod } from '../../resources/kinds/workloads.js';
import { labelOf } from '../../resources/object.js';
import { isJobPod, isLauncher } from '../../resources/pods.js';
import type { StringMap } from '../../resources/shape.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { nearest } from '../../support/words.js';
import { isServing } from '../pods/readiness.js';
import { isLive, workloadOf } from '../pods/workloads.js';
import { controllersIn, podsLabelled, servicesOf } from './services.js';

const without = (labels: StringMap, key: string) =>
  Object.fromEntries(Object.entries(labels).filter(([one]) => one !== key));

const canServe = (pod: Pod) => isLive(pod) && !isJobPod(pod) && !isLauncher(pod);

/** Labels that an operator moves between running pods, or that pick one member of a set. */
const MOVING_LABEL = /role$|-active$|pod-name$|pod-index$/i;

const namesTheLeader = ([key, value]: [string, string]) =>
  (/role$/i.test(key) && /^(master|primary|leader)$/.test(value)) || (key.endsWith('-active') && value === 'true');

/** VMs stop, and groups of workers shrink to none, while their Services stay. */
export const selectsMachines = (selector: StringMap): boolean =>
  Object.keys(selector).some((key) => /kubevirt\.io\/|^cluster\.x-k8s\.io\/(cluster-name|role)$/.test(key)) ||
  /^(vm-instance|virtual-machine)$/.test(selector['app.kubernetes.io/name'] ?? '') ||
  selector['kubevirt.io'] === 'virt-launcher';

export const selectsByRole = (selector: StringMap): boolean =>
  Object.keys(selector).length > 1 && Object.keys(selector).some((key) => MOVING_LABEL.test(key));

/** The members of a replicated service that runs, for a selector that asks for its leader and finds none. */
export function leaderlessMembers(snapshot: Snapshot, { metadata }: Service, selector: StringMap) {
  const [key, role] = Object.entries(selector).find(namesTheLeader) ?? [];
  if (!key || !role || !selectsByRole(selector)) return undefined;
  const members = podsLabelled(snapshot, metadata.namespace, without(selector, key)).filter((pod) => !isJobPod(pod));
  return members.some((pod) => isServing(pod) && labelOf(pod, key) !== undefined) ? { key, role, members } : undefined;
}

/** The pod that a selector was most likely meant for: one of its Service's namesake, or one that a slip hides. */
export function intendedPodOf(snapshot: Snapshot, { metadata }: Service, selector: StringMap): Pod | undefined {
  const namesake = controllersIn(snapshot, metadata.namespace).find((one) => one.metadata.name === metadata.name);
  const own = namesake && workloadOf(snapshot, namesake).pods.find(canServe);
  if (own) return own;
  // Names that differ only in a number are siblings, and a pod that has a Service is that one's.
  const isSlip = (wanted: string, actual = '') =>
    wanted.replace(/\d+/g, '') !== actual.replace(/\d+/g, '') &&
    nearest(wanted, [actual]).length > 0 &&
    !actual.includes(wanted);
  return Object.entries(selector).flatMap(([key, value]) =>
    podsLabelled(snapshot, metadata.namespace, without(selector, key)).filter(
      (pod) => canServe(pod) && isSlip(value, labelOf(pod, key)) && servicesOf(snapshot, pod).length === 0,
    ),
  )[0];
}

/** The labels of a selector that a pod does not bear, with what it has in their place. */
export const missesOf = (selector: StringMap, pod: Pod) =>
  Object.entries(selector)
    .map(([key, wanted]) => ({ key, wanted, actual: labelOf(pod, key) }))
    .filter(({ wanted, actual }) => wanted !== actual);
