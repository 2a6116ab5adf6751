import type { FailedPart } from '../../facts/nodes/failed-part.js';
import type { Node } from '../../resources/kinds/node.js';
import type { Condition } from '../../resources/object.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { present } from '../../support/collections.js';
import { addTaint, removeTaint, uncordon } from '../changes.js';
import type { NodeTaint } from '../operation.js';
import { describe, list } from '../reads.js';
import { OUT_OF_SERVICE } from '../risk.js';
import { destructive, disruptive, step } from '../step.js';
import type { Step } from '../step.js';
import { talosChange, talosQuery } from './talos.js';

const FENCE: NodeTaint = { key: OUT_OF_SERVICE, value: 'nodeshutdown', effect: 'NoExecute' };

export const fenceOf = (node: Node) => node.spec?.taints?.find(({ key }) => key === OUT_OF_SERVICE);

export const fenceStep = (node: Node): Step =>
  destructive(
    `Mark node ${node.metadata.name} out of service, which releases its pods and volumes to other nodes. If the machine still runs, two writers can corrupt a volume.`,
    addTaint(node, FENCE),
    { onlyIf: `node ${node.metadata.name} is known to be powered off`, standsAlone: true },
  );

export const unfenceStep = (node: Node, onlyIf?: string): Step =>
  step(
    `Remove the out-of-service taint from node ${node.metadata.name}, so that it takes pods again.`,
    removeTaint(node, { ...FENCE, effect: fenceOf(node)?.effect === 'NoSchedule' ? 'NoSchedule' : 'NoExecute' }),
    { onlyIf, standsAlone: true },
  );

export const uncordonStep = (node: Node, onlyIf: string): Step =>
  step(`Uncordon node ${node.metadata.name}, so that it takes pods again.`, uncordon(node), {
    onlyIf,
    standsAlone: true,
  });

/** How to look at, and bring back, the part of a node that has failed. */
export function repairSteps(snapshot: Snapshot, node: Node, part: FailedPart): Step[] {
  const { name } = node.metadata;
  const [ask, change] = [talosQuery(snapshot, name), talosChange(snapshot, name)];
  const pods = list('pods')`-A -o wide --field-selector spec.nodeName=${name}`;
  const kubeletLog = step(`Read the log of the kubelet on node ${name}.`, ask`logs kubelet --tail 50`);
  switch (part) {
    case 'silent':
      return [
        step(
          `Ask node ${name} for the state of its kubelet. If the machine does not answer, check its power and network from the console.`,
          ask`service kubelet`,
        ),
        disruptive(
          `Restart the kubelet of node ${name}. Running containers stay up.`,
          change`service kubelet restart`,
          {
            onlyIf: 'the machine answers, and its kubelet is stopped or unhealthy',
          },
        ),
        step(`List the pods that are stranded on node ${name}.`, pods),
      ];
    case 'runtime':
      return [
        step(`Read the log of containerd, the container runtime of node ${name}.`, ask`logs cri --tail 50`),
        // Talos refuses to restart its cri service alone.
        disruptive(
          `Bring containerd on node ${name} back. On Talos that takes a reboot, which stops the node's pods and VMs.`,
          change`reboot`,
          { onlyIf: 'containerd stays down or hangs, and every other node is Ready' },
        ),
      ];
    case 'network':
      return [
        step(`Find the network plugin's pod that does not run on node ${name}, and repair it.`, pods),
        kubeletLog,
      ];
    case 'shutdown':
      return [step(`Let node ${name} finish shutting down, and power it on if it does not return.`, ask`dmesg`)];
    case 'other':
      return [step(`Repair what the kubelet of node ${name} reports.`, describe(node)), kubeletLog];
  }
}

/** How to find what a node under pressure is short of. */
export function reliefSteps(snapshot: Snapshot, node: Node, pressures: readonly Condition[]): Step[] {
  const { name } = node.metadata;
  const ask = talosQuery(snapshot, name);
  const reports = (type: string) => pressures.some((pressure) => pressure.type === type);
  return present([
    reports('DiskPressure') &&
      step(`Find what fills the disk of node ${name}, and free or add space.`, ask`usage --humanize --depth 2 /var`),
    reports('MemoryPressure') &&
      step(`Find what uses the memory of node ${name}, and move or limit it.`, ask`processes --sort rss`),
    reports('PIDPressure') && step(`Find what spawns processes on node ${name}, and stop it.`, ask`processes`),
    step(`Read the conditions, load and events of node ${name}.`, describe(node)),
  ]);
}
