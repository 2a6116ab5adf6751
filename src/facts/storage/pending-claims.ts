import { conditionIf } from '../../resources/conditions.js';
import type { Event } from '../../resources/kinds/core.js';
import { DataVolume } from '../../resources/kinds/kubevirt.js';
import { StorageClass } from '../../resources/kinds/storage.js';
import type { PersistentVolumeClaim } from '../../resources/kinds/storage.js';
import { warningsAbout } from '../../snapshot/events.js';
import { withOwners } from '../../snapshot/relations.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { earliest, latest } from '../../support/time.js';
import { podsUsing } from '../pods/workloads.js';
import { belongsToDisk, classOf, selectedNodeOf } from './claims.js';
import { nearestVolume } from './volume-match.js';
import type { NearMiss } from './volume-match.js';

/** `static`: nothing provisions for it, and no volume fits. `silence`: nothing says why. */
export type Obstacle = 'class' | 'sharing' | 'capacity' | 'static' | 'error' | 'silence';

export interface PendingClaim {
  readonly claim: PersistentVolumeClaim;
  /** When a volume was first asked for. */
  readonly since?: string;
  readonly obstacle: Obstacle;
  readonly failure?: Event;
  readonly nearest?: NearMiss;
}

const isStatic = (snapshot: Snapshot, claim: PersistentVolumeClaim) =>
  !claim.spec?.storageClassName ||
  Boolean(claim.spec.volumeName) ||
  classOf(snapshot, claim)?.provisioner === 'kubernetes.io/no-provisioner';

function obstacleOf(claim: PersistentVolumeClaim, message: string | undefined, snapshot: Snapshot): Obstacle {
  const layers = classOf(snapshot, claim)?.parameters?.['linstor.csi.linbit.com/layerList'];
  const isShared = claim.spec?.accessModes?.includes('ReadWriteMany');
  if (/require a DRBD layer/.test(message ?? '')) return 'sharing';
  if (/Not enough available nodes|ResourceExhausted|not enough free space/i.test(message ?? '')) return 'capacity';
  if (/storageclass\S* "[^"]*" not found/.test(message ?? '') && !classOf(snapshot, claim)) return 'class';
  if (isStatic(snapshot, claim)) return 'static';
  if (message) return 'error';
  if (snapshot.isMissing(StorageClass, undefined, claim.spec?.storageClassName)) return 'class';
  return isShared && layers && !/drbd/i.test(layers) ? 'sharing' : 'silence';
}

/** Whether a volume was asked for, as opposed to the claim waiting by design. */
function wasRequested(claim: PersistentVolumeClaim, hasFailed: boolean, snapshot: Snapshot): boolean {
  const className = claim.spec?.storageClassName;
  const mode = classOf(snapshot, claim)?.volumeBindingMode;
  const consumers = podsUsing(snapshot, claim);
  const isRefused = (words: RegExp) =>
    consumers.some((pod) => words.test(conditionIf(pod, 'PodScheduled', 'False')?.message ?? ''));
  if (belongsToDisk(snapshot, claim)) {
    const disk = withOwners(snapshot, claim).find((owner) => DataVolume.is(owner));
    return hasFailed || (selectedNodeOf(claim) !== undefined && disk?.status?.phase === 'WaitForFirstConsumer');
  }
  if (selectedNodeOf(claim)) return true;
  // When a node has no room, the provisioner takes selected-node off again so that the scheduler picks anew.
  if (mode === 'WaitForFirstConsumer')
    return (hasFailed && consumers.length > 0) || isRefused(/find available persistent volumes/);
  if (hasFailed || !className || snapshot.knowsAll(StorageClass)) return true;
  return isRefused(/unbound immediate/);
}

/** Why a Pending claim has no volume. Undefined for one that waits by design. */
export function whyPending(snapshot: Snapshot, claim: PersistentVolumeClaim): PendingClaim | undefined {
  const [failure] = warningsAbout(snapshot, claim, 'ProvisioningFailed');
  if (!wasRequested(claim, failure !== undefined, snapshot)) return undefined;
  const waitedForConsumer =
    selectedNodeOf(claim) !== undefined || classOf(snapshot, claim)?.volumeBindingMode === 'WaitForFirstConsumer';
  const consumers = waitedForConsumer ? podsUsing(snapshot, claim) : [];
  const firstConsumer = earliest(consumers.map(({ metadata }) => metadata.creationTimestamp));
  const since = latest([claim.metadata.creationTimestamp, firstConsumer]);
  const obstacle = obstacleOf(claim, failure?.message, snapshot);
  const nearest = obstacle === 'static' || obstacle === 'class' ? nearestVolume(snapshot, claim) : undefined;
  const isAboutToBind = nearest?.differences.length === 0;
  return isAboutToBind ? { claim, since, obstacle: 'silence' } : { claim, since, obstacle, failure, nearest };
}
