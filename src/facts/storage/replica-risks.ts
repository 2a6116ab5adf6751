import { LinstorCluster, LinstorSatellite } from '../../resources/kinds/linstor.js';
import { PersistentVolume } from '../../resources/kinds/storage.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { unique } from '../../support/collections.js';
import { LINSTOR } from './claims.js';
import { linstorPods } from './linstor.js';
import { faultsOf } from './replica-faults.js';
import { isUpToDate, lossWithout, nodesHeard, replicatedVolumes } from './replicas.js';
import type { ReplicatedVolume } from './replicas.js';

/** What taking a node away does to a volume that has a part on it. */
export type ReplicaRisk = { readonly volume: ReplicatedVolume } & (
  { readonly type: 'data' | 'quorum' } | { readonly type: 'resync'; readonly clause: string }
);

/** A replica that the node or the volume's user cannot reach may still call itself UpToDate, and be of no use. */
function asSeenFrom(volume: ReplicatedVolume, node: string): ReplicatedVolume {
  const cutOff = volume.replicas
    .filter((one) => one.hasQuorum && (one.isPrimary || (one.node === node && isUpToDate(one))))
    .flatMap(({ peers }) => peers)
    .filter(({ connection }) => connection !== 'Connected')
    .map((peer) => peer.node);
  const replicas = volume.replicas.map((one) =>
    cutOff.includes(one.node) ? { ...one, disk: 'Outdated', hasQuorum: false } : one,
  );
  return { ...volume, replicas };
}

export const volumesOn = (snapshot: Snapshot, node: string): ReplicatedVolume[] =>
  [...replicatedVolumes(snapshot).values()].filter(({ replicas }) => replicas.some((one) => one.node === node));

export const replicaRisksOn = (snapshot: Snapshot, node: string): ReplicaRisk[] =>
  volumesOn(snapshot, node).flatMap((volume): ReplicaRisk[] => {
    const resync = faultsOf(volume).find(({ type }) => type === 'resyncing');
    if (resync) return [{ volume, type: 'resync', clause: resync.clause }];
    const type = lossWithout(asSeenFrom(volume, node), node);
    return type === 'data' || type === 'quorum' ? [{ volume, type }] : [];
  });

function mayHoldReplicas(snapshot: Snapshot, node: string): boolean {
  const satellites = [
    ...snapshot.all(LinstorSatellite).map(({ metadata }) => metadata.name),
    ...linstorPods(snapshot, 'linstor-satellite').map(({ spec }) => spec?.nodeName),
    ...[...replicatedVolumes(snapshot).values()].flatMap(({ unheard }) => unheard),
  ];
  if (satellites.length > 0) return satellites.includes(node);
  return (
    snapshot.all(LinstorCluster).length > 0 ||
    snapshot.all(PersistentVolume).some(({ spec }) => spec?.csi?.driver === LINSTOR)
  );
}

/** The nodes whose replicas matter to this one's and were not read. A peer that is not connected counts as lost. */
export function unreadReplicasFor(snapshot: Snapshot, node: string): string[] {
  if (!nodesHeard(snapshot).has(node)) return mayHoldReplicas(snapshot, node) ? [node] : [];
  return unique(
    volumesOn(snapshot, node).flatMap(({ replicas, unheard }) =>
      replicas
        .flatMap(({ peers }) => peers)
        .flatMap((peer) => (peer.connection === 'Connected' && unheard.includes(peer.node) ? peer.node : [])),
    ),
  );
}
