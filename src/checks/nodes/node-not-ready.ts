import { failedPartOf } from '../../facts/nodes/failed-part.js';
import type { FailedPart } from '../../facts/nodes/failed-part.js';
import { cordonedSince, instancesOn } from '../../facts/nodes/occupancy.js';
import {
  isDown,
  isJoining,
  isRebooting,
  NODE_CHECK,
  nodeOutageOf,
  podsDisplacedBy,
  pressuresOn,
} from '../../facts/nodes/outages.js';
import { CONTROLLER_NEEDS, podsOn } from '../../facts/pods/workloads.js';
import {
  fenceOf,
  fenceStep,
  reliefSteps,
  repairSteps,
  uncordonStep,
  unfenceStep,
} from '../../remedies/nodes/recovery.js';
import { list } from '../../remedies/reads.js';
import { step } from '../../remedies/step.js';
import { untilCondition, untilResolved } from '../../remedies/waits.js';
import { describeCondition } from '../../resources/conditions.js';
import { PersistentVolumeClaim } from '../../resources/kinds/storage.js';
import { Node } from '../../resources/kinds/node.js';
import { VirtualMachine, VirtualMachineInstance } from '../../resources/kinds/kubevirt.js';
import { LinstorSatellite } from '../../resources/kinds/linstor.js';
import { Pod } from '../../resources/kinds/workloads.js';
import { isControlPlane } from '../../resources/nodes.js';
import { isDeleting, pathOf } from '../../resources/object.js';
import type { Condition } from '../../resources/object.js';
import { isFinished } from '../../resources/pods.js';
import { need } from '../../snapshot/needs.js';
import { derived } from '../../snapshot/snapshot.js';
import { earliest, MINUTE } from '../../support/time.js';
import { count, listOf } from '../../support/words.js';
import { servedBy } from '../../verdicts/pods/pod-findings.js';
import { findingsOn } from '../../verdicts/verdict.js';
import type { Context, Kin, Verdict } from '../../verdicts/verdict.js';
import { defineCheck } from '../check.js';

type Run = Context<keyof typeof NODE_CHECK.thresholds>;

const BLAME: Record<FailedPart, string> = {
  silent: ': its kubelet, its network or the machine is down',
  shutdown: ': it is shutting down',
  runtime: ': its container runtime is down',
  network: ': its network plugin is not running',
  other: '',
};

const LOST_TOGETHER: Kin = {
  key: 'nodes lost',
  least: 2,
  within: MINUTE,
  title: (lost) => `${lost} nodes stopped being Ready within a minute of each other`,
  remedy: [
    step(
      'Look for what the lost nodes share: a rack, a switch, a power feed, or their way to the API server. Nodes that are only cut off still run, so mark none out of service on a guess.',
      list('nodes')`-o wide -L topology.kubernetes.io/zone`,
    ),
  ],
};

const controlPlane = derived((snapshot) => snapshot.all(Node).filter(isControlPlane));

function fallen(node: Node, outage: Condition, run: Run): Verdict {
  const { snapshot, namespace } = run;
  const { name } = node.metadata;
  const pods = podsOn(snapshot, name).filter((pod) => !isFinished(pod));
  const instances = instancesOn(snapshot, node);
  const displaced = podsDisplacedBy(snapshot, node);
  const terminating = pods.filter(isDeleting).length;
  const part = failedPartOf(outage);
  const isFenced = fenceOf(node) !== undefined;
  // A node that has been away for seconds is as likely to be rebooting.
  const mayFence = part === 'silent' && !isFenced && isDown(node, run);
  const since = outage.lastTransitionTime;
  const members = controlPlane(snapshot);
  return {
    severity: 'critical',
    summary: `Node ${name} ${part === 'silent' ? 'has not reported' : 'has not been Ready'} for ${run.ago(since)}${BLAME[part]}.`,
    since,
    grace: node.spec?.unschedulable ? run.limits.reboot : run.limits.down,
    evidence: [
      describeCondition(outage),
      pods.length > 0 &&
        `It holds ${count(pods.length, 'pod')}${namespace ? ' of those read' : ''}${terminating > 0 ? `; ${terminating} cannot finish terminating` : ''}.`,
      instances.length > 0 && `VMs on it: ${listOf(instances.map(pathOf), 3)}.`,
      displaced.length > 0 && `No other node can take ${listOf(displaced.map(pathOf), 3)}.`,
      members.includes(node) &&
        `It is a control-plane node; ${members.filter((one) => !nodeOutageOf(one)).length} of ${members.length} are Ready.`,
      node.spec?.unschedulable && 'It is cordoned, but has been away for longer than a reboot takes.',
      isFenced && 'It is marked out of service, so its pods and volumes are free to move.',
      ...pressuresOn(node).map(describeCondition),
      'Restart no other node meanwhile: etcd and DRBD can lose quorum.',
    ],
    kin: LOST_TOGETHER,
    hurts: [...pods, ...instances, ...displaced],
    symptoms: [
      findingsOn(LinstorSatellite.ref(undefined, name)),
      ...instances.map(({ metadata }) =>
        findingsOn(VirtualMachine.ref(metadata.namespace, metadata.name), 'vm-not-running'),
      ),
      ...servedBy(snapshot, [...pods, ...displaced]),
    ],
    remedy: [
      ...repairSteps(snapshot, node, part),
      mayFence && fenceStep(node),
      step(`Wait until node ${name} is Ready.`, untilCondition(node, 'Ready', 15)),
      (mayFence || isFenced) && unfenceStep(node, `node ${name} is Ready again`),
    ],
  };
}

