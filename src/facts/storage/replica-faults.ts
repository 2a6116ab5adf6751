import { formatBytes } from '../../resources/bytes.js';
import { groupBy, present, uniqueBy } from '../../support/collections.js';
import { listOf } from '../../support/words.js';
import { isUpToDate } from './replicas.js';
import type { Replica, ReplicatedVolume } from './replicas.js';

export interface ReplicaFault {
  readonly type: 'no-good-copy' | 'no-quorum' | 'disk-lost' | 'stands-alone' | 'cut-off' | 'stale' | 'resyncing';
  readonly node: string;
  /** Follows the volume's name. */
  readonly clause: string;
}

const BEHIND = new Set(['Inconsistent', 'Outdated', 'Consistent']);

const isConnected = ({ connection }: Replica['peers'][number]) => connection === 'Connected';

function diskFault(replica: Replica, { replicas, unheard }: ReplicatedVolume): ReplicaFault | undefined {
  const { node, disk, isClient, peers, outOfSyncBytes } = replica;
  if (disk === 'Failed' || (disk === 'Diskless' && !isClient))
    return { type: 'disk-lost', node, clause: `has lost its disk on ${node}` };
  if (!BEHIND.has(disk)) return undefined;
  const sources = [...unheard, ...replicas.filter(isUpToDate).map((one) => one.node)];
  const hasSource = peers.some((peer) => isConnected(peer) && sources.includes(peer.node));
  if (!hasSource) return { type: 'stale', node, clause: `is ${disk} on ${node}, which reaches no good copy` };
  const left = outOfSyncBytes > 0 ? `, with ${formatBytes(outOfSyncBytes)} to go` : '';
  return { type: 'resyncing', node, clause: `is resyncing to ${node}${left}` };
}

/** Both ends report a broken link, so the node at the end of most of them is named. */
function linkFaults({ replicas }: ReplicatedVolume): ReplicaFault[] {
  const broken = replicas.flatMap(({ node, peers }) =>
    peers.filter((peer) => !isConnected(peer)).map((peer) => ({ from: node, to: peer.node, state: peer.connection })),
  );
  const ends = groupBy(
    broken.flatMap(
      ({ from, to }) =>
        [
          [to, from],
          [from, to],
        ] as const,
    ),
    ([node]) => node,
  );
  const [isolated] = [...ends].sort(([, a], [, b]) => b.length - a.length);
  if (!isolated) return [];
  const [node, links] = isolated;
  const others = listOf(uniqueBy(links, ([, other]) => other).map(([, other]) => other));
  const alone = uniqueBy(
    broken.filter(({ state }) => state === 'StandAlone'),
    ({ from }) => from,
  );
  return alone.length > 0
    ? alone.map(({ from, to }) => ({
        type: 'stands-alone',
        node: from,
        clause: `has stopped trying to reach ${to} from ${from}`,
      }))
    : [{ type: 'cut-off', node, clause: `has no connection from ${node} to ${others}` }];
}

/** Worst first. */
export function faultsOf(volume: ReplicatedVolume): ReplicaFault[] {
  const { replicas, unheard } = volume;
  const primary = replicas.find(({ isPrimary }) => isPrimary);
  const disks = present(replicas.map((replica) => diskFault(replica, volume)));
  const [first] = disks;
  return present<ReplicaFault>([
    first &&
      unheard.length === 0 &&
      !replicas.some(isUpToDate) && { type: 'no-good-copy', node: first.node, clause: 'has no up-to-date replica' },
    primary &&
      !primary.hasQuorum && {
        type: 'no-quorum',
        node: primary.node,
        clause: `has no quorum on ${primary.node}, where it is in use, and cannot be written`,
      },
    ...disks.filter(({ type }) => type === 'disk-lost'),
    ...linkFaults(volume),
    ...disks.filter(({ type }) => type === 'stale'),
    ...disks.filter(({ type }) => type === 'resyncing'),
  ]);
}

/** `n1: UpToDate, in use, Connecting to n3` */
export const describeReplica = ({ node, disk, isClient, isPrimary, hasQuorum, peers }: Replica): string =>
  `${node}: ${present([
    isClient ? 'diskless by design' : disk,
    isPrimary && 'in use',
    !hasQuorum && 'no quorum',
    ...peers.filter((peer) => !isConnected(peer)).map((peer) => `${peer.connection} to ${peer.node}`),
  ]).join(', ')}.`;
