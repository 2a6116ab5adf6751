import { CONTROLLER_NEEDS, podsUsing } from '../../facts/pods/workloads.js';
import { valuesOriginOf } from '../../facts/releases/values-origin.js';
import { belongsToDisk, isLinstorClaim, selectedNodeOf } from '../../facts/storage/claims.js';
import { idleSatellites, LINSTOR_PODS } from '../../facts/storage/linstor.js';
import { whyPending } from '../../facts/storage/pending-claims.js';
import type { Obstacle, PendingClaim } from '../../facts/storage/pending-claims.js';
import { fullestNodes } from '../../facts/storage/pools.js';
import { CSI_CONTROLLER } from '../../remedies/storage/linstor.js';
import { addCapacity, createClass, lostClaimSteps, pendingClaimSteps } from '../../remedies/storage/pending-claims.js';
import { HelmRelease } from '../../resources/kinds/helm-release.js';
import { DataVolume } from '../../resources/kinds/kubevirt.js';
import { LinstorSatellite } from '../../resources/kinds/linstor.js';
import { Node } from '../../resources/kinds/node.js';
import { PersistentVolume, PersistentVolumeClaim, StorageClass } from '../../resources/kinds/storage.js';
import { Pod } from '../../resources/kinds/workloads.js';
import { isDeleting, pathOf } from '../../resources/object.js';
import { lastSeen, WARNING_EVENTS } from '../../snapshot/events.js';
import { need } from '../../snapshot/needs.js';
import { withOwners } from '../../snapshot/relations.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { listOf } from '../../support/words.js';
import { fallenNodeLink } from '../../verdicts/nodes/fallen-node.js';
import { linstorLog } from '../../verdicts/storage/linstor.js';
import { findingsOn } from '../../verdicts/verdict.js';
import type { Context, Group, Verdict } from '../../verdicts/verdict.js';
import { defineCheck } from '../check.js';

const OBSTACLES: Record<Obstacle, string> = {
  class: 'its storage class does not exist',
  sharing: 'its storage class has no DRBD layer, which ReadWriteMany needs',
  capacity: 'too few storage nodes are online with room for it',
  static: 'no storage class provisions for it, and no volume matches it',
  error: 'provisioning fails',
  silence: 'no volume has been made for it',
};

const reasonOf = ({ obstacle, nearest }: PendingClaim) =>
  obstacle === 'static' && nearest
    ? `the nearest volume, ${nearest.volume.metadata.name}, ${listOf(nearest.differences.map(({ clause }) => clause))}`
    : OBSTACLES[obstacle];

function groupOf({ claim, obstacle }: PendingClaim, isLinstor: boolean): Group | undefined {
  const className = claim.spec?.storageClassName;
  if (!className || (obstacle !== 'capacity' && obstacle !== 'class')) return undefined;
  const [reason, remedy] =
    obstacle === 'class'
      ? [`storage class ${className} does not exist`, createClass(className)]
      : [`too few storage nodes of class ${className} are online with room`, addCapacity(className, isLinstor)];
  return {
    key: `${obstacle} of storage class ${className}`,
    describe: ({ length }) => ({ title: `${length} claims are Pending: ${reason}.`, remedy }),
  };
}

function causesOf(snapshot: Snapshot, { claim, obstacle }: PendingClaim): Verdict['causes'] {
  if (obstacle !== 'capacity' && obstacle !== 'error' && obstacle !== 'silence') return [];
  const node = selectedNodeOf(claim);
  if (!isLinstorClaim(snapshot, claim)) return [fallenNodeLink(snapshot, node)];
  const satelliteOf = (name: string) => LinstorSatellite.ref(undefined, name);
  const offline = node ? [satelliteOf(node)] : obstacle === 'capacity' ? idleSatellites(snapshot) : [];
  const full = obstacle === 'capacity' ? (node ? [node] : fullestNodes(snapshot)) : [];
  return [
    fallenNodeLink(snapshot, node),
    ...offline.map((satellite) => findingsOn(satellite, 'storage-node-offline')),
    ...full.map((name) => findingsOn(satelliteOf(name), 'storage-pool-low')),
    obstacle === 'silence' && findingsOn(CSI_CONTROLLER, 'pods-failing'),
  ];
}