function strained(node: Node, pressures: readonly Condition[], { snapshot, ...run }: Run): Verdict {
  const { name } = node.metadata;
  const evicted = podsOn(snapshot, name).filter((pod) => pod.status?.reason === 'Evicted');
  const since = earliest(pressures.map(({ lastTransitionTime }) => lastTransitionTime));
  return {
    severity: 'warning',
    summary: `Node ${name} has reported ${listOf(pressures.map(({ type = '' }) => type))} for ${run.ago(since)}.`,
    since,
    grace: run.limits.pressure,
    evidence: [
      ...pressures.map(describeCondition),
      'Until that ends, it turns new pods away.',
      evicted.length > 0 && `It has evicted ${listOf(evicted.map(pathOf), 3)}.`,
    ],
    hurts: evicted,
    remedy: [
      ...reliefSteps(snapshot, node, pressures),
      step(`Wait until node ${name} reports no pressure. The kubelet holds it for five minutes.`, untilResolved(10)),
    ],
  };
}

function cordoned(node: Node, outage: Condition | undefined, { ago }: Run): Verdict {
  const { name } = node.metadata;
  const since = cordonedSince(node);
  return {
    severity: 'info',
    summary: outage
      ? `Node ${name} is cordoned and has been away for ${ago(outage.lastTransitionTime)}, as in a planned reboot.`
      : `Node ${name} is cordoned and takes no new pods.`,
    since,
    evidence: [
      since ? `It was cordoned ${ago(since)} ago.` : 'spec.unschedulable is true.',
      outage && describeCondition(outage),
    ],
    remedy: [uncordonStep(node, `the maintenance of node ${name} is over`)],
  };
}

export const nodeNotReady = defineCheck({
  ...NODE_CHECK,
  area: 'cluster',
  title: 'A node is down or under pressure',
  explanation: {
    detects:
      'A node whose Ready condition is not True, or that reports memory, disk or process pressure or no network. It says whether the kubelet is silent, or blames its container runtime or network plugin. What fails on it joins its incident.',
    why: 'Pods on a silent node still read Running, its volumes stay attached, and StatefulSet pods and VMs are not started elsewhere until it returns or is declared off.',
    lookAlikes:
      'A cordon alone is a notice. So is a cordoned node that went away minutes ago: that is a planned reboot. A node that is just joining is quiet, and any other that failed moments ago is an early finding.',
    remedy:
      'Check power, network, kubelet and containerd, with talosctl where the node runs Talos. Once the machine is known to be off, the out-of-service taint frees its pods and volumes; remove the taint when the node is back.',
    never:
      'Do not force-delete its pods while it may still run, delete the Node, or reboot a second node: etcd and DRBD can lose quorum.',
  },
  examines: [need(Node)],
  consults: [need(Pod), need(PersistentVolumeClaim), need(VirtualMachineInstance), ...CONTROLLER_NEEDS],
  subjects: ({ snapshot }) => snapshot.all(Node),
  examine(node, context) {
    const { age, limits } = context;
    const outage = nodeOutageOf(node);
    if (outage && isDown(node, context)) return fallen(node, outage, context);
    const pressures = pressuresOn(node);
    const lasting = pressures.filter(({ lastTransitionTime }) => age(lastTransitionTime) >= limits.pressure);
    if (lasting.length > 0) return strained(node, lasting, context);
    if (!isRebooting(node, context) && !isJoining(node, context)) {
      if (outage) return fallen(node, outage, context);
      if (pressures.length > 0) return strained(node, pressures, context);
    }
    return node.spec?.unschedulable ? cordoned(node, outage, context) : undefined;
  },
});
