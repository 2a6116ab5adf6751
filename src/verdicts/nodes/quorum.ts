import { majorityOf } from '../../facts/nodes/quorums.js';
import type { Quorum } from '../../facts/nodes/quorums.js';
import type { Node } from '../../resources/kinds/node.js';
import { count, listOf } from '../../support/words.js';

/** One sentence on a quorum that a reboot would cost. */
export const lostQuorum = (whose: string, node: Node, { members, left, absent }: Quorum): string =>
  `Without node ${node.metadata.name}, ${whose} has ${left} of ${count(members, 'member')} and needs ${majorityOf(members)}${absent.length > 0 ? `: ${listOf(absent, 3)}` : ''}.`;
