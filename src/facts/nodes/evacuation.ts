import { Node } from '../../resources/kinds/node.js';
import { KubeVirt, VirtualMachineInstance } from '../../resources/kinds/kubevirt.js';
import { PersistentVolume, PersistentVolumeClaim } from '../../resources/kinds/storage.js';
import { Pod } from '../../resources/kinds/workloads.js';
import { isLauncher } from '../../resources/pods.js';
import { need } from '../../snapshot/needs.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { getOrAdd, unique } from '../../support/collections.js';
import { formatAmount, freeOn, requestOf } from '../pods/node-room.js';
import type { Run } from '../run.js';
import { hasSecondLauncher } from '../vms/evictions.js';
import { destinationsOf } from './destinations.js';
import type { Tie } from './destinations.js';
import { belongsToItsNode, livePodsOn } from './drains.js';
import { absenceOf } from './quorums.js';

export const EVACUATION_NEEDS = [
  Node,
  Pod,
  PersistentVolumeClaim,
  PersistentVolume,
  VirtualMachineInstance,
  KubeVirt,
].map((kind) => need(kind));

export interface Stranded {
  readonly pod: Pod;
  readonly by: Tie['by'] | 'room';
  /** A clause about the pod or its VM. */
  readonly why: string;
}

export interface Evacuation {
  /** The pods that need another node, launchers among them. */
  readonly leaving: readonly Pod[];
  readonly stranded: readonly Stranded[];
}

type Requests = readonly (readonly [resource: string, amount: number])[];

function requestsOf(pod: Pod): Requests {
  const named = [...(pod.spec?.initContainers ?? []), ...(pod.spec?.containers ?? [])].flatMap(({ resources }) =>
    Object.keys({ ...resources?.limits, ...resources?.requests }),
  );
  return unique(['memory', 'cpu', 'pods', ...named])
    .map((resource) => [resource, requestOf(pod, resource)] as const)
    .filter(([, amount]) => amount > 0);
}

/** What the nodes have left as pods arrive. */
class Room {
  readonly #left = new Map<string, Map<Node, number>>();

  constructor(private readonly snapshot: Snapshot) {}

  #leftOf(resource: string): Map<Node, number> {
    const free = (node: Node) =>
      resource === 'pods' && node.status?.allocatable?.pods === undefined
        ? Infinity
        : (freeOn(this.snapshot, node, resource) ?? 0);
    return getOrAdd(this.#left, resource, () => new Map(this.snapshot.all(Node).map((node) => [node, free(node)])));
  }

  leftOn(node: Node, resource: string): number {
    return this.#leftOf(resource).get(node) ?? 0;
  }

  /** The scheduler prefers the emptiest node. */
  find(nodes: readonly Node[], requests: Requests): Node | undefined {
    // Sums of millicores are not exact.
    const fits = (node: Node) => requests.every(([resource, amount]) => amount <= this.leftOn(node, resource) + 1e-6);
    const memory = this.#leftOf('memory');
    let best: Node | undefined;
    for (const node of nodes)
      if ((!best || (memory.get(node) ?? 0) > (memory.get(best) ?? 0)) && fits(node)) best = node;
    return best;
  }

  take(node: Node, requests: Requests): void {
    for (const [resource, amount] of requests) this.#leftOf(resource).set(node, this.leftOn(node, resource) - amount);
  }

  describeShortage(nodes: readonly Node[], requests: Requests): string {
    const mostOf = (resource: string) => Math.max(...nodes.map((node) => this.leftOn(node, resource)));
    const short = requests.find(([resource, amount]) => amount > mostOf(resource));
    if (!short) return 'no one node would have all that it requests left';
    const [resource, amount] = short;
    return resource === 'pods'
      ? 'the other nodes would be at their limit of pods'
      : `it requests ${formatAmount(resource, amount)} of ${resource}, and no node would have more than ${formatAmount(resource, mostOf(resource))} left`;
  }
}

function plan(node: Node, { snapshot }: Run): Evacuation {
  const comesBack = (pod: Pod) =>
    isLauncher(pod)
      ? !hasSecondLauncher(snapshot, pod)
      : pod.metadata.ownerReferences?.length && !belongsToItsNode(pod);
  // Evicted pods are placed within seconds, and so take their room before the VMs have migrated.
  const leaving = livePodsOn(snapshot, node)
    .filter(comesBack)
    .sort((a, b) => Number(isLauncher(a)) - Number(isLauncher(b)) || requestOf(b, 'memory') - requestOf(a, 'memory'));
  const room = new Room(snapshot);
  const moves = new Map<Pod, Node>();
  const stranded = leaving.flatMap((pod): Stranded[] => {
    const nodes = destinationsOf(snapshot, pod, node, moves);
    if (!Array.isArray(nodes)) return [{ pod, ...nodes }];
    const requests = requestsOf(pod);
    const chosen = room.find(nodes, requests);
    if (!chosen) return [{ pod, by: 'room', why: room.describeShortage(nodes, requests) }];
    room.take(chosen, requests);
    moves.set(pod, chosen);
    return [];
  });
  return { leaving, stranded };
}

/** Places all of a node's pods on the others at once. Undefined unless every node and pod was read. */
export const evacuationOf = (node: Node, run: Run): Evacuation | undefined =>
  run.snapshot.knowsAll(Node) && run.snapshot.knowsAll(Pod) ? run.once(plan, node) : undefined;

/** `12Gi of memory and 4 CPU` */
const describeRoom = (amountOf: (resource: string) => number): string =>
  `${formatAmount('memory', amountOf('memory'))} of memory and ${Math.round(amountOf('cpu') * 10) / 10} CPU`;

/** What leaves a node, against what the open nodes have free. */
export function describeBalance(node: Node, { leaving }: Evacuation, snapshot: Snapshot): string {
  const sum = (amounts: readonly number[]) => amounts.reduce((total, amount) => total + amount, 0);
  const others = snapshot.all(Node).filter((other) => other !== node && !absenceOf(other));
  const wanted = describeRoom((resource) => sum(leaving.map((pod) => requestOf(pod, resource))));
  const free = describeRoom((resource) => sum(others.map((other) => freeOn(snapshot, other, resource) ?? 0)));
  return `What must leave ${node.metadata.name} requests ${wanted}. The other open nodes have ${free} free.`;
}
