import { conditionIf } from '../../resources/conditions.js';
import { Node } from '../../resources/kinds/node.js';
import { PersistentVolume, PersistentVolumeClaim } from '../../resources/kinds/storage.js';
import { Pod } from '../../resources/kinds/workloads.js';
import { WARNING_EVENTS, warningsAbout } from '../../snapshot/events.js';
import { need } from '../../snapshot/needs.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { groupBy, present, unique, uniqueBy } from '../../support/collections.js';
import { listOf } from '../../support/words.js';
import { nodeOutageOf } from '../nodes/outages.js';
import { claimsOf, selectedNodeOf, volumeOf } from '../storage/claims.js';
import { describeNarrowing, knownNodes, matchLabels } from './label-match.js';
import {
  affinityOf,
  describeRequirement,
  describeTaint,
  isControlPlaneTaint,
  isCordonedFor,
  meetsAny,
  selectorOf,
  taintsAgainst,
  termsOf,
} from './node-rules.js';
import { refusalsIn, VOLUME_IS_ELSEWHERE } from './obstacles.js';
import type { Obstacle } from './obstacles.js';

export const PLACEMENT_NEEDS = [
  need(Pod),
  need(Node),
  need(PersistentVolumeClaim),
  need(PersistentVolume),
  WARNING_EVENTS,
];

export const DEFAULT_SCHEDULER = 'default-scheduler';

/** Why a pod has no node. */
export interface Placement {
  /** The decisive obstacle, as a clause about the pod. */
  readonly brief: string;
  /** Sentences for evidence, ending with the scheduler's own words. */
  readonly facts: readonly string[];
  /** The decisive one first. */
  readonly obstacles: readonly Obstacle[];
}

const namesOf = (nodes: readonly Node[]) => listOf(nodes.map(({ metadata }) => metadata.name));
const nodesAre = (nodes: readonly Node[], singular = 'is', plural = 'are') =>
  nodes.length === 1 ? `node ${namesOf(nodes)} ${singular}` : `nodes ${namesOf(nodes)} ${plural}`;

function claimObstacle(pod: Pod, snapshot: Snapshot, message: string): Obstacle | undefined {
  const [, name, fate] = /persistentvolumeclaim "([^"]+)" (not found|is being deleted)/.exec(message) ?? [];
  if (name && fate === 'not found')
    return { type: 'claim', state: 'missing', claims: [name], brief: `its claim ${name} does not exist` };
  if (name) return { type: 'claim', state: 'deleted', claims: [name], brief: `its claim ${name} is being deleted` };
  if (!/unbound immediate PersistentVolumeClaims|non-existent (pv|persistentvolume)/.test(message)) return undefined;
  const claims = claimsOf(snapshot, pod).flatMap(({ metadata, status }) =>
    status?.phase === 'Bound' ? [] : metadata.name,
  );
  const which = claims.length > 0 ? `its claim ${listOf(claims)}` : 'one of its claims';
  return { type: 'claim', state: 'unbound', claims, brief: `${which} is not bound to a volume` };
}

const isByDesign = (one: Obstacle) => one.type === 'taint' && one.taint !== undefined && isControlPlaneTaint(one.taint);

/** Why these nodes take no such pod, what an operator can most easily lift first. */
function closures(pod: Pod, nodes: readonly Node[]): Obstacle[] {
  const down = nodes.filter(nodeOutageOf);
  const up = nodes.filter((node) => !nodeOutageOf(node));
  const cordoned = up.filter((node) => isCordonedFor(pod, node) && taintsAgainst(pod, node).length === 0);
  const taints = up.flatMap((node) => taintsAgainst(pod, node).map((taint) => ({ node, taint })));
  const tainted = [...groupBy(taints, ({ taint }) => describeTaint(taint))].map(([words, group]) => {
    const having = group.map(({ node }) => node);
    const brief = `${nodesAre(having, 'has', 'have')} the taint ${words}, which it does not tolerate`;
    return { type: 'taint' as const, nodes: having, taint: group[0]?.taint, brief };
  });
  const liftable = present<Obstacle & { nodes: readonly Node[] }>([
    cordoned.length > 0 && { type: 'cordon', nodes: cordoned, brief: `${nodesAre(cordoned)} cordoned` },
    ...tainted.filter((one) => !isByDesign(one)),
    down.length > 0 && { type: 'down', nodes: down, brief: `${nodesAre(down)} down` },
  ]);
  return liftable.length > 0 ? liftable.sort((a, b) => b.nodes.length - a.nodes.length) : tainted;
}

/** For nodes that were not read, or have changed since the scheduler spoke. */
function fromWordsAlone(pod: Pod, message: string): Obstacle[] {
  const asked = [...selectorOf(pod), ...(affinityOf(pod)[0] ?? [])];
  const taints = unique([...message.matchAll(/untolerated taint \{([^:}]+)/g)].map(([, key = '']) => key));
  return present<Obstacle>([
    /node affinity\/selector/.test(message) && {
      type: pod.spec?.nodeSelector ? 'selector' : 'affinity',
      unmet: [],
      brief: present(['nodes do not match its node selector or affinity', listOf(asked.map(describeRequirement))]).join(
        ': ',
      ),
    },
    /untolerated taint/.test(message) && {
      type: 'taint',
      nodes: [],
      brief: present(['nodes have a taint that it does not tolerate', listOf(taints)]).join(': '),
    },
    /were unschedulable/.test(message) && { type: 'cordon', nodes: [], brief: 'nodes are cordoned' },
  ]);
}

