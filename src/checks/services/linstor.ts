import { PersistentVolumeClaim, StorageClass } from '../../resources/kinds/core.js';
import { Pod } from '../../resources/kinds/workloads.js';
import { WARNING_EVENTS, warningsAbout } from '../../snapshot/events.js';
import { need } from '../../snapshot/needs.js';
import { derived } from '../../snapshot/snapshot.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { groupBy } from '../../support/collections.js';
import { kubectl } from '../../support/shell.js';
import type { Command } from '../../support/shell.js';
import { findingsOn } from '../check.js';
import { claimsOf, LINSTOR, provisionerOf } from '../cluster/claims.js';

export const LINSTOR_NAMESPACE = 'cozy-linstor';

/** A command for the LINSTOR client, which lives in the controller's pod. */
export const linstor = (...words: string[]): Command => {
  const { words: head, sound } = kubectl`-n ${LINSTOR_NAMESPACE} exec deploy/linstor-controller -- linstor`;
  return { words: [...head, ...words], sound };
};

export const LIST_FAULTY = linstor('resource', 'list', '--faulty');

export const VOLUME_NEEDS = [need(Pod), need(PersistentVolumeClaim), need(StorageClass), WARNING_EVENTS];

const isLinstorClaim = (snapshot: Snapshot, claim: PersistentVolumeClaim) =>
  (snapshot.get(StorageClass, undefined, claim.spec?.storageClassName)?.provisioner ?? provisionerOf(claim)) ===
  LINSTOR;

const waitingPods = derived((snapshot) => {
  const usesLinstor = (pod: Pod) => claimsOf(snapshot, pod).some((claim) => isLinstorClaim(snapshot, claim));
  const pods = snapshot.all(Pod).filter((pod) => pod.status?.phase === 'Pending' && usesLinstor(pod));
  return { pods, byNode: groupBy(pods, ({ spec }) => spec?.nodeName) };
});

/** The pods that cannot mount a LINSTOR volume on a node, or on any. */
export function stalledMounts(snapshot: Snapshot, node?: string) {
  const { pods, byNode } = waitingPods(snapshot);
  return (node ? (byNode.get(node) ?? []) : pods).map((pod) => findingsOn(pod, 'volume-attach-failed'));
}

/** The claims that wait for LINSTOR. One whose class lacks DRBD fails whether or not that is up. */
export const stalledClaims = (snapshot: Snapshot) =>
  snapshot
    .all(PersistentVolumeClaim)
    .filter((claim) => claim.status?.phase === 'Pending' && isLinstorClaim(snapshot, claim))
    .filter((claim) => !warningsAbout(snapshot, claim, 'ProvisioningFailed')[0]?.message?.includes('DRBD layer'))
    .map((claim) => findingsOn(claim, 'volume-pending'));
