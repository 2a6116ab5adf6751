import { conditionIf } from '../../resources/conditions.js';
import { Node } from '../../resources/kinds/node.js';
import { PersistentVolumeClaim } from '../../resources/kinds/storage.js';
import { Pod } from '../../resources/kinds/workloads.js';
import { WARNING_EVENTS, warningsAbout } from '../../snapshot/events.js';
import { need } from '../../snapshot/needs.js';
import { derived } from '../../snapshot/snapshot.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { getOrAdd, groupBy, present, unique, uniqueBy } from '../../support/collections.js';
import { listOf } from '../../support/words.js';
import { nodeOutageOf } from '../nodes/outages.js';
import { claimsOf, selectedNodeOf } from '../storage/claims.js';
import {
  affinityOf,
  describeLabelOn,
  describeRequirement,
  describeTaint,
  isControlPlaneTaint,
  isCordonedFor,
  meets,
  meetsAny,
  selectorOf,
  taintsAgainst,
} from './node-rules.js';
import type { Requirement } from './node-rules.js';
import { refusalsIn } from './obstacles.js';
import type { Obstacle } from './obstacles.js';

export const PLACEMENT_NEEDS = [need(Pod), need(Node), need(PersistentVolumeClaim), WARNING_EVENTS];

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

function unmatched(type: 'selector' | 'affinity', terms: Requirement[][], nodes: readonly Node[]): Obstacle {
  const unmetOf = (term: Requirement[]) => term.filter((one) => !nodes.some((node) => meets(node, one)));
  const asked = terms.map((term) => (unmetOf(term).length > 0 ? unmetOf(term) : term));
  const words = asked.map((term) => term.map(describeRequirement).join(' and ')).join(' or ');
  return {
    type,
    unmet: asked[0] ?? [],
    brief: `its node ${type} asks for ${words}, which no ${asked.some(({ length }) => length > 1) ? 'one ' : ''}node has`,
    facts: unique(asked.flat().map(({ key }) => describeLabelOn(nodes, key))),
  };
}

/** The nodes that a pod's labels allow, or the rule that allows none. */
function matchLabels(pod: Pod, nodes: readonly Node[]): { eligible: readonly Node[]; obstacle?: Obstacle } {
  const selected = nodes.filter((node) => meetsAny(node, [selectorOf(pod)]));
  if (selected.length === 0) return { eligible: [], obstacle: unmatched('selector', [selectorOf(pod)], nodes) };
  const eligible = selected.filter((node) => meetsAny(node, affinityOf(pod)));
  if (eligible.length > 0) return { eligible };
  const together = affinityOf(pod).map((term) => [...term, ...selectorOf(pod)]);
  return { eligible, obstacle: unmatched('affinity', together, nodes) };
}

// Many pods ask for the same, and matching them one by one would cost pods times nodes.
const matches = derived(() => new Map<string, ReturnType<typeof matchLabels>>());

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
  const isByDesign = ({ taint }: (typeof tainted)[number]) => taint !== undefined && isControlPlaneTaint(taint);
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

function nodeObstacles(pod: Pod, snapshot: Snapshot, message: string): Obstacle[] {
  const nodes = snapshot.knowsAll(Node) ? snapshot.all(Node) : [];
  const key = JSON.stringify([pod.spec?.nodeSelector, pod.spec?.affinity?.nodeAffinity]);
  const { eligible, obstacle } = getOrAdd(matches(snapshot), key, () => matchLabels(pod, nodes));
  const isOpen = (node: Node) => !isCordonedFor(pod, node) && taintsAgainst(pod, node).length === 0;
  const open = eligible.filter(isOpen);
  const refusals = refusalsIn(message, { pod, snapshot, open });
  // A node that failed a later filter has matched the pod's labels, whatever was read of them.
  if (nodes.length > 0 && obstacle && refusals.length === 0) return [obstacle];
  const holdsVolume = refusals.some((one) => one.obstacle.type === 'volume');
  const homes = holdsVolume ? present(claimsOf(snapshot, pod).map(selectedNodeOf)) : [];
  const closed = eligible.filter((node) => !isOpen(node) && (homes.length === 0 || homes.includes(node.metadata.name)));
  if (refusals.length === 0) return open.length === 0 && nodes.length > 0 ? closures(pod, closed) : [];
  const lifted = closures(
    pod,
    closed.filter((node) => refusals.every(({ spares }) => spares?.(node))),
  ).filter((one) => one.type !== 'taint' || !one.taint || !isControlPlaneTaint(one.taint));
  const named = refusals.map((one) => one.obstacle);
  if (!holdsVolume) return [...named, ...lifted];
  // No open node reaches the volume, so it is on a closed one.
  const home = homes.length > 0 ? `was made for ${listOf(homes)}` : 'cannot be reached from the other nodes';
  const tied = lifted.map((one) => ({ ...one, brief: `its volume ${home}, and ${one.brief}` }));
  return tied.length > 0 ? tied : named;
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
      message && `The scheduler says: ${message}`,
    ]),
  };
}
