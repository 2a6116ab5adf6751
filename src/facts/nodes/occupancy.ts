import { Node } from '../../resources/kinds/node.js';
import { VirtualMachineInstance } from '../../resources/kinds/kubevirt.js';
import { derived } from '../../snapshot/snapshot.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { groupBy } from '../../support/collections.js';

const instancesByNode = derived((snapshot) =>
  groupBy(snapshot.all(VirtualMachineInstance), ({ status }) =>
    status?.phase === 'Succeeded' ? undefined : status?.nodeName,
  ),
);

export const instancesOn = (snapshot: Snapshot, node: Node): readonly VirtualMachineInstance[] =>
  instancesByNode(snapshot).get(node.metadata.name) ?? [];

export const cordonedSince = (node: Node): string | undefined =>
  node.spec?.taints?.find(({ key }) => key === 'node.kubernetes.io/unschedulable')?.timeAdded;
