import type { ReplicaFault } from '../../facts/storage/replica-faults.js';
import { disruptive, step } from '../step.js';
import type { Step } from '../step.js';
import { drbdadm, linstor } from './linstor.js';

export const reattach = (volume: string, node: string): Step =>
  disruptive(
    `Attach the disk of volume ${volume} on ${node} again. It then resyncs from its peers.`,
    drbdadm(node, 'adjust', volume),
    {
      onlyIf: `the pool on ${node} is healthy and has room`,
    },
  );

/** No step discards a replica: which of two has the right data is for a person to say. */
export function replicaSteps(volume: string, { type, node }: ReplicaFault): Step[] {
  switch (type) {
    case 'no-good-copy':
      return [
        step(
          `Keep every replica of volume ${volume}, and bring back the node or disk that wrote last. Forcing another to be primary loses the later writes.`,
        ),
      ];
    case 'no-quorum':
      return [
        step(
          `Bring back the peers that ${node} has lost, or the network to them, so that its volumes can be written again.`,
        ),
      ];
    case 'disk-lost':
      return [
        step(`See whether the storage pool on ${node} is full or has lost a disk.`, linstor('storage-pool', 'list')),
        reattach(volume, node),
      ];
    case 'stands-alone':
      return [
        step(
          `Connect volume ${volume} on ${node} again. If it returns to StandAlone, the replicas have diverged: back up both before you choose one.`,
          drbdadm(node, 'connect', volume),
        ),
      ];
    case 'cut-off':
    case 'stale':
      return [
        step(`See that LINSTOR has ${node} and its peers online.`, linstor('node', 'list')),
        step(`Repair the storage network of ${node}. DRBD then connects and resyncs by itself.`),
      ];
    case 'resyncing':
      return [step(`Let the resync to ${node} end before you reboot another storage node.`)];
  }
}
