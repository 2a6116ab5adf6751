import { hasJustReturned, nodeOf, nodeOutageOf } from '../../facts/nodes/outages.js';
import { namesMissingConfiguration } from '../../facts/pods/pod-faults.js';
import { podsUsing, workloadHeads, workloadOf } from '../../facts/pods/workloads.js';
import { claimsOf } from '../../facts/storage/claims.js';
import { LINSTOR_NAMESPACE } from '../../facts/storage/linstor.js';
import { describe } from '../../remedies/reads.js';
import { step } from '../../remedies/step.js';
import { linstor } from '../../remedies/storage/linstor.js';
import { VolumeAttachment } from '../../resources/kinds/storage.js';
import { PersistentVolumeClaim } from '../../resources/kinds/storage.js';
import { Node } from '../../resources/kinds/node.js';
import { LinstorSatellite } from '../../resources/kinds/linstor.js';
import { Pod } from '../../resources/kinds/workloads.js';
import { pathOf } from '../../resources/object.js';
import { claimNamesOf, creatingSince } from '../../resources/pods.js';
import { WARNING_EVENTS, warningsAbout } from '../../snapshot/events.js';
import { need } from '../../snapshot/needs.js';
import { derived } from '../../snapshot/snapshot.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { groupBy, present, unique } from '../../support/collections.js';
import { kubectl } from '../../support/shell.js';
import { count, listOf } from '../../support/words.js';
import { fallenNodeLink } from '../../verdicts/nodes/fallen-node.js';
import { groupByOwner, servedBy } from '../../verdicts/pods/pod-findings.js';
import { findingsOn } from '../../verdicts/verdict.js';
import type { Context } from '../../verdicts/verdict.js';
import { defineCheck } from '../check.js';

const attachmentsByVolume = derived((snapshot) =>
  groupBy(snapshot.all(VolumeAttachment), ({ spec }) => spec?.source?.persistentVolumeName),
);

const driversByNode = derived((snapshot) =>
  groupBy(snapshot.inNamespace(Pod, LINSTOR_NAMESPACE), ({ metadata, spec }) =>
    metadata.name.startsWith('linstor-csi-node-') ? spec?.nodeName : undefined,
  ),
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

function obstacleFor(pod: Pod, context: Context<'stuck' | 'nodeReturned'>) {
  const { snapshot, age, limits } = context;
  const since = creatingSince(pod);
  const claims = claimsOf(snapshot, pod);
  const node = pod.spec?.nodeName;
  if (age(since) < limits.stuck || claimNamesOf(pod).length === 0 || nodeOutageOf(nodeOf(snapshot, pod)))
    return undefined;
  if (hasJustReturned(nodeOf(snapshot, pod), limits.nodeReturned, context)) return undefined;
  if (claims.some(({ status }) => status?.phase === 'Pending')) return undefined;
  const holders = unique(claims.flatMap((claim) => holdersOf(snapshot, claim, node)));
  const unattached = claims
    .flatMap((claim) => attachmentsOf(snapshot, claim))
    .filter(({ spec, status }) => spec?.nodeName === node && !status?.attached);
  const facts = present([
    eventOf(snapshot, pod),
    ...unattached.map(
      ({ spec, status }) =>
        `Volume ${spec?.source?.persistentVolumeName} is not attached to ${node}${status?.attachError?.message ? `: ${status.attachError.message}` : '.'}`,
    ),
    // Multi-Attach is said once, so its event is soon gone.
    holders.length > 0 && `Only one node may use its volume, and ${listOf(holders)} still holds it.`,
  ]);
  return facts.length > 0 ? { pod, node, since, claims, holders, facts } : undefined;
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
      "Read the driver's message, and bring back the storage node or the node that holds the volume. Kubernetes retries.",
    never:
      'Do not force a VolumeAttachment away, format the device or delete the claim: two writers or a new filesystem destroy the data.',
  },
  examines: [need(Pod)],
  consults: [WARNING_EVENTS, need(PersistentVolumeClaim), need(VolumeAttachment), need(Node)],
  thresholds: {
    stuck: { default: '10m', meaning: 'How long a pod may wait for its volumes.' },
    nodeReturned: { default: '5m', meaning: 'How long a node that has come back has to mount them.' },
  },
  subjects: ({ snapshot }) => workloadHeads(snapshot),
  examine(subject, context) {
    const { snapshot } = context;
    const workload = workloadOf(snapshot, subject);
    const stuck = workload.pods.flatMap((pod) => obstacleFor(pod, context) ?? []);
    const [first] = stuck;
    if (!first) return undefined;
    const { pod, node, since, claims, holders } = first;
    const nodes = unique(present(stuck.map((one) => one.node)));
    const drivers = nodes.flatMap((one) => driversByNode(snapshot).get(one) ?? []);
    const volumes = present(claims.map(({ spec }) => spec?.volumeName)).filter((name) => /^pvc-[\w-]+$/.test(name));
    const remedy = [
      step("Read the driver's whole message.", describe(pod)),
      holders.length > 0 &&
        step(
          'Find the pod that holds the volume, and let it end in the ordinary way.',
          kubectl`-n ${pod.metadata.namespace} get pods -o wide --field-selector spec.nodeName=${holders[0]}`,
        ),
      volumes.length > 0 &&
        step(
          'If LINSTOR serves it, see where its replicas are and which is in use.',
          linstor('resource', 'list', '-r', ...volumes),
        ),
    ];
    return {
      resource: pod,
      severity: 'warning',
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
