import type { Node } from '../../resources/kinds/node.js';
import { Pod } from '../../resources/kinds/workloads.js';
import { labelOf, pathOf } from '../../resources/object.js';
import { claimNamesOf, isFinished } from '../../resources/pods.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { present, unique, uniqueBy } from '../../support/collections.js';
import { count, listOf } from '../../support/words.js';
import { allocatableOn, formatAmount, freeOn, requestOf } from './node-room.js';
import { describeRequirement, requirementsOf } from './node-rules.js';
import type { NodeTaint, Requirement } from './node-rules.js';
import { podsOn } from './workloads.js';

/** One thing that keeps a pod from nodes. */
export type Obstacle = {
  /** A clause with its values: `its node selector asks for disk=ssd, which no node has`. */
  readonly brief: string;
  /** Further sentences. */
  readonly facts?: readonly string[];
} & (
  | { readonly type: 'scheduler'; readonly scheduler: string }
  | { readonly type: 'claim'; readonly claims: readonly string[]; readonly state: 'missing' | 'unbound' | 'deleted' }
  | { readonly type: 'selector' | 'affinity'; readonly unmet: readonly Requirement[] }
  | { readonly type: 'cordon' | 'down'; readonly nodes: readonly Node[] }
  | { readonly type: 'taint'; readonly nodes: readonly Node[]; readonly taint?: NodeTaint }
  /** `never`: it would not fit on an empty node either. */
  | { readonly type: 'resources'; readonly resource: string; readonly never: boolean; readonly room?: string }
  | { readonly type: 'gate' | 'anti-affinity' | 'pod-affinity' | 'spread' | 'port' | 'volume' | 'volume-in-use' }
  | { readonly type: 'storage' | 'other' }
);

/** An obstacle that the scheduler names, and whether another node would be clear of it. */
export interface Refusal {
  readonly obstacle: Obstacle;
  readonly spares?: (node: Node) => boolean;
}

interface Scene {
  readonly pod: Pod;
  readonly snapshot: Snapshot;
  /** The nodes that the pod may use, so far as their labels and taints go. */
  readonly open: readonly Node[];
}

export const VOLUME_IS_ELSEWHERE =
  /volume node affinity conflict|PersistentVolume's node affinity|no available volume zone/;

const REQUIRED = 'requiredDuringSchedulingIgnoredDuringExecution';

function mostOf(nodes: readonly Node[], amountOn: (node: Node) => number | undefined) {
  const known = nodes.flatMap((node) => {
    const amount = amountOn(node);
    return amount === undefined ? [] : { name: node.metadata.name, amount };
  });
  return known.sort((a, b) => b.amount - a.amount)[0];
}

function shortage(resource: string, { pod, snapshot, open }: Scene): Refusal {
  const request = requestOf(pod, resource);
  const show = (amount: number) => formatAmount(resource, amount);
  const largest = mostOf(open, (node) => allocatableOn(node, resource));
  const freest = mostOf(open, (node) => freeOn(snapshot, node, resource));
  const never = largest !== undefined && largest.amount < request;
  // The scheduler may have seen more pods than were read, and its word counts.
  const room = freest && freest.amount < request ? show(freest.amount) : undefined;
  const asks = request > 0 ? `it requests ${show(request)} of ${resource}` : `it requests ${resource}`;
  const against = never
    ? largest.amount === 0
      ? 'which no node open to it offers'
      : `but the largest node open to it, ${largest.name}, has ${show(largest.amount)} in all`
    : room
      ? `but the most that is free on a node open to it is ${room}, on ${freest?.name}`
      : request > 0
        ? 'more than is free on any node open to it'
        : 'and no node open to it has that much free';
  const brief = resource === 'pods' ? 'the nodes open to it run as many pods as they may' : `${asks}, ${against}`;
  return {
    obstacle: { type: 'resources', resource, never, room, brief },
    spares: (node) => (freeOn(snapshot, node, resource) ?? allocatableOn(node, resource) ?? Infinity) >= request,
  };
}

function antiAffinity({ pod, snapshot }: Scene): Refusal {
  const [term] = pod.spec?.affinity?.podAntiAffinity?.[REQUIRED] ?? [];
  if (!term?.labelSelector)
    return { obstacle: { type: 'anti-affinity', brief: 'pod anti-affinity rules exclude the nodes open to it' } };
  const rivals = snapshot
    .select(Pod, pod.metadata.namespace, term.labelSelector)
    .filter((other) => other.spec?.nodeName && !isFinished(other));
  const taken = new Set(rivals.map(({ spec }) => spec?.nodeName));
  const labels = requirementsOf(term.labelSelector).map(describeRequirement).join(',');
  const places = rivals.map(({ metadata, spec }) => `${metadata.name} on ${spec?.nodeName}`);
  return {
    obstacle: {
      type: 'anti-affinity',
      brief: `its anti-affinity allows no pod with ${labels} on the same ${term.topologyKey}, and no node open to it is clear of them`,
      facts: present([rivals.length > 0 && `It must keep away from ${listOf(places)}.`]),
    },
    spares: (node) => !taken.has(node.metadata.name),
  };
}

