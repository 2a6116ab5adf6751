import { conditionIf, isTrue } from '../../resources/conditions.js';
import { PersistentVolumeClaim, StorageClass } from '../../resources/kinds/core.js';
import { LinstorSatellite } from '../../resources/kinds/linstor.js';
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
import { MOST_SUSPECTS } from '../cluster/outages.js';

export const LINSTOR_NAMESPACE = 'cozy-linstor';

/** A command for the LINSTOR client, which lives in the controller's pod. */
export const linstor = (...words: string[]): Command => {
  const { words: head, sound } = kubectl`-n ${LINSTOR_NAMESPACE} exec deploy/linstor-controller -- linstor`;
  return { words: [...head, ...words], sound };
};

export const LIST_FAULTY = linstor('resource', 'list', '--faulty');

/** The satellites that offer no room: those that are offline, or whose pools are not set up. */
export const idleSatellites = derived((snapshot) =>
  snapshot
    .all(LinstorSatellite)
    .filter((satellite) => !isTrue(satellite, 'Available') || conditionIf(satellite, 'Configured', 'False'))
    .slice(0, MOST_SUSPECTS),
);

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
    .filter((claim) => {
      const error = warningsAbout(snapshot, claim, 'ProvisioningFailed')[0]?.message ?? '';
      const isLinstors = isLinstorClaim(snapshot, claim) || error.includes('linstor-controller');
      return claim.status?.phase === 'Pending' && isLinstors && !error.includes('DRBD layer');
    })
    .map((claim) => findingsOn(claim, 'volume-pending'));
