import type { Node } from './kinds/node.js';
import { labelOf } from './object.js';

export const isControlPlane = (node: Node): boolean =>
  ['control-plane', 'master'].some((role) => labelOf(node, `node-role.kubernetes.io/${role}`) !== undefined);

export const internalAddressOf = ({ status }: Node): string | undefined =>
  status?.addresses?.find(({ type }) => type === 'InternalIP')?.address;