/** Those of the nodes that can reach all of a pod's volumes. Undefined if nothing that was read tells. */
function homesOf(pod: Pod, snapshot: Snapshot, nodes: readonly Node[]): Node[] | undefined {
  const claims = claimsOf(snapshot, pod);
  const rules = claims
    .map((claim) => termsOf(volumeOf(snapshot, claim)?.spec?.nodeAffinity?.required))
    .filter((terms) => terms.length > 0);
  if (rules.length > 0) return nodes.filter((node) => rules.every((terms) => meetsAny(node, terms)));
  const chosen = present(claims.map(selectedNodeOf));
  return chosen.length > 0 ? nodes.filter(({ metadata }) => chosen.includes(metadata.name)) : undefined;
}

function nodeObstacles(pod: Pod, snapshot: Snapshot, message: string): Obstacle[] {
  const nodes = knownNodes(snapshot);
  const { eligible, obstacle } = matchLabels(snapshot, pod);
  const isOpen = (node: Node) => !isCordonedFor(pod, node) && taintsAgainst(pod, node).length === 0;
  const homes = VOLUME_IS_ELSEWHERE.test(message) ? homesOf(pod, snapshot, nodes) : undefined;
  const usable = homes ? eligible.filter((node) => homes.includes(node)) : eligible;
  const open = usable.filter(isOpen);
  const closed = usable.filter((node) => !isOpen(node));
  // Where its volume is on an open node, what counts is why that node refuses it.
  const refusals = refusalsIn(message, { pod, snapshot, open }).filter(
    (one) => one.obstacle.type !== 'volume' || !homes || open.length === 0,
  );
  // A node that failed a later filter has matched the pod's labels, whatever was read of them.
  if (refusals.length === 0)
    return nodes.length === 0 || open.length > 0 ? [] : obstacle ? [obstacle] : closures(pod, closed);
  const named = refusals.map((one) => one.obstacle);
  const volume = named.find(({ type }) => type === 'volume');
  if (!volume) {
    const spared = closed.filter((node) => refusals.every(({ spares }) => spares?.(node)));
    const confined = homes ? [{ type: 'volume' as const, brief: `its volume is only on ${namesOf(homes)}` }] : [];
    return [...named, ...closures(pod, spared).filter((one) => !isByDesign(one)), ...confined];
  }
  const home = !homes
    ? 'cannot be reached from the other nodes'
    : homes.length > 0
      ? `is on ${namesOf(homes)}`
      : 'is on a node that no longer exists or has lost its label';
  const tied = closures(pod, closed).map((one) => ({ ...one, brief: `its volume ${home}, and ${one.brief}` }));
  return tied.length > 0
    ? tied
    : [homes && nodes.length > 0 ? { ...volume, brief: `${volume.brief}: it ${home}` } : volume];
}

function obstaclesOf(pod: Pod, snapshot: Snapshot, message: string | undefined): Obstacle[] {
  const gates = present((pod.spec?.schedulingGates ?? []).map(({ name }) => name));
  if (gates.length > 0) return [{ type: 'gate', brief: `the scheduling gate ${listOf(gates)} holds it back` }];
  if (message === undefined) {
    const scheduler = pod.spec?.schedulerName ?? DEFAULT_SCHEDULER;
    const name = scheduler === DEFAULT_SCHEDULER ? 'kube-scheduler' : `its scheduler, ${scheduler},`;
    return [{ type: 'scheduler', scheduler, brief: `${name} has not looked at it` }];
  }
  const claim = claimObstacle(pod, snapshot, message);
  const found = claim ? [claim] : nodeObstacles(pod, snapshot, message);
  return found.length > 0 ? found : fromWordsAlone(pod, message);
}

/** What keeps a pod from every node. Undefined once it has one. */
export function placementOf(snapshot: Snapshot, pod: Pod): Placement | undefined {
  if (pod.spec?.nodeName) return undefined;
  const refusal = conditionIf(pod, 'PodScheduled', 'False');
  const said = refusal?.message ?? warningsAbout(snapshot, pod, 'FailedScheduling')[0]?.message ?? (refusal && '');
  // The rest tells why evicting other pods would not help, with counts of its own.
  const message = said?.replace(/\s*(no new claims to deallocate, )?preemption: .*/s, '');
  const obstacles = uniqueBy(obstaclesOf(pod, snapshot, message), ({ brief }) => brief);
  const [first = { type: 'other', brief: 'the scheduler finds no node for it' }, ...others] = obstacles;
  return {
    brief: first.brief,
    obstacles: [first, ...others],
    facts: present([
      ...(first.facts ?? []),
      ...others.flatMap(({ brief, facts = [] }) => [`Besides, ${brief}.`, ...facts]),
      ...(first.type === 'claim' || !message ? [] : describeNarrowing(snapshot, pod)),
      message && `The scheduler says: ${message}`,
    ]),
  };
}
