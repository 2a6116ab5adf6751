import { unreadyOf } from '../../facts/pods/readiness.js';
import { vmOf } from '../../facts/tenant-clusters/machines.js';
import { PersistentVolumeClaim } from '../../resources/kinds/storage.js';
import { DataVolume, VirtualMachine } from '../../resources/kinds/kubevirt.js';
import { Machine } from '../../resources/kinds/tenant-clusters.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { fallenNodeLink } from '../nodes/fallen-node.js';
import { causesOfPods } from '../pods/pod-causes.js';
import { findingsOn } from '../verdict.js';

export function causesOfMachine(snapshot: Snapshot, machine: Machine) {
  const { namespace } = machine.metadata;
  const { name, node, launchers, disks } = vmOf(snapshot, machine);
  return [
    findingsOn(VirtualMachine.ref(namespace, name), 'vm-not-running'),
    fallenNodeLink(snapshot, node),
    ...causesOfPods(snapshot, unreadyOf(launchers)),
    ...disks.flatMap((disk) =>
      [DataVolume, PersistentVolumeClaim].map((kind) => findingsOn(kind.ref(namespace, disk))),
    ),
  ];
}
