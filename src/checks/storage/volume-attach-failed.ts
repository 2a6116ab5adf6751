import { hasJustReturned, nodeOf, nodeOutageOf } from '../../facts/nodes/outages.js';
import { CONTROLLER_NEEDS, workloadHeads, workloadOf } from '../../facts/pods/workloads.js';
import { isLinstorClaim } from '../../facts/storage/claims.js';
import { LINSTOR_PODS, linstorPodsOn } from '../../facts/storage/linstor.js';
import { stalledMountOf } from '../../facts/storage/mounts.js';
import type { StalledMount } from '../../facts/storage/mounts.js';
import { mountSteps } from '../../remedies/storage/mounts.js';
import { LinstorSatellite } from '../../resources/kinds/linstor.js';
import { Node } from '../../resources/kinds/node.js';
import {
  PersistentVolume,
  PersistentVolumeClaim,
  StorageClass,
  VolumeAttachment,
} from '../../resources/kinds/storage.js';
import { Pod } from '../../resources/kinds/workloads.js';
import { pathOf } from '../../resources/object.js';
import { claimNamesOf } from '../../resources/pods.js';
import { WARNING_EVENTS } from '../../snapshot/events.js';
import { need } from '../../snapshot/needs.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { unique } from '../../support/collections.js';
import { count, listOf } from '../../support/words.js';
import { fallenNodeLink } from '../../verdicts/nodes/fallen-node.js';
import { groupByOwner, servedBy } from '../../verdicts/pods/pod-findings.js';
import { linstorLog } from '../../verdicts/storage/linstor.js';
import { findingsOn } from '../../verdicts/verdict.js';
import type { Context } from '../../verdicts/verdict.js';
import { defineCheck } from '../check.js';

/** The overdue pods of an owner or, while there is none, the young ones that show an error. */
function stuckAmong(pods: readonly Pod[], context: Context<'stuck' | 'nodeReturned'>): StalledMount[] {
  const { snapshot, age, limits } = context;
  const stalled = pods
    .flatMap((pod) => stalledMountOf(snapshot, pod) ?? [])
    .filter(({ pod }) => {
      const node = nodeOf(snapshot, pod);
      return !nodeOutageOf(node) && !hasJustReturned(node, limits.nodeReturned, context);
    });
  const overdue = stalled.filter(({ since }) => age(since) >= limits.stuck);
  return overdue.length > 0 ? overdue : stalled.filter(({ showsError }) => showsError);
}

/** The controller attaches, the node's agent mounts, and the satellite makes the device. */
function logsOf(snapshot: Snapshot, { claims, node, facts }: StalledMount) {
  const name = claims.find((claim) => isLinstorClaim(snapshot, claim))?.spec?.volumeName;
  if (!name) return [];
  const volume = PersistentVolume.ref(undefined, name);
  return [
    facts.some((fact) => /FailedAttachVolume|not attached/.test(fact))
      ? linstorLog('linstor-csi-controller', 'linstor-csi', volume)
      : linstorLog('linstor-csi-node', 'linstor-csi', volume, node),
    linstorLog('linstor-satellite', 'linstor-satellite', volume, node),
  ];
}

export const volumeAttachFailed = defineCheck({
  id: 'volume-attach-failed',
  area: 'cluster',
  title: 'A bound volume cannot be attached or mounted',
  explanation: {
    detects:
      'A pod that has a node but cannot start because its volume fails to attach or mount there, or is still held by another node. There is one finding for each owner.',
    why: 'The claim reads Bound and the pod only ContainerCreating, so nothing looks failed while the application is down.',
    lookAlikes:
      'Multi-Attach for a few minutes after a move, and old errors on a pod that has since started. A missing Secret or ConfigMap is reported by pods-failing.',
    remedy:
      "Read the driver's message, and bring back the storage node or the node that holds the volume. Kubernetes retries. A Deployment whose old pod holds the volume needs the Recreate strategy.",
    never:
      'Do not force a VolumeAttachment away, format the device or delete the claim: two writers or a new filesystem destroy the data.',
  },
  examines: [need(Pod)],
  consults: [
    WARNING_EVENTS,
    need(PersistentVolumeClaim),
    need(StorageClass),
    need(VolumeAttachment),
    need(Node),
    LINSTOR_PODS,
    ...CONTROLLER_NEEDS,
  ],
  thresholds: {
    stuck: { default: '10m', meaning: 'How long a pod may wait for its volumes.' },
    nodeReturned: { default: '5m', meaning: 'How long a node that has come back has to mount them.' },
  },
  subjects: ({ snapshot }) => workloadHeads(snapshot),
  examine(subject, context) {
    const { snapshot } = context;
    const workload = workloadOf(snapshot, subject);
    const stuck = stuckAmong(workload.pods, context);
    const [first] = stuck;
    if (!first) return undefined;
    const { pod, node, since, holders } = first;
    const nodes = unique(stuck.map((one) => one.node));
    const drivers = nodes.flatMap((one) => linstorPodsOn(snapshot, 'linstor-csi-node', one));
    const remedy = mountSteps(snapshot, first, workload);
    return {
      resource: pod,
      severity: 'warning',
      since,
      grace: context.limits.stuck,
      logs: logsOf(snapshot, first),
      summary: `Pod ${pathOf(pod)} has waited ${context.ago(since)} for its volume on node ${node}${holders.length > 0 ? `, which ${listOf(holders)} still holds` : ''}.`,
      evidence: [
        ...stuck.flatMap(({ facts }) => facts),
        `Its claims: ${listOf(claimNamesOf(pod))}.`,
        stuck.length > 1 && `${count(stuck.length, 'pod')} of its owner wait like this.`,
      ],
      covers: stuck.flatMap((one) => [one.pod, ...one.claims]),
      causes: [
        ...stuck.flatMap((one) => one.holders).map((holder) => fallenNodeLink(snapshot, holder)),
        ...nodes.map((one) => findingsOn(LinstorSatellite.ref(undefined, one), 'storage-node-offline')),
        ...drivers.map((driver) => findingsOn(driver, 'pods-failing')),
      ],
      symptoms: servedBy(
        snapshot,
        stuck.map((one) => one.pod),
      ),
      remedy,
      group: groupByOwner(workload, 'wait for their volumes', remedy),
    };
  },
});
