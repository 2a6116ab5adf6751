import { PersistentVolumeClaim, VolumeAttachment } from '../../resources/kinds/storage.js';
import type { Pod } from '../../resources/kinds/workloads.js';
import { claimNamesOf, creatingSince } from '../../resources/pods.js';
import { warningsAbout } from '../../snapshot/events.js';
import { derived } from '../../snapshot/snapshot.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { groupBy, present, unique } from '../../support/collections.js';
import { listOf } from '../../support/words.js';
import { namesMissingConfiguration } from '../pods/start-faults.js';
import { podsUsing } from '../pods/workloads.js';
import { claimsOf } from './claims.js';

const attachmentsByVolume = derived((snapshot) =>
  groupBy(snapshot.all(VolumeAttachment), ({ spec }) => spec?.source?.persistentVolumeName),
);

const attachmentsOf = (snapshot: Snapshot, claim: PersistentVolumeClaim) =>
  attachmentsByVolume(snapshot).get(claim.spec?.volumeName ?? '') ?? [];

const nodesRunning = derived(
  (snapshot) =>
    new Map(
      snapshot.all(PersistentVolumeClaim).map((claim) => {
        const running = podsUsing(snapshot, claim).filter(({ status }) => status?.phase === 'Running');
        return [claim, unique(running.map(({ spec }) => spec?.nodeName))];
      }),
    ),
);

/** The other nodes that hold a claim which only one node may use. */
function holdersOf(snapshot: Snapshot, claim: PersistentVolumeClaim, node: string | undefined): string[] {
  if (claim.spec?.accessModes?.some((mode) => mode.endsWith('Many'))) return [];
  const attached = attachmentsOf(snapshot, claim).filter(({ status }) => status?.attached);
  if (attached.some(({ spec }) => spec?.nodeName === node)) return [];
  const holders = [...attached.map(({ spec }) => spec?.nodeName), ...(nodesRunning(snapshot).get(claim) ?? [])];
  return unique(present(holders)).filter((other) => other !== node);
}

/** What the kubelet or the attacher last said, unless the pod has since got as far as its network. */
function eventOf(snapshot: Snapshot, pod: Pod): string | undefined {
  const events = warningsAbout(
    snapshot,
    pod,
    'FailedAttachVolume',
    'FailedMount',
    'FailedMapVolume',
    'FailedCreatePodSandBox',
  );
  if (events[0]?.reason === 'FailedCreatePodSandBox') return undefined;
  const telling = events.find(
    ({ reason, message = '' }) => reason !== 'FailedCreatePodSandBox' && !/^Unable to attach or mount/.test(message),
  );
  const event = telling ?? events[0];
  return event && !namesMissingConfiguration(event) ? `${event.reason}: ${event.message}` : undefined;
}

/** A pod that has its node and its bound claims, and waits for their volumes. */
export interface StalledMount {
  readonly pod: Pod;
  readonly node: string;
  readonly since: string;
  readonly claims: readonly PersistentVolumeClaim[];
  /** The other nodes that hold one of its volumes. */
  readonly holders: readonly string[];
  /** A driver has refused. A volume that is still on its way from another node is no error. */
  readonly showsError: boolean;
  readonly facts: readonly string[];
}

export function stalledMountOf(snapshot: Snapshot, pod: Pod): StalledMount | undefined {
  const since = creatingSince(pod);
  const node = pod.spec?.nodeName;
  if (!since || !node || claimNamesOf(pod).length === 0) return undefined;
  const claims = claimsOf(snapshot, pod);
  if (claims.some(({ status }) => status?.phase === 'Pending')) return undefined;
  const holders = unique(claims.flatMap((claim) => holdersOf(snapshot, claim, node)));
  const unattached = claims
    .flatMap((claim) => attachmentsOf(snapshot, claim))
    .filter(({ spec, status }) => spec?.nodeName === node && !status?.attached);
  const event = eventOf(snapshot, pod);
  const facts = present([
    event,
    ...unattached.map(
      ({ spec, status }) =>
        `Volume ${spec?.source?.persistentVolumeName} is not attached to ${node}${status?.attachError?.message ? `: ${status.attachError.message}` : '.'}`,
    ),
    // Multi-Attach is said once, so its event is soon gone.
    holders.length > 0 && `Only one node may use its volume, and ${listOf(holders)} still holds it.`,
  ]);
  const showsError =
    (event !== undefined && !event.includes('Multi-Attach')) || unattached.some(({ status }) => status?.attachError);
  return facts.length > 0 ? { pod, node, since, claims, holders, showsError, facts } : undefined;
}
