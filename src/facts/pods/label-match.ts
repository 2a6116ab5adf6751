import { Node } from '../../resources/kinds/node.js';
import type { Pod } from '../../resources/kinds/workloads.js';
import { derived } from '../../snapshot/snapshot.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { getOrAdd, unique } from '../../support/collections.js';
import { count, listOf } from '../../support/words.js';
import { affinityOf, describeLabelOn, describeRequirement, meets, meetsAny, selectorOf } from './node-rules.js';
import type { Requirement } from './node-rules.js';
import type { Obstacle } from './obstacles.js';

/** None unless all were read, since "no node has" must hold for all. */
export const knownNodes = (snapshot: Snapshot): readonly Node[] => (snapshot.knowsAll(Node) ? snapshot.all(Node) : []);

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
function match(pod: Pod, nodes: readonly Node[]): { eligible: readonly Node[]; obstacle?: Obstacle } {
  const selected = nodes.filter((node) => meetsAny(node, [selectorOf(pod)]));
  if (selected.length === 0) return { eligible: [], obstacle: unmatched('selector', [selectorOf(pod)], nodes) };
  const eligible = selected.filter((node) => meetsAny(node, affinityOf(pod)));
  if (eligible.length > 0) return { eligible };
  const together = affinityOf(pod).map((term) => [...term, ...selectorOf(pod)]);
  return { eligible, obstacle: unmatched('affinity', together, nodes) };
}

// Many pods ask for the same, and matching them one by one would cost pods times nodes.
const matches = derived(() => new Map<string, ReturnType<typeof match>>());

export function matchLabels(snapshot: Snapshot, pod: Pod): ReturnType<typeof match> {
  const key = JSON.stringify([pod.spec?.nodeSelector, pod.spec?.affinity?.nodeAffinity]);
  return getOrAdd(matches(snapshot), key, () => match(pod, knownNodes(snapshot)));
}

/** Which of a pod's own rules leave it only some of the nodes. The rule may be the mistake, and not those nodes. */
export function describeNarrowing(snapshot: Snapshot, pod: Pod): string[] {
  const nodes = knownNodes(snapshot);
  const { eligible } = matchLabels(snapshot, pod);
  if (eligible.length === 0 || eligible.length === nodes.length) return [];
  const narrowing = (term: Requirement[]) => term.filter((one) => !nodes.every((node) => meets(node, one)));
  const rules = { selector: narrowing(selectorOf(pod)), affinity: affinityOf(pod).flatMap(narrowing) };
  const asked = Object.entries(rules)
    .filter(([, { length }]) => length > 0)
    .map(([type, all]) => `node ${type} (${all.map(describeRequirement).join(', ')})`);
  const left = listOf(eligible.map(({ metadata }) => metadata.name));
  return [`By its ${listOf(asked)}, only ${left} of ${count(nodes.length, 'node')} may take it.`];
}
