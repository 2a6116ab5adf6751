import { settingsOf } from '../../facts/pods/pod-settings.js';
import { podsUsing } from '../../facts/pods/workloads.js';
import { LINSTOR, provisionerOf, selectedNodeOf } from '../../facts/storage/claims.js';
import { idleSatellites, LINSTOR_NAMESPACE } from '../../facts/storage/linstor.js';
import { describe } from '../../remedies/reads.js';
import { disruptive, step } from '../../remedies/step.js';
import type { Step } from '../../remedies/step.js';
import { linstor } from '../../remedies/storage/linstor.js';
import { conditionIf } from '../../resources/conditions.js';
import { PersistentVolumeClaim, StorageClass } from '../../resources/kinds/storage.js';
import { Node } from '../../resources/kinds/node.js';
import { DataVolume } from '../../resources/kinds/kubevirt.js';
import { LinstorSatellite } from '../../resources/kinds/linstor.js';
import { Deployment, Pod } from '../../resources/kinds/workloads.js';
import { isDeleting, pathOf } from '../../resources/object.js';
import { lastSeen, WARNING_EVENTS, warningsAbout } from '../../snapshot/events.js';
import { need } from '../../snapshot/needs.js';
import { ownerRefs, withOwners } from '../../snapshot/relations.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import type { Maybe } from '../../support/collections.js';
import { kubectl } from '../../support/shell.js';
import { earliest, latest } from '../../support/time.js';
import { listOf } from '../../support/words.js';
import { fallenNodeLink } from '../../verdicts/nodes/fallen-node.js';
import { findingsOn } from '../../verdicts/verdict.js';
import type { Context, Group, Verdict } from '../../verdicts/verdict.js';
import { defineCheck } from '../check.js';

const CSI_CONTROLLER = Deployment.ref(LINSTOR_NAMESPACE, 'linstor-csi-controller');

const OBSTACLES = {
  class: 'its storage class does not exist',
  sharing: 'its storage class has no DRBD layer, which ReadWriteMany needs',
  capacity: 'too few storage nodes are online with room for it',
  unnamed: 'it names no storage class, and no volume matches it',
  error: 'provisioning fails',
  silence: 'no volume has been made for it',
};
type Obstacle = keyof typeof OBSTACLES;

function obstacleOf(claim: PersistentVolumeClaim, message: string | undefined, snapshot: Snapshot): Obstacle {
  const className = claim.spec?.storageClassName;
  const layers = snapshot.get(StorageClass, undefined, className)?.parameters?.['linstor.csi.linbit.com/layerList'];
  const isShared = claim.spec?.accessModes?.includes('ReadWriteMany');
  if (/require a DRBD layer/.test(message ?? '')) return 'sharing';
  if (/Not enough available nodes|ResourceExhausted|not enough free space/i.test(message ?? '')) return 'capacity';
  if (message) return /storageclass\S* "[^"]*" not found/.test(message) ? 'class' : 'error';
  if (!className) return 'unnamed';
  if (snapshot.isMissing(StorageClass, undefined, className)) return 'class';
  return isShared && layers && !/drbd/i.test(layers) ? 'sharing' : 'silence';
}

/** CDI keeps a disk's claim, and its own `prime-` and `tmp-pvc-` claims, Pending until the disk is filled. */
const belongsToDisk = (claim: PersistentVolumeClaim, snapshot: Snapshot) =>
  /^(prime|tmp-pvc)-/.test(claim.metadata.name) ||
  claim.spec?.dataSourceRef?.apiGroup === DataVolume.group ||
  ownerRefs(snapshot, claim).some(({ kind }) => kind === DataVolume.kind);

