import { certificatesRenewedUnder } from '../../facts/network/mounted-certificates.js';
import { hasJustReturned, isRebooting } from '../../facts/nodes/outages.js';
import { containerLog } from '../../facts/pods/container-log.js';
import { podFact } from '../../facts/pods/pod-state.js';
import { unreadyOf } from '../../facts/pods/readiness.js';
import type { Run } from '../../facts/run.js';
import {
  LINSTOR_NAMESPACE,
  LINSTOR_PODS,
  linstorPods,
  linstorPodsOn,
  VOLUME_NEEDS,
} from '../../facts/storage/linstor.js';
import { nodesHeard } from '../../facts/storage/replicas.js';
import { faultyListing, LINSTOR_CONTROLLER, satelliteOn } from '../../remedies/storage/linstor.js';
import { controllerSteps, poolSetupSteps, satelliteSteps } from '../../remedies/storage/outages.js';
import { conditionIf, conditionOf, describeCondition, isTrue } from '../../resources/conditions.js';
import { Certificate } from '../../resources/kinds/certificates.js';
import { LinstorCluster, LinstorSatellite } from '../../resources/kinds/linstor.js';
import { Node } from '../../resources/kinds/node.js';
import type { Pod } from '../../resources/kinds/workloads.js';
import { isDeleting } from '../../resources/object.js';
import type { KubeObject } from '../../resources/object.js';
import { need } from '../../snapshot/needs.js';
import { listOf } from '../../support/words.js';
import { fallenNodeLink } from '../../verdicts/nodes/fallen-node.js';
import { causesOfPods, POD_CAUSE_NEEDS } from '../../verdicts/pods/pod-causes.js';
import { stalledClaims, stalledMounts } from '../../verdicts/storage/linstor.js';
import { findingsOn } from '../../verdicts/verdict.js';
import type { Context, Verdict } from '../../verdicts/verdict.js';
import { defineCheck } from '../check.js';

type Limits = 'offline';

const offlineSince = (object: KubeObject) =>
  isTrue(object, 'Available')
    ? undefined
    : (conditionOf(object, 'Available')?.lastTransitionTime ?? object.metadata.creationTimestamp);

const complaintsOf = (object: KubeObject) =>
  ['Available', 'Configured', 'Applied']
    .flatMap((type) => conditionOf(object, type) ?? [])
    .filter(({ type, status, message }) => status !== 'True' && (type === 'Available' || message))
    .map(describeCondition);

/** It is new, or its pod is being replaced, as in an upgrade. */
const isStarting = (object: KubeObject, pods: readonly Pod[], since: string, { age, limits }: Context<Limits>) =>
  age(since) < limits.offline &&
  [object, ...pods].some((one) => isDeleting(one) || age(one.metadata.creationTimestamp) < limits.offline);

/** LINSTOR reads its certificates only when it starts. */
const outlivedCertificate = (pods: readonly Pod[], run: Run) =>
  pods.flatMap((pod) => certificatesRenewedUnder(pod, run)).find(({ hasOldExpired }) => hasOldExpired);

function examineController(cluster: KubeObject, context: Context<Limits>): Verdict | undefined {
  const { snapshot, ago, limits } = context;
  const since = offlineSince(cluster);
  const pods = linstorPods(snapshot, 'linstor-controller');
  if (!since || isStarting(cluster, pods, since, context)) return undefined;
  const down = unreadyOf(pods);
  const outlived = outlivedCertificate(pods, context);
  return {
    severity: 'critical',
    since,
    grace: limits.offline,
    summary: `The LINSTOR controller has been unreachable for ${ago(since)}: no volume can be created or attached.`,
    evidence: [
      ...complaintsOf(cluster),
      outlived?.fact,
      ...down.map(podFact),
      'Volumes that are already mounted keep working.',
    ],
    logs: [containerLog(down[0] ?? pods[0], 'linstor-controller')],
    remedy: controllerSteps(cluster, outlived !== undefined),
    causes: [...causesOfPods(snapshot, down), findingsOn(LINSTOR_CONTROLLER)],
    symptoms: [...stalledMounts(snapshot), ...stalledClaims(snapshot)],
  };
}

