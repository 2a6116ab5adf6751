import { cordonedSince, instancesOn } from '../../facts/nodes/occupancy.js';
import { isDown, NODE_CHECK, nodeOutageOf, podsDisplacedBy, pressuresOn } from '../../facts/nodes/outages.js';
import { podsOn } from '../../facts/pods/workloads.js';
import type { Run } from '../../facts/run.js';
import { describe } from '../../remedies/reads.js';
import { disruptive, step } from '../../remedies/step.js';
import { describeCondition } from '../../resources/conditions.js';
import { PersistentVolumeClaim } from '../../resources/kinds/storage.js';
import { Node } from '../../resources/kinds/node.js';
import { VirtualMachine, VirtualMachineInstance } from '../../resources/kinds/kubevirt.js';
import { LinstorSatellite } from '../../resources/kinds/linstor.js';
import { Pod } from '../../resources/kinds/workloads.js';
import { isDeleting, labelOf, pathOf } from '../../resources/object.js';
import type { Condition } from '../../resources/object.js';
import { isFinished } from '../../resources/pods.js';
import { need } from '../../snapshot/needs.js';
import { derived } from '../../snapshot/snapshot.js';
import { kubectl } from '../../support/shell.js';
import { earliest } from '../../support/time.js';
import { count, listOf } from '../../support/words.js';
import { servedBy } from '../../verdicts/pods/pod-findings.js';
import { findingsOn } from '../../verdicts/verdict.js';
import type { Verdict } from '../../verdicts/verdict.js';
import { defineCheck } from '../check.js';

const OUT_OF_SERVICE = 'node.kubernetes.io/out-of-service';

const controlPlane = derived((snapshot) =>
  snapshot.all(Node).filter((node) => labelOf(node, 'node-role.kubernetes.io/control-plane') !== undefined),
);

function fallen(node: Node, outage: Condition, { snapshot, namespace, ...run }: Run): Verdict {
  const { name } = node.metadata;
  const pods = podsOn(snapshot, name).filter((pod) => !isFinished(pod));
  const instances = instancesOn(snapshot, node);
  const displaced = podsDisplacedBy(snapshot, node);
  const terminating = pods.filter(isDeleting).length;
  const isSilent = outage.status !== 'False';
  const members = controlPlane(snapshot);
  return {
    severity: 'critical',
    summary: `Node ${name} ${isSilent ? 'has not reported' : 'has not been Ready'} for ${run.ago(outage.lastTransitionTime)}.`,
    evidence: [
      describeCondition(outage),
      pods.length > 0 &&
        `It holds ${count(pods.length, 'pod')}${namespace ? ' of those read' : ''}${terminating > 0 ? `; ${terminating} cannot finish terminating` : ''}.`,
      instances.length > 0 && `VMs on it: ${listOf(instances.map(pathOf), 3)}.`,
      displaced.length > 0 && `No other node can take ${listOf(displaced.map(pathOf), 3)}.`,
      members.includes(node) &&
        `It is a control-plane node; ${members.filter((one) => !nodeOutageOf(one)).length} of ${members.length} are Ready.`,
      node.spec?.unschedulable && 'It is cordoned, but has been away for longer than a reboot takes.',
      ...pressuresOn(node).map(describeCondition),
    ],
    hurts: [...pods, ...instances, ...displaced],
    symptoms: [
      findingsOn(LinstorSatellite.ref(undefined, name)),
      ...instances.map(({ metadata }) =>
        findingsOn(VirtualMachine.ref(metadata.namespace, metadata.name), 'vm-not-running'),
      ),
      ...servedBy(snapshot, [...pods, ...displaced]),
    ],
    remedy: [
      step(
        isSilent
          ? 'Check its power, its network and its kubelet from the console. Restart no other node meanwhile.'
          : 'Its kubelet answers: repair what it reports. Restart no other node meanwhile.',
        describe(node),
      ),
      step('See what is stranded on it.', kubectl`get pods -A -o wide --field-selector spec.nodeName=${name}`),
      isSilent &&
        !node.spec?.taints?.some(({ key }) => key === OUT_OF_SERVICE) &&
        disruptive(
          'Only once the machine is known to be powered off, release its pods and volumes to other nodes. If it still runs, two writers can corrupt a volume. Remove the taint when it is back.',
          kubectl`taint node ${name} ${OUT_OF_SERVICE}=nodeshutdown:NoExecute`,
        ),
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
    evidence: [
      ...pressures.map(describeCondition),
      evicted.length > 0 && `It has evicted ${listOf(evicted.map(pathOf), 3)}.`,
    ],
    hurts: evicted,
    remedy: [step('Find what it is short of and free or add that. Until then it turns new pods away.', describe(node))],
  };
}

export const nodeNotReady = defineCheck({
  ...NODE_CHECK,
  area: 'cluster',
  title: 'A node is down or under pressure',
  explanation: {
    detects:
      'A node whose Ready condition is not True, or that reports memory, disk or process pressure or no network. What fails on it joins its incident.',
    why: 'Pods on a silent node still read Running, its volumes stay attached, and StatefulSet pods and VMs are not started elsewhere until it returns or is declared off.',
    lookAlikes:
      'A cordon alone is a notice. So is a cordoned node that went away minutes ago: that is a planned reboot.',
    remedy:
      'Check power, network and kubelet. Once the machine is known to be off, the out-of-service taint frees its pods and volumes.',
    never:
      'Do not force-delete its pods while it may still run, delete the Node, or reboot a second node: etcd and DRBD can lose quorum.',
  },
  examines: [need(Node)],
  consults: [need(Pod), need(PersistentVolumeClaim), need(VirtualMachineInstance)],
  subjects: ({ snapshot }) => snapshot.all(Node),
  examine(node, context) {
    const { name } = node.metadata;
    const outage = nodeOutageOf(node);
    if (outage && isDown(node, context)) return fallen(node, outage, context);
    const pressures = pressuresOn(node).filter((one) => context.age(one.lastTransitionTime) >= context.limits.pressure);
    if (pressures.length > 0) return strained(node, pressures, context);
    if (!node.spec?.unschedulable) return undefined;
    const since = cordonedSince(node);
    return {
      severity: 'info',
      summary: outage
        ? `Node ${name} is cordoned and has been away for ${context.ago(outage.lastTransitionTime)}, as in a planned reboot.`
        : `Node ${name} is cordoned and takes no new pods.`,
      evidence: [
        since ? `It was cordoned ${context.ago(since)} ago.` : 'spec.unschedulable is true.',
        outage && describeCondition(outage),
      ],
      remedy: [step('When its maintenance is over, let it take pods again.', kubectl`uncordon ${name}`)],
    };
  },
});