function podAffinity({ pod }: Scene): Refusal {
  const [term] = pod.spec?.affinity?.podAffinity?.[REQUIRED] ?? [];
  const labels = requirementsOf(term?.labelSelector).map(describeRequirement).join(',');
  const partner = labels ? `a pod with ${labels} on the same ${term?.topologyKey}` : 'another pod beside it';
  return {
    obstacle: { type: 'pod-affinity', brief: `its pod affinity needs ${partner}, which no node open to it has` },
  };
}

function spread({ pod, open }: Scene): Refusal {
  const rules = (pod.spec?.topologySpreadConstraints ?? []).filter((one) => one.whenUnsatisfiable !== 'ScheduleAnyway');
  const unlabelled = rules.find(
    ({ topologyKey = '' }) => open.length > 0 && open.every((node) => labelOf(node, topologyKey) === undefined),
  );
  const over = listOf(rules.map(({ topologyKey, maxSkew = 1 }) => `${topologyKey} (skew of ${maxSkew} at most)`));
  const brief = unlabelled
    ? `its topology spread needs the label ${unlabelled.topologyKey}, which no node open to it has`
    : `its topology spread${over && ` over ${over}`} allows none of the nodes open to it`;
  return { obstacle: { type: 'spread', brief }, spares: () => !unlabelled };
}

const hostPortsOf = ({ spec }: Pod) =>
  (spec?.containers ?? [])
    .flatMap(({ ports = [] }) => ports)
    .flatMap(({ hostPort, protocol = 'TCP' }) => (hostPort ? `${hostPort}/${protocol}` : []));

function portInUse({ pod, snapshot, open }: Scene): Refusal {
  const wanted = hostPortsOf(pod);
  const holdersOn = (node: Node) =>
    podsOn(snapshot, node.metadata.name).filter(
      (other) => !isFinished(other) && hostPortsOf(other).some((port) => wanted.includes(port)),
    );
  const holders = open.flatMap(holdersOn);
  const taken = unique(holders.flatMap(hostPortsOf)).filter((port) => wanted.includes(port));
  const ports = listOf(taken.length > 0 ? taken : wanted);
  return {
    obstacle: {
      type: 'port',
      brief: `its host port${ports && ` ${ports}`} is taken on the nodes open to it`,
      facts: present([holders.length > 0 && `The port is held by ${listOf(holders.map(pathOf), 3)}.`]),
    },
    spares: (node) => holdersOn(node).length === 0,
  };
}

const aboutVolumes =
  (type: 'volume' | 'volume-in-use' | 'storage', clause: string) =>
  ({ pod }: Scene): Refusal => {
    const claims = claimNamesOf(pod);
    const facts = present([claims.length > 0 && `It mounts ${count(claims.length, 'claim')}: ${listOf(claims)}.`]);
    return { obstacle: { type, brief: clause, facts } };
  };

// A node is counted under the first filter that it fails, so the last filter names what excludes the best nodes.
const LAST_FILTER_FIRST: readonly (readonly [RegExp, (scene: Scene) => Refusal])[] = [
  [/anti-affinity rules/, antiAffinity],
  [/match pod affinity rules/, podAffinity],
  [/topology spread constraints/, spread],
  [VOLUME_IS_ELSEWHERE, aboutVolumes('volume', 'its volume cannot be reached from the nodes open to it')],
  [/enough free storage/, aboutVolumes('storage', 'no node open to it has enough free storage for its new volume')],
  [/persistent volumes to bind/, aboutVolumes('storage', 'no node open to it has a volume that fits its claim')],
  [/max volume count/, aboutVolumes('storage', 'the nodes open to it have as many volumes attached as they may')],
  [/ReadWriteOncePod/, aboutVolumes('volume-in-use', 'another pod uses its ReadWriteOncePod claim')],
];

/** What the scheduler's message holds against the nodes that labels and taints leave open, most decisive first. */
export function refusalsIn(message: string, scene: Scene): Refusal[] {
  const lacking = [...message.matchAll(/Insufficient ([\w./-]*\w)|Too many (pods)/g)].map(([, a, b]) => a ?? b ?? '');
  const refusals = [
    ...LAST_FILTER_FIRST.flatMap(([words, explain]) => (words.test(message) ? explain(scene) : [])),
    ...unique(lacking).map((resource) => shortage(resource, scene)),
    ...(/free ports/.test(message) ? [portInUse(scene)] : []),
  ];
  return uniqueBy(refusals, ({ obstacle }) => obstacle.brief);
}