function examineSatellite(satellite: KubeObject, context: Context<Limits>): Verdict | undefined {
  const { snapshot, age, ago, limits } = context;
  const node = satellite.metadata.name;
  const host = snapshot.get(Node, undefined, node);
  const offline = offlineSince(satellite);
  const since = offline ?? conditionIf(satellite, 'Configured', 'False')?.lastTransitionTime;
  if (!since || isRebooting(host, context)) return undefined;
  const pods = linstorPodsOn(snapshot, 'linstor-satellite', node);
  // The operator learns of a satellite only through the controller.
  const awaited = [...pods, ...linstorPods(snapshot, 'linstor-controller')];
  const isReturning = age(since) < limits.offline && hasJustReturned(host, limits.offline, context);
  if (isReturning || isStarting(satellite, awaited, since, context)) return undefined;
  const down = unreadyOf(pods);
  const outlived = offline ? outlivedCertificate(pods, context) : undefined;
  const consequence = outlived
    ? 'it still presents an expired certificate'
    : 'no volume can be created or attached there';
  return {
    severity: 'warning',
    since,
    grace: limits.offline,
    criticalIfCausing: ['volume-attach-failed'],
    summary: offline
      ? `The LINSTOR satellite on ${node} has been offline for ${ago(since)}: ${consequence}.`
      : `The LINSTOR satellite on ${node} has failed to set up its storage pools for ${ago(since)}.`,
    evidence: [...complaintsOf(satellite), outlived?.fact, ...down.map(podFact)],
    logs: [containerLog(pods[0], 'linstor-satellite')],
    remedy: offline
      ? satelliteSteps(satellite, { isNodeUp: isTrue(host, 'Ready'), hasOldCertificate: outlived !== undefined })
      : poolSetupSteps(satellite),
    causes: [
      fallenNodeLink(snapshot, node),
      findingsOn(satelliteOn(node)),
      ...causesOfPods(snapshot, down),
      ...(offline ? snapshot.all(LinstorCluster).map((cluster) => findingsOn(cluster, 'storage-node-offline')) : []),
    ],
  };
}

export const storageNodeOffline = defineCheck<KubeObject, Limits>({
  id: 'storage-node-offline',
  area: 'cluster',
  title: 'A LINSTOR satellite or controller is offline',
  explanation: {
    detects:
      'A LinstorSatellite that is not Available or cannot set up its storage pools (warning), and a LinstorCluster whose controller cannot be reached (critical). It names a pod that still presents a certificate that has since expired.',
    why: 'No volume can be created, attached or resized where the satellite is offline, and none at all without the controller.',
    lookAlikes: 'A satellite that restarts during an upgrade, and one whose node is in a planned reboot.',
    remedy: 'Ask the controller for its nodes, storage pools and error reports. Restart satellites one at a time.',
    never:
      'Do not run "linstor node lost": it drops every replica of that node for good. Do not use --discard-my-data on what may be the last good copy. Do not restart the controller during a hung operation, which can corrupt its database.',
  },
  examines: [need(LinstorCluster), need(LinstorSatellite)],
  consults: [
    need(Node),
    LINSTOR_PODS,
    need(Certificate, { namespace: LINSTOR_NAMESPACE }),
    ...POD_CAUSE_NEEDS,
    ...VOLUME_NEEDS,
  ],
  thresholds: {
    offline: { default: '5m', meaning: 'How long a satellite or the controller may be offline.' },
  },
  subjects({ snapshot, note }) {
    const subjects = [...snapshot.all(LinstorCluster), ...snapshot.all(LinstorSatellite)];
    const unread = snapshot
      .all(LinstorSatellite)
      .map(({ metadata }) => metadata.name)
      .filter((node) => !nodesHeard(snapshot).has(node));
    const isBlind = nodesHeard(snapshot).size === 0;
    const command = faultyListing(snapshot.origin.target);
    if (isBlind ? subjects.length > 0 : unread.length > 0)
      note(
        `The state of DRBD replicas${isBlind ? '' : ` on ${listOf(unread)}`} was not checked${command ? `: ${command}` : '.'}`,
      );
    return subjects;
  },
  examine(subject, context) {
    if (isDeleting(subject)) return undefined;
    return (subject.kind === LinstorCluster.kind ? examineController : examineSatellite)(subject, context);
  },
});
