import { claimsOf, isLinstorClaim } from '../../facts/storage/claims.js';
import { linstorPart } from '../../facts/storage/linstor.js';
import { PersistentVolumeClaim } from '../../resources/kinds/storage.js';
import { Pod } from '../../resources/kinds/workloads.js';
import { refOf } from '../../resources/object.js';
import type { Referent } from '../../resources/object.js';
import type { LogRequest } from '../../snapshot/evidence-requests.js';
import { warningsAbout } from '../../snapshot/events.js';
import { derived } from '../../snapshot/snapshot.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { groupBy } from '../../support/collections.js';
import { findingsOn } from '../verdict.js';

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

/** The lines about an object in the log of one part of LINSTOR. The check declares LINSTOR_PODS. */
export function linstorLog(
  component: Parameters<typeof linstorPart>[0],
  container: string,
  about: Referent,
  node?: string,
): LogRequest {
  const { namespace, labels } = linstorPart(component, container);
  return { of: 'controller', namespace, labels, container, node, about: refOf(about) };
}
