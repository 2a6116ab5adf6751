import { isReady } from '../../resources/conditions.js';
import { PodDisruptionBudget } from '../../resources/kinds/budget.js';
import type { Node } from '../../resources/kinds/node.js';
import { Pod } from '../../resources/kinds/workloads.js';
import { isLauncher } from '../../resources/pods.js';
import { selects } from '../../resources/selectors.js';
import { need } from '../../snapshot/needs.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { count } from '../../support/words.js';
import { isLive, podsOn } from '../pods/workloads.js';

export const DRAIN_NEEDS = [need(Pod), need(PodDisruptionBudget)];

/** A pod whose eviction the API server refuses. */
export interface Hold {
  readonly pod: Pod;
  readonly budget: PodDisruptionBudget;
  /** A second budget that selects the pod. The eviction API then refuses it, whatever both allow. */
  readonly overlap?: PodDisruptionBudget;
}

/** An agent, a static pod or another pod's helper: it is never made again on another node. */
export const belongsToItsNode = ({ metadata }: Pod): boolean =>
  /^(DaemonSet|Node|Pod)$/.test(metadata.ownerReferences?.[0]?.kind ?? '');

/** A drain leaves the pods that belong to the node, and KubeVirt moves its VMs. */
export const isLeftByDrains = (pod: Pod): boolean => isLauncher(pod) || belongsToItsNode(pod);

function refuses({ spec, status }: PodDisruptionBudget, pod: Pod): boolean {
  const { disruptionsAllowed, currentHealthy = 0, desiredHealthy = 0 } = status ?? {};
  if (disruptionsAllowed !== 0) return false;
  if (isReady(pod)) return true;
  return (
    spec?.unhealthyPodEvictionPolicy !== 'AlwaysAllow' && (currentHealthy < desiredHealthy || desiredHealthy === 0)
  );
}

export const budgetsOver = (snapshot: Snapshot, pod: Pod): PodDisruptionBudget[] =>
  snapshot
    .inNamespace(PodDisruptionBudget, pod.metadata.namespace)
    .filter(({ spec }) => spec?.selector && selects(spec.selector, pod.metadata.labels));

function holdOf(snapshot: Snapshot, pod: Pod): Hold | undefined {
  if (pod.status?.phase === 'Pending') return undefined;
  const [budget, overlap] = budgetsOver(snapshot, pod);
  return budget && (overlap || refuses(budget, pod)) ? { pod, budget, overlap } : undefined;
}

/** Why a budget refuses, as a clause about the pod. */
export function describeHold({ budget, overlap }: Hold): string {
  const { currentHealthy = 0, desiredHealthy = 0, expectedPods = 0 } = budget.status ?? {};
  return overlap
    ? `budgets ${budget.metadata.name} and ${overlap.metadata.name} both select it, and such a pod can never be evicted`
    : `budget ${budget.metadata.name} needs ${count(desiredHealthy, 'healthy pod')} and has ${currentHealthy} of ${expectedPods}`;
}

export const livePodsOn = (snapshot: Snapshot, node: Node): Pod[] =>
  podsOn(snapshot, node.metadata.name).filter(isLive);

export const holdsOn = (snapshot: Snapshot, node: Node): Hold[] =>
  livePodsOn(snapshot, node).flatMap((pod) => (isLeftByDrains(pod) ? [] : (holdOf(snapshot, pod) ?? [])));

/** A drain evicts at once all that it can, so a node with nothing else left has had one, and not a mere cordon. */
export function wasDrained(snapshot: Snapshot, node: Node): boolean {
  const pods = livePodsOn(snapshot, node);
  return snapshot.knowsAll(Pod) && pods.length > 0 && pods.every((pod) => isLeftByDrains(pod) || holdOf(snapshot, pod));
}
