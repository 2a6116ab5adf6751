import { conditionIf, conditionOf } from '../../resources/conditions.js';
import { Node } from '../../resources/kinds/node.js';
import { Pod } from '../../resources/kinds/workloads.js';
import type { Condition } from '../../resources/object.js';
import { isFinished, unreadySince } from '../../resources/pods.js';
import { derived } from '../../snapshot/snapshot.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { getOrAdd, present, unique } from '../../support/collections.js';
import { MINUTE, parseTime, SECOND } from '../../support/time.js';
import { isLive, podsOn, workloadOf } from '../pods/workloads.js';
import type { Workload } from '../pods/workloads.js';
import type { Run } from '../run.js';
import { claimsOf, selectedNodeOf } from '../storage/claims.js';

export const NODE_CHECK = {
  id: 'node-not-ready',
  thresholds: {
    down: { default: '3m', meaning: 'How long a node may be not Ready.' },
    reboot: { default: '15m', meaning: 'The same for a cordoned node, which is taken to be rebooting.' },
    pressure: { default: '5m', meaning: 'How long a node may be short of memory, disk or process ids.' },
  },
} as const;

/** A node's Ready condition, unless it is True. */
export function nodeOutageOf(node: Node | undefined): Condition | undefined {
  const ready = conditionOf(node, 'Ready');
  return ready?.status === 'True' ? undefined : ready;
}

export const nodeOf = (snapshot: Snapshot, pod: Pod): Node | undefined =>
  snapshot.get(Node, undefined, pod.spec?.nodeName);

/** Not Ready for longer than a blip or a planned reboot takes. */
export function isDown(node: Node | undefined, run: Run): boolean {
  const outage = nodeOutageOf(node);
  const { down, reboot } = run.limitsOf(NODE_CHECK);
  return outage !== undefined && run.age(outage.lastTransitionTime) >= (node?.spec?.unschedulable ? reboot : down);
}

/** A cordoned node that has been away for less than a reboot takes. */
export const isRebooting = (node: Node | undefined, run: Run): boolean =>
  Boolean(node?.spec?.unschedulable && nodeOutageOf(node)) && !isDown(node, run);

const REGISTRATION = 5 * SECOND;

/** A kubelet registers its node as not Ready, and it stays so until its network plugin has started. */
export function isJoining(node: Node, { age }: Run): boolean {
  const since = conditionIf(node, 'Ready', 'False')?.lastTransitionTime;
  return since !== undefined && Math.abs(age(node.metadata.creationTimestamp) - age(since)) <= REGISTRATION;
}

const PRESSURES = ['MemoryPressure', 'DiskPressure', 'PIDPressure', 'NetworkUnavailable'];

export const pressuresOn = (node: Node | undefined): Condition[] =>
  present(PRESSURES.map((type) => conditionIf(node, type, 'True')));

/** Where any of many nodes could be to blame, this many are named, so that links do not grow as pods times nodes. */
export const MOST_SUSPECTS = 5;

export const strainedNodes = derived((snapshot) =>
  snapshot
    .all(Node)
    .filter((node) => pressuresOn(node).length > 0)
    .slice(0, MOST_SUSPECTS),
);

/** A node that has only just become Ready is still starting its pods, however long they have waited. */
export function hasJustReturned(node: Node | undefined, grace: number, { age }: Run): boolean {
  const since = conditionIf(node, 'Ready', 'True')?.lastTransitionTime;
  return since !== undefined && age(since) < grace;
}

const NAMES_AN_OUTAGE = /node\.kubernetes\.io\/(unreachable|not-ready|out-of-service)/;
export const NAMES_A_CORDON = /were unschedulable/;
const VOLUME_IS_ELSEWHERE = /volume node affinity conflict|PersistentVolume's node affinity/;
const MUST_SPREAD = /anti-affinity|topology spread/;
// Pods are evicted five minutes after their node falls, and the node is marked up to a minute late.
const EVICTION_WINDOW = 10 * MINUTE;
const MARKING_DELAY = 2 * MINUTE;

/** Whether a pod stopped being Ready as a node fell, as the survivor of a lost quorum does. */
export function fellWith(pod: Pod, node: Node | undefined): boolean {
  const delay = (parseTime(unreadySince(pod)) ?? NaN) - (parseTime(nodeOutageOf(node)?.lastTransitionTime) ?? NaN);
  return Math.abs(delay) <= MARKING_DELAY;
}

/** For each unschedulable pod, the fallen nodes that it waits for or was driven from. */
const displacements = derived((snapshot) => {
  const fallen = snapshot.all(Node).filter(nodeOutageOf);
  const lostPodsOn = new Map(
    fallen.map((node) => {
      const lost = podsOn(snapshot, node.metadata.name).filter((pod) => !isFinished(pod));
      return [node, new Set<Workload>(lost.map((pod) => workloadOf(snapshot, pod)))];
    }),
  );
  const byPod = new Map<Pod, Node[]>();
  const byNode = new Map<Node, Pod[]>();
  for (const pod of fallen.length > 0 ? snapshot.all(Pod).filter(isLive) : []) {
    const { message = '', lastTransitionTime } = conditionIf(pod, 'PodScheduled', 'False') ?? {};
    if (!message) continue;
    const workload = workloadOf(snapshot, pod);
    const delayAfter = (node: Node) =>
      (parseTime(lastTransitionTime) ?? 0) - (parseTime(nodeOutageOf(node)?.lastTransitionTime) ?? 0);
    const pinnedTo = unique([
      pod.spec?.nodeSelector?.['kubernetes.io/hostname'],
      ...(VOLUME_IS_ELSEWHERE.test(message) ? claimsOf(snapshot, pod).map(selectedNodeOf) : []),
    ]).filter(Boolean);
    const isHeldBy = (node: Node) => {
      if (pinnedTo.length > 0) return pinnedTo.includes(node.metadata.name);
      const neededIt = VOLUME_IS_ELSEWHERE.test(message) || MUST_SPREAD.test(message);
      // A drained node loses its pods before it goes down, and the scheduler then names only its cordon.
      if (node.spec?.unschedulable && neededIt && NAMES_A_CORDON.test(message)) return true;
      if (delayAfter(node) < -MARKING_DELAY) return false;
      if (lostPodsOn.get(node)?.has(workload)) return true;
      // The scheduler names a fallen node's taint for every pod that it cannot place, so that alone proves nothing.
      return NAMES_AN_OUTAGE.test(message) && (neededIt || delayAfter(node) < EVICTION_WINDOW);
    };
    const holders = fallen.filter(isHeldBy);
    const former = holders.filter((node) => lostPodsOn.get(node)?.has(workload));
    for (const node of unique([...former, ...holders]).slice(0, MOST_SUSPECTS)) {
      getOrAdd(byPod, pod, () => []).push(node);
      getOrAdd(byNode, node, () => []).push(pod);
    }
  }
  return { byPod, byNode };
});

export const nodesDisplacing = (snapshot: Snapshot, pod: Pod): readonly Node[] =>
  displacements(snapshot).byPod.get(pod) ?? [];

export const podsDisplacedBy = (snapshot: Snapshot, node: Node): readonly Pod[] =>
  displacements(snapshot).byNode.get(node) ?? [];

/** Whether a pod is on a node in a planned reboot, or can only run there. */
export function awaitsReboot(pod: Pod, run: Run): boolean {
  const nodes = pod.spec?.nodeName ? [nodeOf(run.snapshot, pod)] : nodesDisplacing(run.snapshot, pod);
  return nodes.length > 0 && nodes.every((node) => isRebooting(node, run));
}
