import { isReady } from '../../resources/conditions.js';
import { Node } from '../../resources/kinds/node.js';
import { Pod } from '../../resources/kinds/workloads.js';
import { labelOf } from '../../resources/object.js';
import { derived } from '../../snapshot/snapshot.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { getOrAdd } from '../../support/collections.js';
import { listOf } from '../../support/words.js';
import { affinityOf, isCordonedFor, meetsAny, selectorOf, taintsAgainst, termsOf } from '../pods/node-rules.js';
import { isLive } from '../pods/workloads.js';
import { claimsOf, volumeOf } from '../storage/claims.js';
import { cpuRequirementsOf } from '../vms/evictions.js';
import { nodeOf } from './outages.js';

/** Why a pod has no other node, whatever room there is. */
export interface Tie {
  readonly by: 'volume' | 'rules' | 'closed nodes';
  /** A clause about the pod or its VM. */
  readonly why: string;
}

/** The nodes that pods have been given so far, in a drain that is being worked out. */
export type Moves = ReadonlyMap<Pod, Node>;

type Terms = NonNullable<NonNullable<NonNullable<Pod['spec']>['affinity']>['podAffinity']>;

// Many pods ask for the same nodes.
const choices = derived(() => new Map<string, { labelled: Node[]; open: Set<Node> }>());

function choicesFor(snapshot: Snapshot, pod: Pod) {
  const key = JSON.stringify([pod.spec?.nodeSelector, pod.spec?.affinity?.nodeAffinity, pod.spec?.tolerations]);
  return getOrAdd(choices(snapshot), key, () => {
    const [selector, affinity] = [selectorOf(pod), affinityOf(pod)];
    const labelled = snapshot.all(Node).filter((node) => meetsAny(node, [selector]) && meetsAny(node, affinity));
    const isOpen = (node: Node) => isReady(node) && !isCordonedFor(pod, node) && taintsAgainst(pod, node).length === 0;
    return { labelled, open: new Set(labelled.filter(isOpen)) };
  });
}

/** For each required term, the zones or hosts in which the pods that it selects will be. */
function domainsOf(snapshot: Snapshot, pod: Pod, terms: Terms | undefined, moves: Moves) {
  const { namespace } = pod.metadata;
  return (terms?.requiredDuringSchedulingIgnoredDuringExecution ?? []).map(({ labelSelector, topologyKey = '' }) => {
    const others = labelSelector ? snapshot.select(Pod, namespace, labelSelector).filter(isLive) : [];
    const nodes = others.flatMap(
      (other) => (other.spec?.nodeName === pod.spec?.nodeName ? moves.get(other) : nodeOf(snapshot, other)) ?? [],
    );
    const domains = new Set(nodes.flatMap((node) => labelOf(node, topologyKey) ?? []));
    return { isEmpty: domains.size === 0, holds: (node: Node) => domains.has(labelOf(node, topologyKey) ?? '') };
  });
}

/** The other nodes that would take a pod if they had room, or the first rule that leaves none. */
export function destinationsOf(snapshot: Snapshot, pod: Pod, from: Node, moves: Moves): Node[] | Tie {
  const { labelled, open } = choicesFor(snapshot, pod);
  let nodes = labelled.filter((node) => node !== from);
  const leavesNone = (suits: (node: Node) => boolean) => (nodes = nodes.filter(suits)).length === 0;
  if (snapshot.all(Node).length === 1) return { by: 'closed nodes', why: 'the cluster has no other node' };
  if (nodes.length === 0) return { by: 'rules', why: 'no other node has the labels that it asks for' };

  // KubeVirt copies a guest's EFI and TPM state into a new claim when it migrates.
  for (const claim of claimsOf(snapshot, pod).filter(
    ({ metadata }) => !metadata.name.startsWith('persistent-state-for-'),
  )) {
    const terms = termsOf(volumeOf(snapshot, claim)?.spec?.nodeAffinity?.required);
    if (terms.length > 0 && leavesNone((node) => meetsAny(node, terms)))
      return { by: 'volume', why: `the volume of its claim ${claim.metadata.name} is on no other node` };
  }
  const cpu = Object.entries(cpuRequirementsOf(snapshot, pod, from));
  if (cpu.length > 0 && leavesNone((node) => cpu.every(([key, value]) => labelOf(node, key) === value)))
    return { by: 'rules', why: 'no other node has the CPU model and features that its guest started with' };

  const suitable = nodes;
  if (leavesNone((node) => open.has(node))) {
    const names = listOf(
      suitable.map(({ metadata }) => metadata.name),
      3,
    );
    return { by: 'closed nodes', why: `every other node that suits it (${names}) is down, cordoned or tainted` };
  }

  const rivals = domainsOf(snapshot, pod, pod.spec?.affinity?.podAntiAffinity, moves);
  const friends = domainsOf(snapshot, pod, pod.spec?.affinity?.podAffinity, moves);
  const isWelcome = (node: Node) =>
    !rivals.some(({ holds }) => holds(node)) && friends.every(({ isEmpty, holds }) => isEmpty || holds(node));
  return leavesNone(isWelcome) ? { by: 'rules', why: 'its pod affinity or anti-affinity allows no other node' } : nodes;
}
