import { podsUsing } from '../../facts/pods/workloads.js';
import { isLinstorClaim } from '../../facts/storage/claims.js';
import { idleSatellites, LINSTOR_PODS, VOLUME_NEEDS } from '../../facts/storage/linstor.js';
import { deleteObject } from '../../remedies/changes.js';
import { describe } from '../../remedies/reads.js';
import { disruptive, step } from '../../remedies/step.js';
import { CSI_CONTROLLER, linstor, LIST_FAULTY } from '../../remedies/storage/linstor.js';
import { untilResolved } from '../../remedies/waits.js';
import { conditionIf, describeCondition } from '../../resources/conditions.js';
import { LinstorSatellite } from '../../resources/kinds/linstor.js';
import { PersistentVolumeClaim } from '../../resources/kinds/storage.js';
import type { Pod } from '../../resources/kinds/workloads.js';
import { isDeleting, pathOf } from '../../resources/object.js';
import { isLauncher } from '../../resources/pods.js';
import { parseQuantity } from '../../resources/quantity.js';
import { warningsAbout } from '../../snapshot/events.js';
import { need } from '../../snapshot/needs.js';
import { present } from '../../support/collections.js';
import { earliest, latest } from '../../support/time.js';
import { linstorLog } from '../../verdicts/storage/linstor.js';
import { findingsOn } from '../../verdicts/verdict.js';
import { defineCheck } from '../check.js';

const ERRORS = ['ControllerResizeError', 'NodeResizeError'];

const raised = (claim: PersistentVolumeClaim, ...types: string[]) =>
  present(types.map((type) => conditionIf(claim, type, 'True')));

/** Deleting a launcher would power its VM off, and a pod without an owner would not come back. */
const remount = (claim: PersistentVolumeClaim, pod: Pod) =>
  isLauncher(pod) || !pod.metadata.ownerReferences?.length
    ? [
        disruptive(
          `Stop and start what runs in pod ${pathOf(pod)}, so that the kubelet grows claim ${pathOf(claim)} as it mounts it.`,
        ),
      ]
    : [
        step(
          `Replace pod ${pathOf(pod)}, so that the kubelet grows claim ${pathOf(claim)} as it mounts it.`,
          deleteObject(pod),
          {
            onlyIf: 'its application can lose this pod for a minute',
          },
        ),
        step(`Wait until claim ${pathOf(claim)} has its new size.`, untilResolved(5)),
      ];

export const volumeResizeStuck = defineCheck({
  id: 'volume-resize-stuck',
  area: 'cluster',
  title: 'A claim does not grow to its new size',
  explanation: {
    detects: 'A bound claim that stays smaller than it asks for, with the error of the resizer or the kubelet.',
    why: 'The values show the new size and the release is Ready, while the application goes on filling the old volume.',
    lookAlikes: 'A claim that no running pod uses: its filesystem grows when it is next mounted.',
    remedy:
      'Give the pool room and bring every replica online, as LINSTOR grows all of them together. Where only the filesystem is left, replace the pod.',
    never: 'Do not delete the claim to get one of the new size.',
  },
  examines: [need(PersistentVolumeClaim)],
  consults: [...VOLUME_NEEDS, LINSTOR_PODS, need(LinstorSatellite)],
  thresholds: { resizing: { default: '15m', meaning: 'How long a claim may take to grow.' } },
  subjects: ({ snapshot }) => snapshot.all(PersistentVolumeClaim),
  examine(claim, { snapshot, age, ago, limits }) {
    const [wanted, has] = [claim.spec?.resources?.requests?.storage, claim.status?.capacity?.storage];
    const isShort = (parseQuantity(has) ?? Infinity) < (parseQuantity(wanted) ?? 0);
    if (!isShort || claim.status?.phase !== 'Bound' || isDeleting(claim)) return undefined;
    const pod = podsUsing(snapshot, claim).find(({ status }) => status?.phase === 'Running');
    const [onNode] = raised(claim, 'FileSystemResizePending');
    if (onNode && !pod) return undefined;
    const states = raised(claim, 'Resizing', 'FileSystemResizePending', ...ERRORS);
    const events = warningsAbout(snapshot, claim, 'VolumeResizeFailed', 'ExternalExpanding');
    const failure =
      onNode && pod
        ? warningsAbout(snapshot, pod, 'VolumeResizeFailed', 'FileSystemResizeFailed')[0]
        : events.find(({ reason }) => reason === 'VolumeResizeFailed');
    // The resizer dates its condition anew at each attempt, so an event may know an earlier start.
    const began = earliest([
      ...states.map((one) => one.lastTransitionTime),
      ...events.map((one) => one.firstTimestamp),
    ]);
    const since = onNode ? latest([onNode.lastTransitionTime, pod?.metadata.creationTimestamp]) : began;
    const showsError = failure !== undefined || raised(claim, ...ERRORS).length > 0;
    if (!showsError && age(since) < limits.resizing) return undefined;
    const isLinstors = !onNode && isLinstorClaim(snapshot, claim);
    return {
      severity: 'warning',
      ...(since && { since, grace: limits.resizing }),
      summary: `Claim ${pathOf(claim)} asks for ${wanted} and still has ${has}${since ? ` after ${ago(since)}` : ''}: ${onNode ? 'its filesystem' : 'its volume'} has not grown.`,
      evidence: [failure && `${failure.reason}: ${failure.message}`, ...states.map(describeCondition)],
      logs: [isLinstors && !showsError && linstorLog('linstor-csi-controller', 'csi-resizer', claim)],
      causes: isLinstors
        ? [
            findingsOn(CSI_CONTROLLER, 'pods-failing'),
            findingsOn(claim, 'storage-replica-faulty'),
            ...idleSatellites(snapshot).map((satellite) => findingsOn(satellite, 'storage-node-offline')),
          ]
        : [],
      remedy: [
        step(`Read the events of claim ${pathOf(claim)}.`, describe(claim)),
        isLinstors &&
          step(
            `See that every pool with a replica of claim ${pathOf(claim)} has room for ${wanted}.`,
            linstor('storage-pool', 'list'),
          ),
        isLinstors && step('See that no DRBD replica is away or resyncing, which holds a resize back.', LIST_FAULTY),
        ...(onNode && pod ? remount(claim, pod) : []),
      ],
    };
  },
});
