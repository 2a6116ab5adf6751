import { describeBalance, EVACUATION_NEEDS, evacuationOf } from '../../facts/nodes/evacuation.js';
import { instancesOn } from '../../facts/nodes/occupancy.js';
import { requestOf } from '../../facts/pods/node-room.js';
import { isLive, podsOn } from '../../facts/pods/workloads.js';
import type { Run } from '../../facts/run.js';
import { isReady } from '../../resources/conditions.js';
import type { Kind } from '../../resources/kind.js';
import { PersistentVolumeClaim } from '../../resources/kinds/storage.js';
import { Node } from '../../resources/kinds/node.js';
import { Pod } from '../../resources/kinds/workloads.js';
import type { KubeObject } from '../../resources/object.js';
import { isFinished, isLauncher } from '../../resources/pods.js';
import { groupBy, present, unique } from '../../support/collections.js';
import type { Maybe } from '../../support/collections.js';
import { count, listOf } from '../../support/words.js';
import type { View } from '../diagnose.js';
import type { Finding, Section } from '../report.js';
import { troublesOf } from './node.js';

const inScope = <T extends KubeObject>(objects: readonly T[], { namespace }: Run) =>
  objects.filter(({ metadata }) => !namespace || !metadata.namespace || metadata.namespace === namespace);

function overview(run: Run): Section {
  const { snapshot, namespace } = run;
  const tally = <T extends KubeObject>(
    kind: Kind<T>,
    all: readonly T[],
    isWell: (one: T) => boolean,
    state: string,
  ) => {
    const objects = inScope(all, run);
    const isWhole = snapshot.knowsAll(kind, { namespace });
    if (objects.length === 0) return isWhole ? 'none' : 'not read';
    return `${objects.filter(isWell).length} of ${objects.length} ${state}${isWhole ? '' : ', of those read'}`;
  };
  const pods = snapshot.all(Pod).filter((pod) => !isFinished(pod));
  const claims = snapshot.all(PersistentVolumeClaim);
  return {
    type: 'fields',
    title: 'Cluster',
    fields: [
      ['Nodes', tally(Node, snapshot.all(Node), isReady, 'Ready')],
      ['Pods', tally(Pod, pods, (pod) => isLive(pod) && isReady(pod), 'Ready')],
      ['Claims', tally(PersistentVolumeClaim, claims, ({ status }) => status?.phase === 'Bound', 'Bound')],
    ],
  };
}

function describePods(pods: readonly Pod[]): string {
  const vms = pods.filter(isLauncher).length;
  return present([vms && count(vms, 'VM'), pods.length > vms && count(pods.length - vms, 'pod')]).join(' and ');
}

/** Judged by the node whose loss would leave most without a place, or else would move most. */
function afterLosingANode(run: Run): Section {
  const { snapshot } = run;
  const section = (...lines: Maybe<string>[]): Section => ({
    type: 'lines',
    title: 'After losing a node',
    lines: present(lines),
  });
  const memoryOf = (pods: readonly Pod[]) => pods.reduce((sum, pod) => sum + requestOf(pod, 'memory'), 0);
  const nodes = snapshot.all(Node).filter(isReady);
  const losses = nodes.flatMap((node) => {
    const evacuation = evacuationOf(node, run);
    if (!evacuation) return [];
    const stranded = (...by: string[]) => evacuation.stranded.flatMap((one) => (by.includes(one.by) ? one.pod : []));
    const [homeless, tied] = [stranded('room', 'closed nodes'), stranded('volume', 'rules')];
    return { node, evacuation, homeless, tied, short: memoryOf(homeless), moved: memoryOf(evacuation.leaving) };
  });
  const [worst] = losses.sort(
    (a, b) => b.short - a.short || b.homeless.length - a.homeless.length || b.moved - a.moved,
  );
  const unread = EVACUATION_NEEDS.flatMap(({ kind }) => (snapshot.knowsAll(kind) ? [] : `${kind.kind}s`));
  const doubt = (why: string) => section(`Cannot tell whether everything would fit: ${why}.`);
  if (unread.length > 0) return doubt(`not all ${listOf(unread, 3)} were read`);
  if (!worst) return doubt('no node is Ready');
  if (nodes.some(({ status }) => !status?.allocatable)) return doubt('a node does not say what it can allocate');
  const { node, evacuation, homeless } = worst;
  const vmsIn = (pods: readonly Pod[]) => pods.filter(isLauncher).length;
  const [bound = worst] = losses.toSorted((a, b) => vmsIn(b.tied) - vmsIn(a.tied) || b.tied.length - a.tied.length);
  const failing = losses.filter((loss) => loss.homeless.length > 0).length;
  const { name } = node.metadata;
  return section(
    failing === 0
      ? `Everything that can move would fit, whichever node is lost. The fullest is ${name}.`
      : `Not everything would fit after losing ${failing === 1 ? '' : `any of ${failing} nodes. The worst is `}${name}: ${describePods(homeless)} would have no room.`,
    describeBalance(node, evacuation, snapshot),
    bound.tied.length > 0 &&
      `Volumes or placement rules tie the most to ${bound.node.metadata.name}: ${describePods(bound.tied)}.`,
  );
}

function troubledNodes(findings: readonly Finding[], run: Run): Section | undefined {
  const { snapshot } = run;
  // A LinstorSatellite has its node's name.
  const byNode = groupBy(findings, ({ resource }) =>
    /^(Node|LinstorSatellite)$/.test(resource.kind) ? resource.name : undefined,
  );
  const rows = snapshot.all(Node).flatMap((node) => {
    const { name } = node.metadata;
    const states = troublesOf(node, run);
    const checks = unique((byNode.get(name) ?? []).map(({ check }) => check));
    if (states.length + checks.length === 0) return [];
    const pods = inScope(podsOn(snapshot, name), run).filter((pod) => !isFinished(pod));
    const vms = inScope(instancesOn(snapshot, node), run);
    return [
      [
        name,
        states.join(', ') || 'Ready',
        `${pods.filter(isReady).length}/${pods.length}`,
        String(vms.length),
        checks.join(', '),
      ],
    ];
  });
  const headings = ['NODE', 'STATE', 'PODS READY', 'VMS', 'FINDINGS'];
  return rows.length > 0 ? { type: 'table', title: 'Troubled nodes', headings, rows } : undefined;
}

export const clusterView: View = {
  needs: EVACUATION_NEEDS,
  open: (run) => ({
    focus: { areas: ['cluster'] },
    sections: (findings) => present([overview(run), afterLosingANode(run), troubledNodes(findings, run)]),
  }),
};
