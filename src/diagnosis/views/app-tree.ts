import type { Run } from '../../facts/run.js';
import { isConfiguration } from '../../resources/foreign-kinds.js';
import { isRemote } from '../../resources/inventory.js';
import { HelmRelease } from '../../resources/kinds/helm-release.js';
import { Pod, ReplicaSet } from '../../resources/kinds/workloads.js';
import { keyOf, kindIdOf } from '../../resources/object.js';
import type { ObjectRef, Referent } from '../../resources/object.js';
import type { StoredApplication } from '../../snapshot/applications.js';
import { getOrAdd, groupBy, present, reachable, unique } from '../../support/collections.js';
import { listOf } from '../../support/words.js';
import { isLoud } from '../../verdicts/verdict.js';
import type { Finding, TreeNode } from '../report.js';
import { healthOf } from './app-health.js';
import type { Health } from './app-health.js';
import { flatten } from './app-members.js';
import type { Member } from './app-members.js';

/** A report's findings, as a tree looks them up. */
export interface Findings {
  about(object: Referent): readonly Finding[];
  withId(id: string): Finding | undefined;
}

const MOST_OF_A_KIND = 4;
const WORST_FIRST: readonly TreeNode['verdict'][] = ['critical', 'warning', 'unknown', 'info', 'ok'];
const SHORT_KINDS = new Map([
  ['PersistentVolumeClaim', 'PVC'],
  ['VirtualMachineInstance', 'VMI'],
]);
// These run nothing, so they are shown only with a finding.
const INERT =
  /^(Secret|ConfigMap|Service|Endpoints|Ingress|Namespace|Event|LimitRange|ResourceQuota|ControllerRevision|CronJob|IP|Order|CertificateRequest|(Scheduled)?Backup|KafkaTopic)$|(Role|Binding|Account|Policy|Monitor|Scrape|Rule|Budget|Autoscaler|Template|HealthCheck|Issuer|Slice|Route|Dashboard|Definition|Class|WebhookConfiguration|APIService)$/;

export const rankOf = ({ verdict }: Pick<TreeNode, 'verdict'>): number => WORST_FIRST.indexOf(verdict);
const worstOf = (verdicts: readonly TreeNode['verdict'][]) => WORST_FIRST.find((one) => verdicts.includes(one)) ?? 'ok';
const withDescendants = (node: TreeNode): TreeNode[] => [node, ...node.children.flatMap(withDescendants)];
const kindLabel = (kind: string) => SHORT_KINDS.get(kind) ?? kind;

/** The faults without a cause of their own that a finding goes back to. */
const rootsOf = (finding: Finding, findings: Findings): Finding[] =>
  [...reachable([finding], ({ causedBy }) => present(causedBy.map((id) => findings.withId(id))))].filter(
    (one) => isLoud(one) && one.causedBy.length === 0,
  );

/** Where each root cause is drawn: on its own object, or else beneath the deepest one that it hurts. */
function placeRootCauses(release: Member, findings: Findings): Map<string, Finding[]> {
  const inside = new Set(flatten(release).map(({ ref }) => keyOf(ref)));
  const places = new Map<Finding, string>();
  for (let level = [release]; level.length > 0; level = level.flatMap(({ children }) => children)) {
    for (const { ref } of level.toReversed()) {
      for (const root of findings.about(ref).flatMap((finding) => rootsOf(finding, findings)))
        places.set(root, keyOf(inside.has(keyOf(root.resource)) ? root.resource : ref));
    }
  }
  const byPlace = new Map<string, Finding[]>();
  for (const [root, place] of places) getOrAdd(byPlace, place, () => []).push(root);
  return byPlace;
}

