import type { Node } from '../../resources/kinds/node.js';
import type { NodeSelector } from '../../resources/kinds/pod-spec.js';
import type { Pod } from '../../resources/kinds/workloads.js';
import { labelOf } from '../../resources/object.js';
import { selects } from '../../resources/selectors.js';
import type { LabelSelector } from '../../resources/selectors.js';
import { groupBy, present, unique } from '../../support/collections.js';
import { listOf, nearest } from '../../support/words.js';

export type Requirement = NonNullable<LabelSelector['matchExpressions']>[number];
export type NodeTaint = NonNullable<NonNullable<Node['spec']>['taints']>[number];

const NODE_NAME = 'metadata.name';
const CORDON = { key: 'node.kubernetes.io/unschedulable', effect: 'NoSchedule' };

const valueOn = (node: Node, key = '') => (key === NODE_NAME ? node.metadata.name : labelOf(node, key));

export function meets(node: Node, requirement: Requirement): boolean {
  const { key = '', operator, values = [] } = requirement;
  const value = valueOn(node, key);
  if (operator === 'Gt') return Number(value) > Number(values[0]);
  if (operator === 'Lt') return Number(value) < Number(values[0]);
  return selects({ matchExpressions: [requirement] }, value === undefined ? {} : { [key]: value });
}

export const requirementsOf = ({ matchLabels = {}, matchExpressions = [] }: LabelSelector = {}): Requirement[] => [
  ...Object.entries(matchLabels).map(([key, value]) => ({ key, operator: 'In', values: [value] })),
  ...matchExpressions,
];

export const selectorOf = ({ spec }: Pod): Requirement[] => requirementsOf({ matchLabels: spec?.nodeSelector });

/** A node must meet every requirement of one of these. */
export const termsOf = (selector: NodeSelector | undefined): Requirement[][] =>
  (selector?.nodeSelectorTerms ?? []).map((term) => [...(term.matchExpressions ?? []), ...(term.matchFields ?? [])]);

export const affinityOf = ({ spec }: Pod): Requirement[][] =>
  termsOf(spec?.affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution);

export const meetsAny = (node: Node, terms: readonly Requirement[][]): boolean =>
  terms.length === 0 || terms.some((term) => term.every((requirement) => meets(node, requirement)));

/** As kubectl takes it: `disk=ssd`, `zone in (a,b)`, `!gpu`. */
export function describeRequirement({ key = '', operator = 'In', values = [] }: Requirement): string {
  if (operator === 'Exists') return key;
  if (operator === 'DoesNotExist') return `!${key}`;
  if (operator === 'In' && values.length === 1) return `${key}=${values[0]}`;
  return `${key} ${operator.toLowerCase()} (${values.join(',')})`;
}

/** What the nodes have under a key that a pod asks for. */
export function describeLabelOn(nodes: readonly Node[], key = ''): string {
  const byValue = [...groupBy(nodes, (node) => valueOn(node, key))].map(([value, having]) => {
    const names = having.map(({ metadata }) => metadata.name);
    return names.length === 1 && names[0] === value ? value : `${value} (${listOf(names, 2)})`;
  });
  if (byValue.length > 0) return `On the nodes, ${key} is ${listOf(byValue)}.`;
  const [similar] = nearest(key, unique(nodes.flatMap(({ metadata }) => Object.keys(metadata.labels ?? {}))), 1);
  return `No node has the label ${key}${similar ? `; the nearest is ${similar}` : ''}.`;
}

const tolerates = ({ spec }: Pod, taint: NodeTaint) =>
  (spec?.tolerations ?? []).some(
    ({ key, operator, value, effect }) =>
      (!effect || effect === taint.effect) &&
      (!key || key === taint.key) &&
      (operator === 'Exists' || (value ?? '') === (taint.value ?? '')),
  );

export const isCordonedFor = (pod: Pod, node: Node): boolean =>
  Boolean(node.spec?.unschedulable) && !tolerates(pod, CORDON);

/** The taints that keep a pod off a node, but for the one that mirrors a cordon. */
export const taintsAgainst = (pod: Pod, node: Node): NodeTaint[] =>
  (node.spec?.taints ?? []).filter(
    (taint) => taint.effect !== 'PreferNoSchedule' && taint.key !== CORDON.key && !tolerates(pod, taint),
  );

export const describeTaint = ({ key, value, effect }: NodeTaint): string =>
  present([present([key, value]).join('='), effect]).join(':');

/** A controller sets it for a node's condition, and would set it again if it were removed. */
export const isConditionTaint = ({ key = '' }: NodeTaint): boolean =>
  /^(node\.(cloudprovider\.)?kubernetes\.io|node\.cilium\.io|drbd\.linbit\.com)\//.test(key);

export const isControlPlaneTaint = ({ key = '' }: NodeTaint): boolean => key.startsWith('node-role.kubernetes.io/');
