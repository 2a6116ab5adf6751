import { PersistentVolumeClaim, StorageClass } from '../../resources/kinds/core.js';
import { Pod } from '../../resources/kinds/workloads.js';
import { annotationOf } from '../../resources/object.js';
import { claimNamesOf } from '../../resources/pods.js';
import { WARNING_EVENTS, warningsAbout } from '../../snapshot/events.js';
import { need } from '../../snapshot/needs.js';
import { derived } from '../../snapshot/snapshot.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { groupBy } from '../../support/collections.js';
import { kubectl } from '../../support/shell.js';
import type { Command } from '../../support/shell.js';
import { findingsOn } from '../check.js';
import { selectedNodeOf } from '../cluster/claims.js';

export const LINSTOR_NAMESPACE = 'cozy-linstor';
const DRIVER = 'linstor.csi.linbit.com';

export const linstor = (...words: string[]): Command => {
  const { words: head, sound } = kubectl`-n ${LINSTOR_NAMESPACE} exec deploy/linstor-controller -- linstor`;
  return { words: [...head, ...words], sound };
};

export const LIST_FAULTY = linstor('resource', 'list', '--faulty');

export const VOLUME_NEEDS = [need(Pod), need(PersistentVolumeClaim), need(StorageClass), WARNING_EVENTS];

const isLinstorClaim = (snapshot: Snapshot, claim: PersistentVolumeClaim | undefined) =>
  (snapshot.get(StorageClass, undefined, claim?.spec?.storageClassName)?.provisioner ??
    annotationOf(claim, 'volume.kubernetes.io/storage-provisioner')) === DRIVER;

const waitingPods = derived((snapshot) => {
  const usesLinstor = (pod: Pod) =>
    claimNamesOf(pod).some((name) =>
      isLinstorClaim(snapshot, snapshot.get(PersistentVolumeClaim, pod.metadata.namespace, name)),
    );
  const pods = snapshot.all(Pod).filter((pod) => pod.status?.phase === 'Pending' && usesLinstor(pod));
  return { pods, byNode: groupBy(pods, ({ spec }) => spec?.nodeName) };
});

const waitingClaims = derived((snapshot) => {
  const errorOf = (claim: PersistentVolumeClaim) =>
    warningsAbout(snapshot, claim, 'ProvisioningFailed')[0]?.message ?? '';
  // A class without DRBD fails whether or not LINSTOR is up.
  const claims = snapshot
    .all(PersistentVolumeClaim)
    .filter(
      (claim) =>
        claim.status?.phase === 'Pending' && isLinstorClaim(snapshot, claim) && !errorOf(claim).includes('DRBD layer'),
    );
  return {
    claims,
    byNode: groupBy(claims, selectedNodeOf),
    unplaced: claims.filter((claim) => !selectedNodeOf(claim) && /not enough (available )?nodes/i.test(errorOf(claim))),
  };
});

/** The pods that cannot mount a LINSTOR volume on a node, or on any. */
export function stalledMounts(snapshot: Snapshot, node?: string) {
  const { pods, byNode } = waitingPods(snapshot);
  return (node ? (byNode.get(node) ?? []) : pods).map((pod) => findingsOn(pod, 'volume-attach-failed'));
}

/** The claims that LINSTOR cannot provision for want of a node, or all that wait for it. */
export function stalledClaims(snapshot: Snapshot, node?: string) {
  const { claims, byNode, unplaced } = waitingClaims(snapshot);
  return (node ? [...(byNode.get(node) ?? []), ...unplaced] : claims).map((claim) =>
    findingsOn(claim, 'volume-pending'),
  );
}
