import { Node } from '../../resources/kinds/node.js';
import { internalAddressOf } from '../../resources/nodes.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { args, joined, talosctl } from '../../support/shell.js';
import { byHand } from '../changes.js';
import type { Manual, Read } from '../operation.js';
import { query } from '../reads.js';

type Words<T> = (...words: Parameters<typeof args>) => T | undefined;

/** Cozystack also runs on other systems, whose nodes talosctl cannot reach. */
function talosAddressOf(node: Node): string | undefined {
  const { nodeInfo } = node.status ?? {};
  if (nodeInfo?.osImage && !nodeInfo.osImage.includes('Talos')) return undefined;
  return internalAddressOf(node);
}

/** talosQuery(snapshot, 'hv-2')`dmesg`. Undefined for a node that was not read, has no address or runs another system. */
export const talosQuery =
  (snapshot: Snapshot, name: string | undefined): Words<Read> =>
  (...words) => {
    const node = snapshot.get(Node, undefined, name);
    const address = node && talosAddressOf(node);
    return node && address ? query(joined(talosctl`-n ${address}`, args(...words)), node) : undefined;
  };

/** The same for a command that changes the node, such as `service kubelet restart`. Its step sets the risk. */
export const talosChange =
  (snapshot: Snapshot, name: string | undefined): Words<Manual> =>
  (...words) => {
    const read = talosQuery(snapshot, name)(...words);
    return read && byHand(read.command, read.targets);
  };
