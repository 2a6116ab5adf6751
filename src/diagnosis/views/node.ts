import { primariesOn, PRIMARY_NEEDS } from '../../facts/databases/primaries.js';
import { belongsToItsNode, livePodsOn } from '../../facts/nodes/drains.js';
import { nodeOutageOf, pressuresOn } from '../../facts/nodes/outages.js';
import { allocatableOn, formatAmount, freeOn, requestOf } from '../../facts/pods/node-room.js';
import { describeTaint } from '../../facts/pods/node-rules.js';
import type { Run } from '../../facts/run.js';
import { volumesOn } from '../../facts/storage/replica-risks.js';
import { isUpToDate, nodesHeard } from '../../facts/storage/replicas.js';
import { fateOf, liveLaunchersOf, runningOn } from '../../facts/vms/evictions.js';
import { conditionOf, isReady } from '../../resources/conditions.js';
import { VirtualMachine, VirtualMachineInstance } from '../../resources/kinds/kubevirt.js';
import { LinstorSatellite } from '../../resources/kinds/linstor.js';
import { Node } from '../../resources/kinds/node.js';
import { Pod } from '../../resources/kinds/workloads.js';
import { isControlPlane } from '../../resources/nodes.js';
import { pathOf } from '../../resources/object.js';
import type { Referent } from '../../resources/object.js';
import { isLauncher, podState } from '../../resources/pods.js';
import { need } from '../../snapshot/needs.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { present } from '../../support/collections.js';
import { count, listOf } from '../../support/words.js';
import type { FindingsAbout, View } from '../diagnose.js';
import { bySeverity } from '../report.js';
import type { Section } from '../report.js';
import { lookUp } from './lookup.js';
import { fieldsSection } from './release-sections.js';

export const nodeNamed = (name: string, run: Run): Node =>
  lookUp(
    name,
    { noun: 'node', kind: Node, candidates: run.snapshot.all(Node), namesOf: ({ metadata }) => [metadata.name] },
    { ...run, namespace: undefined },
  );

/** What is out of the ordinary. */
export function troublesOf(node: Node, { ago }: Run): string[] {
  const outage = nodeOutageOf(node);
  return present([
    outage && `NotReady ${ago(outage.lastTransitionTime)}`,
    node.spec?.unschedulable && 'cordoned',
    ...pressuresOn(node).map(({ type }) => type),
  ]);
}

/** The share that pods have requested. */
function shareOf(snapshot: Snapshot, node: Node, resource: string): string | undefined {
  const [free, all] = [freeOn(snapshot, node, resource), allocatableOn(node, resource)];
  return free === undefined || !all ? undefined : `${Math.round(100 - (100 * free) / all)}%`;
}

function describeReplicas(snapshot: Snapshot, name: string): string | undefined {
  if (!nodesHeard(snapshot).has(name)) return snapshot.get(LinstorSatellite, undefined, name) && 'not read';
  const own = volumesOn(snapshot, name).flatMap(({ replicas }) =>
    replicas.filter((one) => one.node === name && !one.isClient),
  );
  return `${own.filter(isUpToDate).length} of ${own.length} up to date`;
}

export function nodeSection(node: Node, run: Run): Section {
  const { snapshot } = run;
  const { name } = node.metadata;
  const { addresses = [], nodeInfo } = node.status ?? {};
  const pods = livePodsOn(snapshot, node).filter((pod) => !isLauncher(pod));
  const isWhole = snapshot.knowsAll(Pod) && snapshot.knowsAll(VirtualMachineInstance);
  const shares = ['memory', 'cpu'].flatMap((resource) => {
    const share = shareOf(snapshot, node, resource);
    const all = formatAmount(resource, allocatableOn(node, resource) ?? 0);
    return share ? `${share} of ${all} ${resource === 'cpu' ? 'CPU' : resource}` : [];
  });
  return fieldsSection(`Node ${name}`, {
    State: present([
      isReady(node) && `Ready for ${run.ago(conditionOf(node, 'Ready')?.lastTransitionTime)}`,
      ...troublesOf(node, run),
      isControlPlane(node) && 'control plane',
    ]).join(', '),
    System: present([
      addresses.find(({ type }) => type === 'InternalIP')?.address,
      nodeInfo?.osImage,
      nodeInfo?.kubeletVersion,
    ]).join(', '),
    Taints: (node.spec?.taints ?? []).map(describeTaint).join(', '),
    Runs: `${count(runningOn(snapshot, node).length, 'VM')} and ${count(pods.length, 'pod')}${isWhole ? '' : ', of those read'}`,
    Requested: shares.join(', '),
    Primaries: listOf(primariesOn(node, run).map((primary) => primary.name)),
    'DRBD replicas': describeReplicas(snapshot, name),
  });
}

