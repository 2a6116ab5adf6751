import { describeClaim } from '../../facts/storage/claims.js';
import { LINSTOR_PODS } from '../../facts/storage/linstor.js';
import { describeReplica, faultsOf } from '../../facts/storage/replica-faults.js';
import { replicaRisksOn, unreadReplicasFor } from '../../facts/storage/replica-risks.js';
import type { ReplicaRisk } from '../../facts/storage/replica-risks.js';
import { replicaMetrics } from '../../facts/storage/replicas.js';
import { step } from '../../remedies/step.js';
import { linstor, LIST_FAULTY } from '../../remedies/storage/linstor.js';
import { LinstorCluster, LinstorSatellite } from '../../resources/kinds/linstor.js';
import { PersistentVolume, PersistentVolumeClaim } from '../../resources/kinds/storage.js';
import { Pod } from '../../resources/kinds/workloads.js';
import { need } from '../../snapshot/needs.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { listOf } from '../../support/words.js';
import { rebootCheck } from '../reboot-check.js';
import type { Reason } from '../reboot-check.js';

function reasonFor(risk: ReplicaRisk, node: string, snapshot: Snapshot): Reason {
  const { name, replicas, unheard } = risk.volume;
  const bound = snapshot.get(PersistentVolume, undefined, name)?.spec?.claimRef;
  const claim = snapshot.get(PersistentVolumeClaim, bound?.namespace, bound?.name);
  const volume = claim ? `the volume of ${describeClaim(snapshot, claim)}` : `volume ${name}`;
  const common = {
    resource: claim ?? PersistentVolume.ref(undefined, name),
    evidence: [...replicas.map(describeReplica), unheard.length > 0 && `Not heard from: ${listOf(unheard)}.`],
  };
  if (risk.type === 'resync') {
    return {
      ...common,
      severity: 'warning',
      summary: `Node ${node} has a part of ${volume}, which ${risk.clause}.`,
      remedy: [step('Wait until DRBD has resynced, which --wait does, and follow its progress.', LIST_FAULTY)],
    };
  }
  const isOnlyCopy = faultsOf(risk.volume).length === 0 && replicas.filter(({ isClient }) => !isClient).length === 1;
  const advice = isOnlyCopy
    ? `Give volume ${name} a replica on another node, or agree an outage of what uses it.`
    : faultsOf(risk.volume).length > 0
      ? `Bring the other replicas of volume ${name} back to Connected and UpToDate first.`
      : `Give volume ${name} one more replica, so that a majority is left.`;
  return {
    ...common,
    severity: 'critical',
    summary: `Without node ${node}, ${volume} has no ${risk.type === 'data' ? 'up-to-date replica' : 'quorum and cannot be written'}.`,
    remedy: [step(advice, linstor('resource', 'list', '--resources', name))],
  };
}

export const rebootReplicas = rebootCheck({
  id: 'reboot-replicas',
  title: 'A replicated volume needs the node',
  explanation: {
    detects:
      "A DRBD volume with a part on the node that is resyncing, or that would have no up-to-date replica or no quorum without it, by the metrics of LINSTOR's satellites.",
    why: 'Its pods and VMs stop, wherever they run. A node is Ready long before its replicas have caught up, which is how a rolling upgrade takes the last good copy.',
    lookAlikes: 'A faulty or resyncing volume that has no part on the node.',
    remedy: 'Wait for the resync, or repair the other replicas.',
    never: 'Do not force an Outdated or Inconsistent replica to be primary: that discards the newer data.',
  },
  reads: [
    LINSTOR_PODS,
    ...[LinstorSatellite, LinstorCluster, PersistentVolume, PersistentVolumeClaim, Pod].map((kind) => need(kind)),
  ],
  metrics: ({ snapshot }) => replicaMetrics(snapshot),
  together: (size, node) => `${size} replicated volumes cannot do without node ${node} now`,
  find({ metadata: { name } }, { snapshot, notChecked }) {
    const unread = unreadReplicasFor(snapshot, name);
    if (unread.length > 0) notChecked(`the DRBD metrics of LINSTOR's satellite on ${listOf(unread)} were not read`);
    return replicaRisksOn(snapshot, name).map((risk) => reasonFor(risk, name, snapshot));
  },
});