const lost = (claim: PersistentVolumeClaim): Verdict => ({
  severity: 'critical',
  summary: `Claim ${pathOf(claim)} has lost its volume.`,
  evidence: [
    `Its phase is Lost: PersistentVolume ${claim.spec?.volumeName ?? '(unnamed)'} is gone, or is bound to another claim.`,
  ],
  remedy: lostClaimSteps(claim),
});

function pending(
  claim: PersistentVolumeClaim,
  { snapshot, age, ago, limits }: Context<'pending'>,
): Verdict | undefined {
  const why = whyPending(snapshot, claim);
  if (!why?.since) return undefined;
  const { since, obstacle, failure, nearest } = why;
  if (obstacle === 'silence' && age(since) < limits.pending) return undefined;
  const { storageClassName: className, accessModes = [], resources } = claim.spec ?? {};
  const consumers = podsUsing(snapshot, claim).map(({ metadata }) => metadata.name);
  const node = selectedNodeOf(claim);
  const isLinstor = isLinstorClaim(snapshot, claim);
  const size = resources?.requests?.storage ?? 'a volume';
  return {
    severity: 'warning',
    since,
    grace: limits.pending,
    summary: `Claim ${pathOf(claim)} has been Pending for ${ago(since)}: ${reasonOf(why)}.`,
    evidence: [
      failure && `ProvisioningFailed, ${ago(lastSeen(failure))} ago: ${failure.message}`,
      `It asks for ${[size, ...accessModes].join(', ')}${className ? ` of storage class ${className}` : ''}${node ? ` on node ${node}` : ''}.`,
      ...(obstacle === 'class' && nearest
        ? nearest.differences.map(({ clause }) => `Volume ${nearest.volume.metadata.name} ${clause}.`)
        : []),
      consumers.length > 0 && `Waiting for it: ${listOf(consumers, 3)}.`,
      obstacle === 'silence' &&
        'No event says why: they expire after an hour, and a provisioner that is down writes none.',
    ],
    logs: [isLinstor && obstacle === 'silence' && linstorLog('linstor-csi-controller', 'csi-provisioner', claim)],
    columns: { claim: claim.metadata.name, size: String(size), pending: ago(since) },
    // CDI's stand-in claim speaks for the disk's own.
    covers: withOwners(snapshot, claim).filter((owner) => PersistentVolumeClaim.is(owner)),
    causes: causesOf(snapshot, why),
    remedy: pendingClaimSteps(snapshot, why),
    isTenantsMove:
      (obstacle === 'class' || obstacle === 'sharing') && valuesOriginOf(snapshot, claim).by === 'application',
    group: groupOf(why, isLinstor),
  };
}

export const volumePending = defineCheck({
  id: 'volume-pending',
  area: 'cluster',
  title: 'A claim gets no volume',
  explanation: {
    detects:
      'A PersistentVolumeClaim that stays Pending although a volume was asked for, with the newest provisioning error or what keeps it from the nearest existing volume (class, access mode, capacity, selector, node affinity, another claim), and a claim whose volume is Lost.',
    why: 'The pod, disk or VM that needs it never starts, and reports only that it is waiting.',
    lookAlikes:
      "A WaitForFirstConsumer claim that no pod has been placed for, and a disk's claim while the disk is being filled.",
    remedy:
      'Add capacity or choose another storage class. A claim that never bound holds no data and can be made anew.',
    never: 'Do not delete a Bound claim or format its device to get a fresh start: the data goes with it.',
  },
  examines: [need(PersistentVolumeClaim)],
  consults: [
    WARNING_EVENTS,
    need(StorageClass),
    need(Pod),
    need(DataVolume),
    need(Node),
    need(LinstorSatellite),
    need(PersistentVolume),
    need(HelmRelease),
    LINSTOR_PODS,
    ...CONTROLLER_NEEDS,
  ],
  thresholds: { pending: { default: '10m', meaning: 'How long a claim may wait once a volume was asked for.' } },
  subjects: ({ snapshot }) => snapshot.all(PersistentVolumeClaim),
  examine(claim, context) {
    if (isDeleting(claim)) return undefined;
    if (claim.status?.phase === 'Lost') return lost(claim);
    if (claim.status?.phase !== 'Pending') return undefined;
    const verdict = pending(claim, context);
    const isOld = context.age(claim.metadata.creationTimestamp) >= context.limits.pending;
    if (!verdict && isOld && !context.snapshot.knowsAll(StorageClass) && !belongsToDisk(context.snapshot, claim))
      context.notChecked('storage classes were not read, so a Pending claim may be stuck or waiting by design');
    return verdict;
  },
});