/** Whether a volume was asked for, as opposed to the claim waiting by design. */
function wasRequested(claim: PersistentVolumeClaim, hasFailed: boolean, snapshot: Snapshot): boolean {
  const className = claim.spec?.storageClassName;
  const mode = snapshot.get(StorageClass, undefined, className)?.volumeBindingMode;
  const consumers = podsUsing(snapshot, claim);
  if (belongsToDisk(claim, snapshot)) {
    const disk = withOwners(snapshot, claim).find((owner) => DataVolume.is(owner));
    return hasFailed || (selectedNodeOf(claim) !== undefined && disk?.status?.phase === 'WaitForFirstConsumer');
  }
  if (selectedNodeOf(claim)) return true;
  // When a node has no room, the provisioner takes selected-node off again so that the scheduler picks anew.
  if (mode === 'WaitForFirstConsumer') return hasFailed && consumers.length > 0;
  if (hasFailed || !className || snapshot.knowsAll(StorageClass)) return true;
  return consumers.some((pod) => /unbound immediate/.test(conditionIf(pod, 'PodScheduled', 'False')?.message ?? ''));
}

const addCapacity = (isLinstor: boolean) =>
  step(
    'See which pools are full or offline, and add capacity. Provisioning is retried.',
    isLinstor ? linstor('storage-pool', 'list') : undefined,
  );

function remedyFor(
  claim: PersistentVolumeClaim,
  obstacle: Obstacle,
  isLinstor: boolean,
  snapshot: Snapshot,
): Maybe<Step>[] {
  const settings = settingsOf(snapshot, claim);
  const recreate = disruptive(
    "A claim's class cannot be changed, so this one must then be made anew. It never bound and holds no data; check that it is still Pending.",
  );
  const classes = kubectl`get storageclasses`;
  if (obstacle === 'sharing') return [step(`Choose a replicated storage class in ${settings}.`, classes), recreate];
  if (obstacle === 'class' || obstacle === 'unnamed')
    return [step(`Create the storage class, or choose one that exists in ${settings}.`, classes), recreate];
  if (obstacle === 'capacity')
    return [
      addCapacity(isLinstor),
      step(`Or ask for less, or for a storage class with fewer replicas, in ${settings}.`),
    ];
  return [
    step('Read its events.', describe(claim)),
    isLinstor &&
      step(
        "Read the provisioner's log.",
        kubectl`-n ${LINSTOR_NAMESPACE} logs deployment/${CSI_CONTROLLER.name} --all-containers --tail=50`,
      ),
  ];
}

const groupByClass = (className: string, obstacle: 'capacity' | 'class', isLinstor: boolean): Group => ({
  key: `${obstacle} of storage class ${className}`,
  describe: (members) =>
    obstacle === 'class'
      ? {
          title: `${members.length} claims are Pending: storage class ${className} does not exist.`,
          remedy: [
            step('Create that class, and they are provisioned as they are.', kubectl`get storageclasses`),
            disruptive(
              "Or choose another class in each application's values, and make the claims anew while they are still Pending.",
            ),
          ],
        }
      : {
          title: `${members.length} claims are Pending: too few storage nodes of class ${className} are online with room.`,
          remedy: [addCapacity(isLinstor)],
        },
});

const lost = (claim: PersistentVolumeClaim): Verdict => ({
  severity: 'critical',
  summary: `Claim ${pathOf(claim)} has lost its volume.`,
  evidence: [
    `Its phase is Lost: PersistentVolume ${claim.spec?.volumeName ?? '(unnamed)'} is gone, or is bound to another claim.`,
  ],
  remedy: [step('Keep the claim, and find out whether the storage system still holds the data.', describe(claim))],
});

