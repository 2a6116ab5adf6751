import { isRebooting } from '../../facts/nodes/outages.js';
import { podFact } from '../../facts/pods/pod-state.js';
import { unreadyOf } from '../../facts/pods/readiness.js';
import { LINSTOR_NAMESPACE, VOLUME_NEEDS } from '../../facts/storage/linstor.js';
import { inspect } from '../../remedies/pods/inspect.js';
import { describe } from '../../remedies/reads.js';
import { disruptive, step } from '../../remedies/step.js';
import { linstor, LIST_FAULTY } from '../../remedies/storage/linstor.js';
import { conditionIf, conditionOf, describeCondition, isTrue } from '../../resources/conditions.js';
import { Node } from '../../resources/kinds/node.js';
import { LinstorCluster, LinstorSatellite } from '../../resources/kinds/linstor.js';
import { DaemonSet, Deployment, Pod } from '../../resources/kinds/workloads.js';
import { isDeleting } from '../../resources/object.js';
import type { KubeObject } from '../../resources/object.js';
import { need } from '../../snapshot/needs.js';
import { derived } from '../../snapshot/snapshot.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { groupBy } from '../../support/collections.js';
import { commandLine, kubectl } from '../../support/shell.js';
import { fallenNodeLink } from '../../verdicts/nodes/fallen-node.js';
import { causesOfPods } from '../../verdicts/pods/pod-causes.js';
import { stalledClaims, stalledMounts } from '../../verdicts/storage/linstor.js';
import { findingsOn } from '../../verdicts/verdict.js';
import type { Context, Verdict } from '../../verdicts/verdict.js';
import { defineCheck } from '../check.js';

type Limits = 'offline';

const podsOf = (snapshot: Snapshot, component: string) =>
  snapshot.withLabel(Pod, LINSTOR_NAMESPACE, 'app.kubernetes.io/component', component);
const satellitePods = derived((snapshot) =>
  groupBy(podsOf(snapshot, 'linstor-satellite'), ({ spec }) => spec?.nodeName),
);

const offlineSince = (object: KubeObject) =>
  isTrue(object, 'Available')
    ? undefined
    : (conditionOf(object, 'Available')?.lastTransitionTime ?? object.metadata.creationTimestamp);

const complaintsOf = (object: KubeObject) =>
  ['Available', 'Configured', 'Applied']
    .flatMap((type) => conditionOf(object, type) ?? [])
    .filter(({ type, status, message }) => status !== 'True' && (type === 'Available' || message))
    .map(describeCondition);

function examineController(cluster: KubeObject, { snapshot, age, ago, limits }: Context<Limits>): Verdict | undefined {
  const since = offlineSince(cluster);
  if (!since || age(since) < limits.offline) return undefined;
  const down = unreadyOf(podsOf(snapshot, 'linstor-controller'));
  return {
    severity: 'critical',
    summary: `The LINSTOR controller has been unreachable for ${ago(since)}: no volume can be created or attached.`,
    evidence: [...complaintsOf(cluster), ...down.map(podFact), 'Volumes that are already mounted keep working.'],
    remedy: [
      step(
        "Read the controller's log before any restart: one in the middle of an operation can corrupt its database.",
        down[0]
          ? inspect(down[0])
          : kubectl`-n ${LINSTOR_NAMESPACE} logs deploy/linstor-controller --all-containers --tail=100`,
      ),
      step("Read the operator's view.", describe(cluster)),
    ],
    causes: [...causesOfPods(snapshot, down), findingsOn(Deployment.ref(LINSTOR_NAMESPACE, 'linstor-controller'))],
    symptoms: [...stalledMounts(snapshot), ...stalledClaims(snapshot)],
  };
}

function examineSatellite(satellite: KubeObject, context: Context<Limits>): Verdict | undefined {
  const { snapshot, age, ago, limits } = context;
  const node = satellite.metadata.name;
  const offline = offlineSince(satellite);
  const since = offline ?? conditionIf(satellite, 'Configured', 'False')?.lastTransitionTime;
  if (!since || age(since) < limits.offline || isRebooting(snapshot.get(Node, undefined, node), context))
    return undefined;
  const pods = satellitePods(snapshot).get(node) ?? [];
  const down = unreadyOf(pods);
  const [pod] = pods;
  const daemonSet = DaemonSet.ref(LINSTOR_NAMESPACE, `linstor-satellite.${node}`);
  return {
    severity: 'warning',
    criticalIfCausing: ['volume-attach-failed'],
    summary: offline
      ? `The LINSTOR satellite on ${node} has been offline for ${ago(since)}: no volume can be created or attached there.`
      : `The LINSTOR satellite on ${node} has failed to set up its storage pools for ${ago(since)}.`,
    evidence: [...complaintsOf(satellite), ...down.map(podFact)],
    remedy: [
      step('See what the controller knows.', offline ? linstor('node', 'list') : linstor('storage-pool', 'list')),
      pod && step('See what the satellite says.', inspect(pod)),
      step('See which replicas are affected: their state was not checked.', LIST_FAULTY),
      step("List LINSTOR's error reports.", linstor('error-reports', 'list')),
      offline &&
        snapshot.find(daemonSet) &&
        isTrue(snapshot.get(Node, undefined, node), 'Ready') &&
        disruptive(
          'Restart this satellite, and wait until it is online before you touch another.',
          kubectl`-n ${LINSTOR_NAMESPACE} rollout restart daemonset/${daemonSet.name}`,
        ),
    ],
    causes: [
      fallenNodeLink(snapshot, node),
      findingsOn(daemonSet),
      ...causesOfPods(snapshot, down),
      // The operator learns of a satellite only through the controller.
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
      'A LinstorSatellite that is not Available or cannot set up its storage pools (warning), and a LinstorCluster whose controller cannot be reached (critical). The state of each DRBD replica lives only in the running controller and is not checked.',
    why: 'No volume can be created, attached or resized where the satellite is offline, and none at all without the controller.',
    lookAlikes: 'A satellite that restarts during an upgrade, and one whose node is in a planned reboot.',
    remedy: 'Ask the controller for its nodes, storage pools and error reports. Restart satellites one at a time.',
    never:
      'Do not run "linstor node lost": it drops every replica of that node for good. Do not use --discard-my-data on what may be the last good copy. Do not restart the controller during a hung operation, which can corrupt its database.',
  },
  examines: [need(LinstorCluster), need(LinstorSatellite)],
  consults: [
    need(Node),
    need(Pod, { namespace: LINSTOR_NAMESPACE }),
    need(DaemonSet, { namespace: LINSTOR_NAMESPACE }),
    ...VOLUME_NEEDS,
  ],
  thresholds: {
    offline: { default: '5m', meaning: 'How long a satellite or the controller may be offline.' },
  },
  subjects({ snapshot, note }) {
    const subjects = [...snapshot.all(LinstorCluster), ...snapshot.all(LinstorSatellite)];
    const command = commandLine(LIST_FAULTY.command, snapshot.origin.target);
    if (subjects.length > 0) note(`The state of DRBD replicas was not checked${command ? `: ${command}` : '.'}`);
    return subjects;
  },
  examine(subject, context) {
    if (isDeleting(subject)) return undefined;
    return (subject.kind === LinstorCluster.kind ? examineController : examineSatellite)(subject, context);
  },
});
