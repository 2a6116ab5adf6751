import { instancesOn } from '../../facts/nodes/occupancy.js';
import { nodeOutageOf, pressuresOn } from '../../facts/nodes/outages.js';
import { isLive, podsOn } from '../../facts/pods/workloads.js';
import type { Run } from '../../facts/run.js';
import { isReady } from '../../resources/conditions.js';
import type { Kind } from '../../resources/kind.js';
import { PersistentVolumeClaim } from '../../resources/kinds/storage.js';
import { Node } from '../../resources/kinds/node.js';
import { VirtualMachineInstance } from '../../resources/kinds/kubevirt.js';
import { Pod } from '../../resources/kinds/workloads.js';
import type { KubeObject } from '../../resources/object.js';
import { isFinished } from '../../resources/pods.js';
import { need } from '../../snapshot/needs.js';
import { groupBy, present, unique } from '../../support/collections.js';
import type { View } from '../diagnose.js';
import type { Finding, Section } from '../report.js';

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

function troubledNodes(findings: readonly Finding[], run: Run): Section | undefined {
  const { snapshot } = run;
  // A LinstorSatellite has its node's name.
  const byNode = groupBy(findings, ({ resource }) =>
    /^(Node|LinstorSatellite)$/.test(resource.kind) ? resource.name : undefined,
  );
  const rows = snapshot.all(Node).flatMap((node) => {
    const { name } = node.metadata;
    const outage = nodeOutageOf(node);
    const states = present([
      outage && `NotReady ${run.ago(outage.lastTransitionTime)}`,
      node.spec?.unschedulable && 'cordoned',
      ...pressuresOn(node).map(({ type }) => type),
    ]);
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
  needs: [need(Node), need(Pod), need(PersistentVolumeClaim), need(VirtualMachineInstance)],
  open: (run) => ({
    focus: { areas: ['cluster'] },
    sections: (findings) => present([overview(run), troubledNodes(findings, run)]),
  }),
};