function pending(
  claim: PersistentVolumeClaim,
  { snapshot, age, ago, limits }: Context<'pending'>,
): Verdict | undefined {
  const [failure] = warningsAbout(snapshot, claim, 'ProvisioningFailed');
  const { storageClassName: className, accessModes = [], resources } = claim.spec ?? {};
  const storageClass = snapshot.get(StorageClass, undefined, className);
  const consumers = podsUsing(snapshot, claim);
  const node = selectedNodeOf(claim);
  const waitedForConsumer = node !== undefined || storageClass?.volumeBindingMode === 'WaitForFirstConsumer';
  const firstConsumer = waitedForConsumer
    ? earliest(consumers.map(({ metadata }) => metadata.creationTimestamp))
    : undefined;
  const since = latest([claim.metadata.creationTimestamp, firstConsumer]);
  if (age(since) < limits.pending || !wasRequested(claim, failure !== undefined, snapshot)) return undefined;
  const obstacle = obstacleOf(claim, failure?.message, snapshot);
  const isLinstor = (storageClass?.provisioner ?? provisionerOf(claim)) === LINSTOR;
  const isOutage = obstacle === 'capacity' || obstacle === 'error' || obstacle === 'silence';
  const offlineCandidates = node
    ? [LinstorSatellite.ref(undefined, node)]
    : obstacle === 'capacity'
      ? idleSatellites(snapshot)
      : [];
  const remedy = remedyFor(claim, obstacle, isLinstor, snapshot);
  const size = resources?.requests?.storage ?? 'a volume';
  return {
    severity: 'warning',
    summary: `Claim ${pathOf(claim)} has been Pending for ${ago(since)}: ${OBSTACLES[obstacle]}.`,
    evidence: [
      failure && `ProvisioningFailed, ${ago(lastSeen(failure))} ago: ${failure.message}`,
      `It asks for ${[size, ...accessModes].join(', ')}${className ? ` of storage class ${className}` : ''}${node ? ` on node ${node}` : ''}.`,
      consumers.length > 0 &&
        `Waiting for it: ${listOf(
          consumers.map(({ metadata }) => metadata.name),
          3,
        )}.`,
      obstacle === 'silence' &&
        'No event says why: they expire after an hour, and a provisioner that is down writes none.',
    ],
    columns: { claim: pathOf(claim), size: String(size), pending: ago(since) },
    // CDI's stand-in claim speaks for the disk's own.
    covers: withOwners(snapshot, claim).filter((owner) => PersistentVolumeClaim.is(owner)),
    causes: isOutage
      ? [
          fallenNodeLink(snapshot, node),
          ...(isLinstor ? offlineCandidates.map((satellite) => findingsOn(satellite, 'storage-node-offline')) : []),
          isLinstor && obstacle === 'silence' && findingsOn(CSI_CONTROLLER, 'pods-failing'),
        ]
      : [],
    remedy,
    group:
      className && (obstacle === 'capacity' || obstacle === 'class')
        ? groupByClass(className, obstacle, isLinstor)
        : undefined,
  };
}

export const volumePending = defineCheck({
  id: 'volume-pending',
  area: 'cluster',
  title: 'A claim gets no volume',
  explanation: {
    detects:
      'A PersistentVolumeClaim that stays Pending although a volume was asked for, with the newest provisioning error, and a claim whose volume is Lost.',
    why: 'The pod, disk or VM that needs it never starts, and reports only that it is waiting.',
    lookAlikes:
      "A WaitForFirstConsumer claim that no pod has been placed for, and a disk's claim while the disk is being filled.",
    remedy:
      'Add capacity or choose another storage class. A claim that never bound holds no data and can be made anew.',
    never: 'Do not delete a Bound claim or format its device to get a fresh start: the data goes with it.',
  },
  examines: [need(PersistentVolumeClaim)],
  consults: [WARNING_EVENTS, need(StorageClass), need(Pod), need(DataVolume), need(Node), need(LinstorSatellite)],
  thresholds: { pending: { default: '10m', meaning: 'How long a claim may wait once a volume was asked for.' } },
  subjects: ({ snapshot }) => snapshot.all(PersistentVolumeClaim),
  examine(claim, context) {
    if (isDeleting(claim)) return undefined;
    if (claim.status?.phase === 'Lost') return lost(claim);
    if (claim.status?.phase !== 'Pending') return undefined;
    const verdict = pending(claim, context);
    const isOld = context.age(claim.metadata.creationTimestamp) >= context.limits.pending;
    if (!verdict && isOld && !context.snapshot.knowsAll(StorageClass) && !belongsToDisk(claim, context.snapshot))
      context.notChecked('storage classes were not read, so a Pending claim may be stuck or waiting by design');
    return verdict;
  },
});
