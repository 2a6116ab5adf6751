import { defineKind } from '../kind.js';
import type { ObjectOf } from '../kind.js';
import { status } from '../object.js';
import { flag, mapOf, omitted, open, scalar, text } from '../shape.js';

export const Node = defineKind({
  apiVersion: 'v1',
  kind: 'Node',
  plural: 'nodes',
  clusterScoped: true,
  fields: {
    spec: { unschedulable: flag, podCIDR: text, taints: [{ key: text, value: text, effect: text, timeAdded: text }] },
    status: status({
      nodeInfo: open({ kubeletVersion: text, osImage: text }),
      addresses: [{ type: text, address: text }],
      allocatable: mapOf(scalar),
      images: omitted,
      volumesAttached: omitted,
      volumesInUse: omitted,
    }),
  },
});
export type Node = ObjectOf<typeof Node>;