/** Keeps the worst few of many siblings of one kind, and every root cause among the first of them. */
function fold(noun: string, siblings: readonly TreeNode[]): readonly TreeNode[] {
  if (siblings.length <= MOST_OF_A_KIND) return siblings;
  const ranked = siblings
    .map((node) => ({ node, all: withDescendants(node) }))
    .map(({ node, all }) => ({
      node,
      verdict: worstOf(all.map(({ verdict }) => verdict)),
      hasCause: all.some(({ rootCause }) => rootCause),
    }))
    .sort((a, b) => Number(b.hasCause) - Number(a.hasCause) || rankOf(a) - rankOf(b));
  const rest = ranked.splice(MOST_OF_A_KIND - 1);
  const states = [...groupBy(rest, ({ node }) => node.state.split(/,| \[/)[0])].map(
    ([state, all]) => `${all.length} ${state}`,
  );
  const folded: TreeNode = {
    label: `${rest.length} more ${noun}s`,
    state: listOf(states, 3),
    verdict: worstOf(rest.map(({ verdict }) => verdict)),
    ...(rest.some(({ hasCause }) => hasCause) && { rootCause: true }),
    children: [],
  };
  return [...ranked.map(({ node }) => node), folded];
}

export interface ApplicationTree {
  readonly root: TreeNode;
  readonly rootCauses: readonly Finding[];
  /** The state of the worst object, if any is not well. */
  readonly remark?: string;
}

/** A shared service as one node of its user's tree. */
export interface ServiceTree {
  readonly node: TreeNode;
  readonly rootCauses: readonly Finding[];
}

export function treeOf(
  run: Run,
  { kind, name, namespace }: StoredApplication,
  release: Member,
  findings: Findings,
  isFolded: boolean,
  services: readonly ServiceTree[] = [],
): ApplicationTree {
  const { snapshot } = run;
  const rootCauses = placeRootCauses(release, findings);
  const labelOf = (ref: ObjectRef) =>
    `${kindLabel(ref.kind)} ${ref.namespace && ref.namespace !== namespace ? `${ref.namespace}/` : ''}${ref.name}`;
  const checksOf = (some: readonly Finding[]) => unique(some.map(({ check }) => check)).join(', ');

  const few = (noun: string, nodes: readonly TreeNode[]) => (isFolded ? fold(noun, nodes) : nodes);

  const outsiders = (causes: readonly Finding[]): TreeNode[] =>
    [...groupBy(causes, ({ resource }) => labelOf(resource))].map(([label, all]) => ({
      label,
      state: `outside the tree [${checksOf(all)}]`,
      verdict: worstOf(all.map(({ severity }) => severity)),
      rootCause: true,
      children: [],
    }));

  const isInert = (ref: ObjectRef) =>
    INERT.test(ref.kind) ||
    ref.kind === ReplicaSet.kind ||
    (isConfiguration(ref) && !snapshot.kinds.has(kindIdOf(ref)));
  const isShown = ({ ref }: Member) =>
    !isInert(ref) ||
    rootCauses.has(keyOf(ref)) ||
    findings.about(ref).some(({ resource }) => keyOf(resource) === keyOf(ref));
  const shownBeneath = ({ children }: Member): Member[] =>
    children.flatMap((child) => (isShown(child) ? child : shownBeneath(child)));

  /** `above` holds the findings of the nearest object above that has any, releases excepted. */
  const toNode = (member: Member, above: readonly Finding[]): TreeNode => {
    const key = keyOf(member.ref);
    const said = healthOf(run, member);
    // What runs nothing has no readiness to miss.
    const health: Health =
      said.verdict === 'unknown' && member.object && isInert(member.ref) ? { verdict: 'info', state: 'exists' } : said;
    const about = findings.about(member.ref);
    const own = about.filter(({ resource }) => keyOf(resource) === key);
    const passedOn = HelmRelease.is(member.object) ? [] : own.length > 0 ? own : above;
    const children = [...groupBy(shownBeneath(member), ({ ref }) => ref.kind)].flatMap(([childKind, members]) => {
      const nodes = members.map((child) => toNode(child, passedOn));
      return few(kindLabel(childKind), nodes);
    });
    // An object that reports no readiness is as well as what runs beneath it.
    const isSilent = health.verdict === 'unknown' && member.object !== undefined && children.length > 0;
    const isWell = health.verdict === 'ok' || (isSilent && children.every(({ verdict }) => verdict === 'ok'));
    // What is unready beneath a fault is part of it. What is well stays well.
    const against = isWell ? own : [...about, ...(health.verdict === 'info' ? above : [])];
    const causes = groupBy(rootCauses.get(key) ?? [], ({ resource }) => keyOf(resource) === key);
    return {
      label: labelOf(member.ref),
      state: own.length > 0 ? `${health.state} [${checksOf(own)}]` : health.state,
      verdict: worstOf([isWell ? 'ok' : health.verdict, ...against.map(({ severity }) => severity)]),
      ...(causes.has(true) && { rootCause: true }),
      children: [...few('cause', outsiders(causes.get(false) ?? [])), ...children],
    };
  };

  const isLocal = !(HelmRelease.is(release.object) && isRemote(release.object));
  const unreadPods: TreeNode = { label: 'Pods', state: 'not read', verdict: 'unknown', children: [] };
  const children = present([toNode(release, []), isLocal && !snapshot.knowsAll(Pod, { namespace }) && unreadPods]);
  const nodes = children.flatMap(withDescendants);
  const used = services.map(({ node }) => node);
  const verdict = worstOf([...nodes, ...used].map((node) => node.verdict));
  const worst = verdict === 'ok' ? undefined : [...used, ...nodes].findLast((node) => node.verdict === verdict);
  const state = {
    critical: 'broken',
    warning: 'needs attention',
    unknown: 'no fault in what is known',
    info: 'no fault',
    ok: 'healthy',
  }[verdict];
  return {
    root: { label: `${kind}/${name}`, state, verdict, children: [...children, ...used] },
    rootCauses: [...rootCauses.values(), ...services.map((service) => service.rootCauses)].flat(),
    remark: worst && (/ \[([^[]+)\]$/.exec(worst.state)?.[1] ?? `${worst.label.split(' ')[0]} ${worst.state}`),
  };
}
