import { defineKind } from '../kind.js';
import type { ObjectOf } from '../kind.js';
import { RELEASE_NAMESPACE } from '../labels.js';
import { status } from '../object.js';
import { flag, number, text } from '../shape.js';

export const Subnet = defineKind({
  apiVersion: 'kubeovn.io/v1',
  kind: 'Subnet',
  plural: 'subnets',
  clusterScoped: true,
  fields: {
    spec: { cidrBlock: text, vpc: text, default: flag },
    status: status({ v4availableIPs: number, v4usingIPs: number }),
  },
  tenantOf: ({ metadata }) => metadata.labels?.[RELEASE_NAMESPACE],
});
export type Subnet = ObjectOf<typeof Subnet>;

export const Vpc = defineKind({
  apiVersion: 'kubeovn.io/v1',
  kind: 'Vpc',
  plural: 'vpcs',
  clusterScoped: true,
  fields: { status: status({ standby: flag }) },
  tenantOf: ({ metadata }) => metadata.labels?.[RELEASE_NAMESPACE],
});
export type Vpc = ObjectOf<typeof Vpc>;
