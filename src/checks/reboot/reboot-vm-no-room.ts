import { describeBalance, EVACUATION_NEEDS, evacuationOf } from '../../facts/nodes/evacuation.js';
import { fateOf, instanceIn, liveLaunchersOf, runningOn } from '../../facts/vms/evictions.js';
import { roomSteps } from '../../remedies/nodes/room.js';
import { pathOf } from '../../resources/object.js';
import { rebootCheck } from '../reboot-check.js';

export const rebootVmNoRoom = rebootCheck({
  id: 'reboot-vm-no-room',
  title: 'A VM has no other node to go to',
  explanation: {
    detects:
      "A VM that is left over when all of the node's pods, and then its VMs from the largest down, are placed on the other nodes by their requests, labels, taints, affinities, volumes and CPU models.",
    why: 'Its migration stays Pending, so the drain never ends, and a reboot then powers it off.',
    lookAlikes: 'A VM that could not migrate anyway is left to reboot-vm-cannot-migrate.',
    remedy: 'Bring back or uncordon other nodes, add one, or stop VMs that can be spared.',
    never: 'Do not judge each VM alone: they all need their room at once.',
  },
  reads: EVACUATION_NEEDS,
  together: (size, node) => `${size} VMs on node ${node} have no other node to go to`,
  find(node, context) {
    const { snapshot } = context;
    const evacuation = evacuationOf(node, context);
    if (!evacuation) return [];
    for (const vm of runningOn(snapshot, node).filter((one) => liveLaunchersOf(snapshot, one).length === 0))
      context.notChecked(`VM ${pathOf(vm)} has no launcher pod to tell its size`);
    const balance = describeBalance(node, evacuation, snapshot);
    return evacuation.stranded.map((stranded) => {
      const vm = instanceIn(snapshot, stranded.pod);
      if (!vm || ['holds the drain', 'is shut down'].includes(fateOf(snapshot, vm))) return undefined;
      return {
        resource: vm,
        severity: 'warning',
        summary: `VM ${pathOf(vm)} has no other node to go to: ${stranded.why}.`,
        evidence: [stranded.by === 'room' && balance],
        remedy: roomSteps(stranded, `VM ${pathOf(vm)}`),
      };
    });
  },
});
