import type { Pod } from '../../resources/kinds/workloads.js';
import type { MetricsRequest } from '../../snapshot/evidence-requests.js';
import type { Sample } from '../../snapshot/evidence.js';
import { derived } from '../../snapshot/snapshot.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { groupBy, unique } from '../../support/collections.js';
import { exporterIn, reachablePods, samplesOf } from './exporters.js';

/** One node's part of a DRBD resource, as its drbd-reactor tells it. */
export interface Replica {
  readonly node: string;
  /** UpToDate, Inconsistent, Outdated, Diskless and so on. */
  readonly disk: string;
  /** It has no disk by design: a tie-breaker, or a node that only uses the volume. */
  readonly isClient: boolean;
  readonly isPrimary: boolean;
  readonly hasQuorum: boolean;
  readonly outOfSyncBytes: number;
  readonly peers: readonly { readonly node: string; readonly connection: string }[];
}

export interface ReplicatedVolume {
  /** That of its PersistentVolume. */
  readonly name: string;
  readonly replicas: readonly Replica[];
  /** Peers whose own state was not read. */
  readonly unheard: readonly string[];
}

const REACTOR_PORT = 9942;
const FAMILIES = [
  'drbd_resource_resources',
  'drbd_resource_role',
  'drbd_connection_state',
  'drbd_peerdevice_outofsync_bytes',
  'drbd_device_state',
  'drbd_device_client',
  'drbd_device_quorum',
];

const reactorIn = (pod: Pod) => exporterIn(pod, REACTOR_PORT, FAMILIES);

/** A check that wants the facts below asks for these, and declares LINSTOR_PODS and Nodes. */
export const replicaMetrics = (snapshot: Snapshot): MetricsRequest[] =>
  reachablePods(snapshot, 'linstor-satellite').map(reactorIn);

const samplesByNode = derived(
  (snapshot) =>
    new Map(
      reachablePods(snapshot, 'linstor-satellite').flatMap((pod) => {
        const samples = samplesOf(snapshot, reactorIn(pod));
        return pod.spec?.nodeName && samples?.length ? [[pod.spec.nodeName, samples] as const] : [];
      }),
    ),
);

/** The nodes whose replicas were read. */
export const nodesHeard = derived((snapshot): ReadonlySet<string> => new Set(samplesByNode(snapshot).keys()));

function replicaFrom(node: string, samples: readonly Sample[]): Replica {
  const all = (family: string) => samples.filter(({ name }) => name === family);
  // A state is a series for each possible value, labelled with the metric's own name; the present one is 1.
  const raised = (family: string) => all(family).filter(({ value }) => value === 1);
  const disks = raised('drbd_device_state').flatMap(({ labels }) => labels.drbd_device_state ?? []);
  return {
    node,
    disk: disks.find((state) => state !== 'UpToDate') ?? disks[0] ?? 'DUnknown',
    isClient: raised('drbd_device_client').length > 0,
    isPrimary: raised('drbd_resource_role').some(({ labels }) => labels.drbd_resource_role === 'Primary'),
    hasQuorum: all('drbd_device_quorum').every(({ value }) => value === 1),
    outOfSyncBytes: Math.max(0, ...all('drbd_peerdevice_outofsync_bytes').map(({ value }) => value)),
    peers: raised('drbd_connection_state').flatMap(
      ({ labels: { conn_name: peer, drbd_connection_state: connection } }) =>
        peer && connection ? { node: peer, connection } : [],
    ),
  };
}

/** By name. Empty where no metrics were read. */
export const replicatedVolumes = derived((snapshot): ReadonlyMap<string, ReplicatedVolume> => {
  const parts = [...samplesByNode(snapshot)].flatMap(([node, samples]) =>
    [...groupBy(samples, ({ labels }) => labels.name)].map(([name, own]) => ({
      name,
      replica: replicaFrom(node, own),
    })),
  );
  return new Map(
    [...groupBy(parts, ({ name }) => name)].map(([name, own]) => {
      const replicas = own.map(({ replica }) => replica);
      const peers = unique(replicas.flatMap((replica) => replica.peers.map(({ node }) => node)));
      return [name, { name, replicas, unheard: peers.filter((peer) => !nodesHeard(snapshot).has(peer)) }];
    }),
  );
});

export const isUpToDate = ({ disk }: Replica): boolean => disk === 'UpToDate';

/** What a volume loses while a node is away. `unknown`: the answer rests on a connected peer that was not read. */
export function lossWithout(
  { replicas, unheard }: ReplicatedVolume,
  node: string,
): 'data' | 'quorum' | 'unknown' | undefined {
  if (!replicas.some((replica) => replica.node === node)) return unheard.includes(node) ? 'unknown' : undefined;
  const others = replicas.filter((replica) => replica.node !== node);
  const good = others.filter(isUpToDate).length;
  // Only disks vote, and a diskless node breaks a tie. LINSTOR turns quorum on from three members.
  // A peer that has not brought the volume up since its reboot says nothing of it, and is a member all the same.
  const absent = unique([...unheard, ...replicas.flatMap(({ peers }) => peers.map((peer) => peer.node))]).filter(
    (peer) => !replicas.some((replica) => replica.node === peer),
  );
  const voters = replicas.filter(({ isClient }) => !isClient).length + absent.length;
  const keepsQuorum =
    replicas.length + absent.length < 3 ||
    good * 2 > voters ||
    (good * 2 === voters && others.some(({ isClient, hasQuorum }) => isClient && hasQuorum));
  if (good > 0 && keepsQuorum) return undefined;
  const hasUnreadPeer = replicas.some(({ peers }) =>
    peers.some((peer) => peer.connection === 'Connected' && unheard.includes(peer.node)),
  );
  if (hasUnreadPeer) return 'unknown';
  return good === 0 ? 'data' : 'quorum';
}
