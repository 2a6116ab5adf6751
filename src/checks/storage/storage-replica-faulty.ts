import { hasJustReturned, isRebooting, NODE_CHECK, nodeOutageOf } from '../../facts/nodes/outages.js';
import { CONTROLLER_NEEDS, podsUsing } from '../../facts/pods/workloads.js';
import { describeClaim } from '../../facts/storage/claims.js';
import { LINSTOR_PODS, linstorPodsOn } from '../../facts/storage/linstor.js';
import { describeReplica, faultsOf } from '../../facts/storage/replica-faults.js';
import type { ReplicaFault } from '../../facts/storage/replica-faults.js';
import { isUpToDate, replicaMetrics, replicatedVolumes } from '../../facts/storage/replicas.js';
import { step } from '../../remedies/step.js';
import type { Step } from '../../remedies/step.js';
import { linstor, LIST_FAULTY } from '../../remedies/storage/linstor.js';
import { reattach, replicaSteps } from '../../remedies/storage/replicas.js';
import { HelmRelease } from '../../resources/kinds/helm-release.js';
import { LinstorSatellite } from '../../resources/kinds/linstor.js';
import { Node } from '../../resources/kinds/node.js';
import { PersistentVolumeClaim } from '../../resources/kinds/storage.js';
import { Pod } from '../../resources/kinds/workloads.js';
import { isDeleting, refOf } from '../../resources/object.js';
import { need } from '../../snapshot/needs.js';
import { count, listOf } from '../../support/words.js';
import { fallenNodeLink } from '../../verdicts/nodes/fallen-node.js';
import { findingsOn } from '../../verdicts/verdict.js';
import type { Context, Group, Severity } from '../../verdicts/verdict.js';
import { defineCheck } from '../check.js';

const FAULTS: Record<ReplicaFault['type'], { severity: Severity; ofMany: string }> = {
  'no-good-copy': { severity: 'critical', ofMany: 'have no up-to-date replica, among them those on' },
  'no-quorum': { severity: 'critical', ofMany: 'have no quorum, and cannot be written, on' },
  'disk-lost': { severity: 'warning', ofMany: 'have lost their disks on' },
  'stands-alone': { severity: 'warning', ofMany: 'have stopped replicating on' },
  'cut-off': { severity: 'warning', ofMany: 'are cut off from their replicas on' },
  stale: { severity: 'warning', ofMany: 'have stale replicas on' },
  resyncing: { severity: 'info', ofMany: 'are resyncing to' },
};

const MOST_TREATED = 5;

const groupOf = (fault: ReplicaFault): Group => ({
  key: `DRBD ${fault.type} on ${fault.node}`,
  describe: (members) => ({
    title: `${count(members.length, 'DRBD volume')} ${FAULTS[fault.type].ofMany} ${fault.node}.`,
    remedy: [
      step('List the faulty DRBD replicas.', LIST_FAULTY),
      ...members.slice(0, MOST_TREATED).flatMap(({ columns }): Step[] => replicaSteps(columns?.volume ?? '', fault)),
    ],
  }),
});

/** Metrics date nothing, so the objects around a volume must say whether a link is only being made. */
function isSettling(claim: PersistentVolumeClaim, fault: ReplicaFault, context: Context<'settling'>): boolean {
  const { snapshot, age, limits } = context;
  if (fault.type !== 'cut-off' && fault.type !== 'stale') return false;
  const node = snapshot.get(Node, undefined, fault.node);
  const pods = [...podsUsing(snapshot, claim), ...linstorPodsOn(snapshot, 'linstor-satellite', fault.node)];
  return (
    isRebooting(node, context) ||
    hasJustReturned(node, limits.settling, context) ||
    (pods.some((pod) => isDeleting(pod) || age(pod.metadata.creationTimestamp) < limits.settling) &&
      !nodeOutageOf(node))
  );
}

export const storageReplicaFaulty = defineCheck({
  id: 'storage-replica-faulty',
  area: 'cluster',
  title: "A volume's DRBD replicas are faulty",
  explanation: {
    detects:
      'From drbd-reactor on each satellite: a volume with no up-to-date replica, or without quorum where it is in use (critical); a replica that has lost its disk, stands alone, is cut off or is stale (warning); and a resync (info). It names the claim and its application.',
    why: 'The claim reads Bound and the application runs, while one more failure or a planned reboot would stop it or lose its data.',
    lookAlikes:
      'Tie-breakers and clients, which are diskless by design. A new volume, a pod that has just moved, and a node in a planned reboot.',
    remedy: 'Repair the pool or the network, then attach or connect the replica again. DRBD resyncs by itself.',
    never:
      'Do not run "linstor node lost", force a primary, or use --discard-my-data on what may be the last good copy.',
  },
  examines: [need(PersistentVolumeClaim)],
  consults: [LINSTOR_PODS, need(Pod), need(Node), need(HelmRelease), ...CONTROLLER_NEEDS],
  advisory: true,
  thresholds: {
    settling: { default: '5m', meaning: 'How long replicas have to connect after a claim, pod or node has appeared.' },
  },
  metrics: ({ snapshot }) => replicaMetrics(snapshot),
  subjects: ({ snapshot }) => snapshot.all(PersistentVolumeClaim),
  examine(claim, context) {
    const { snapshot, age, limits } = context;
    const volume = replicatedVolumes(snapshot).get(claim.spec?.volumeName ?? '');
    if (!volume || isDeleting(claim) || age(claim.metadata.creationTimestamp) < limits.settling) return undefined;
    const faults = faultsOf(volume).filter((fault) => !isSettling(claim, fault, context));
    const [worst] = faults;
    if (!worst) return undefined;
    const { severity } = FAULTS[worst.type];
    const users = podsUsing(snapshot, claim);
    const good = volume.replicas.filter(isUpToDate).map(({ node }) => node);
    const since = nodeOutageOf(snapshot.get(Node, undefined, worst.node))?.lastTransitionTime;
    const absent = faults.filter(({ type }) => type === 'cut-off').map(({ node }) => node);
    return {
      severity,
      ...(since && { since, grace: context.limitsOf(NODE_CHECK).down }),
      summary: `The volume of ${describeClaim(snapshot, claim)} ${worst.clause}.`,
      evidence: [
        ...volume.replicas.map(describeReplica),
        volume.unheard.length > 0 && `The state on ${listOf(volume.unheard)} was not read.`,
        good.length === 1 &&
          volume.unheard.length === 0 &&
          `${good[0]} has the only up-to-date copy: do not reboot it.`,
      ],
      afterCauses: worst.type === 'disk-lost' && reattach(volume.name, worst.node),
      columns: { claim: claim.metadata.name, volume: volume.name },
      group: groupOf(worst),
      settling: worst.type === 'resyncing',
      hurts: users.map(refOf),
      causes: [
        ...absent.map((node) => fallenNodeLink(snapshot, node)),
        ...absent.map((node) => findingsOn(LinstorSatellite.ref(undefined, node), 'storage-node-offline')),
        worst.type === 'disk-lost' && findingsOn(LinstorSatellite.ref(undefined, worst.node), 'storage-pool-low'),
      ],
      symptoms:
        severity === 'critical'
          ? [
              ...users.map((pod) => findingsOn(pod, 'pods-failing', 'volume-attach-failed')),
              findingsOn(Node.ref(undefined, worst.node), 'storage-quorum-lost'),
            ]
          : [],
      remedy: [
        step(`See the replicas of volume ${volume.name}.`, linstor('resource', 'list', '-r', volume.name)),
        ...faults.flatMap((fault) => replicaSteps(volume.name, fault)),
      ],
    };
  },
});
