import { NODE_CHECK, nodeOutageOf } from '../../facts/nodes/outages.js';
import { Node } from '../../resources/kinds/node.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { findingsOn } from '../verdict.js';
import type { Link } from '../verdict.js';

/** Links to a node only while it is not Ready, so that mere pressure there is not taken for the cause. */
export function fallenNodeLink(snapshot: Snapshot, name: string | undefined): Link | undefined {
  const node = snapshot.get(Node, undefined, name);
  return nodeOutageOf(node) && findingsOn(node, NODE_CHECK.id);
}