const table = (title: string, headings: readonly string[], rows: readonly string[][]): Section | undefined =>
  rows.length > 0 ? { type: 'table', title: `${title} (${rows.length})`, headings, rows } : undefined;

function vmTable(node: Node, { snapshot }: Run): Section | undefined {
  const rows = runningOn(snapshot, node).map((vm) => {
    const [launcher] = liveLaunchersOf(snapshot, vm);
    const fate = fateOf(snapshot, vm);
    return [
      pathOf(vm),
      fate,
      launcher ? formatAmount('memory', requestOf(launcher, 'memory')) : '-',
      vm.status?.phase ?? '-',
    ];
  });
  return table('VMs', ['VM', 'In a drain', 'Memory', 'Phase'], rows);
}

/** Those in trouble first, and the node's own agents last. */
function podTable(node: Node, { snapshot }: Run): Section | undefined {
  const rank = (pod: Pod) => (!isReady(pod) ? 0 : belongsToItsNode(pod) ? 2 : 1);
  const rows = livePodsOn(snapshot, node)
    .filter((pod) => !isLauncher(pod))
    .sort((a, b) => rank(a) - rank(b))
    .map((pod) => [
      pathOf(pod),
      podState(pod).replace(/:.*/s, '').replace('Running but not', 'not'),
      formatAmount('memory', requestOf(pod, 'memory')),
    ]);
  return table('Pods', ['Pod', 'State', 'Memory'], rows);
}

const itselfOf = (node: Node): Referent[] => [node, LinstorSatellite.ref(undefined, node.metadata.name)];

function nodeTable(run: Run, about: FindingsAbout): Section {
  const { snapshot } = run;
  const rows = snapshot
    .all(Node)
    .map((node) => ({ node, worst: itselfOf(node).flatMap(about).sort(bySeverity)[0] }))
    .sort((a, b) => Number(!a.worst) - Number(!b.worst))
    .map(({ node, worst }) => [
      node.metadata.name,
      troublesOf(node, run).join(', ') || 'Ready',
      isControlPlane(node) ? 'control' : 'worker',
      snapshot.knowsAll(VirtualMachineInstance) ? String(runningOn(snapshot, node).length) : '?',
      snapshot.knowsAll(Pod) ? String(livePodsOn(snapshot, node).filter((pod) => !isLauncher(pod)).length) : '?',
      shareOf(snapshot, node, 'memory') ?? '?',
      shareOf(snapshot, node, 'cpu') ?? '?',
      worst?.severity ?? '-',
      node.status?.nodeInfo?.osImage ?? '-',
    ]);
  const headings = ['Node', 'State', 'Role', 'VMs', 'Pods', 'Memory', 'CPU', 'Findings', 'System'];
  const none = snapshot.knowsAll(Node) ? 'There are none.' : 'None was read.';
  return table('Nodes', headings, rows) ?? { type: 'lines', title: 'Nodes', lines: [none] };
}

/** The page of `cozy doctor node`. */
export const nodeView = (name: string | undefined): View => ({
  needs: [...PRIMARY_NEEDS, need(LinstorSatellite)],
  open(run) {
    const { snapshot } = run;
    if (name === undefined) {
      return {
        focus: { areas: ['cluster'], objects: snapshot.all(Node).flatMap(itselfOf), symptoms: true },
        sections: (_, about) => [nodeTable(run, about)],
      };
    }
    const node = nodeNamed(name, run);
    const vms = runningOn(snapshot, node).flatMap((vm) => [
      vm,
      VirtualMachine.ref(vm.metadata.namespace, vm.metadata.name),
    ]);
    return {
      focus: {
        areas: ['cluster', 'vms'],
        objects: [...itselfOf(node), ...livePodsOn(snapshot, node), ...vms],
        symptoms: true,
      },
      sections: () => present([nodeSection(node, run), vmTable(node, run), podTable(node, run)]),
    };
  },
});
