import { logAbout } from '../../facts/controllers/controller.js';
import { fullSubnetsOf } from '../../facts/network/address-space.js';
import { CNI_AGENTS, KUBE_OVN } from '../../facts/network/controllers.js';
import {
  NETWORK_NEEDS,
  pluginNamespaceOf,
  unreadyAgentsOn,
  unreadyCentralPods,
} from '../../facts/network/network-agents.js';
import { BLAMES_CONTROLLER, complaintOf, sandboxEventOf, waitingByNode } from '../../facts/network/sandboxes.js';
import { CONTROLLER_NEEDS, isBuiltIn, resourceFor, workloadOf } from '../../facts/pods/workloads.js';
import { sandboxSteps } from '../../remedies/network/sandboxes.js';
import { conditionOf } from '../../resources/conditions.js';
import { Subnet } from '../../resources/kinds/kube-ovn.js';
import { Node } from '../../resources/kinds/node.js';
import { Deployment, Pod } from '../../resources/kinds/workloads.js';
import { pathOf } from '../../resources/object.js';
import { creatingSince, podState } from '../../resources/pods.js';
import { WARNING_EVENTS } from '../../snapshot/events.js';
import { need } from '../../snapshot/needs.js';
import { unique } from '../../support/collections.js';
import { earliest } from '../../support/time.js';
import { listOf } from '../../support/words.js';
import { fallenNodeLink } from '../../verdicts/nodes/fallen-node.js';
import { groupByOwner, servedBy } from '../../verdicts/pods/pod-findings.js';
import { findingsOn } from '../../verdicts/verdict.js';
import type { Context } from '../../verdicts/verdict.js';
import { defineCheck } from '../check.js';

type NetworkContext = Context<'stuck' | 'wholeNode'>;

/** The pods that wait on a node. Young ones count only while none is overdue, and only if a plugin has refused them. */
function stuckOn(node: string, { snapshot, age, limits }: NetworkContext) {
  const returned = conditionOf(snapshot.get(Node, undefined, node), 'Ready')?.lastTransitionTime;
  if (returned && age(returned) < limits.stuck) return [];
  const waiting = waitingByNode(snapshot).get(node) ?? [];
  const overdue = waiting.filter((pod) => age(creatingSince(pod)) >= limits.stuck);
  return overdue.length > 0 ? overdue : waiting.filter((pod) => sandboxEventOf(snapshot, pod));
}

/** The logs of whoever refused the pod: the controller for an address, else the plugin's agent on the node. */
function logsFor(pod: Pod, complaint = '') {
  const agent = CNI_AGENTS.find(({ namespace }) => namespace === pluginNamespaceOf(complaint));
  return [
    BLAMES_CONTROLLER.test(complaint) && logAbout(pod, KUBE_OVN),
    agent && logAbout(pod, agent, pod.spec?.nodeName),
  ];
}

export const podNetworkFailed = defineCheck({
  id: 'pod-network-failed',
  area: 'cluster',
  title: 'New pods get no network',
  explanation: {
    detects:
      "Pods stuck in ContainerCreating because their sandbox cannot be set up. Several on one node are one critical finding on that node; otherwise each pod's owner is reported.",
    why: 'Running pods keep their network, so the node looks healthy while nothing new can start on it, VMs included.',
    lookAlikes:
      'Sandbox errors on pods that have since started, a sandbox that was killed for memory or lacks its image, and a node that came back minutes ago.',
    remedy:
      'Recreate a lone pod. For a whole node, repair or restart its Multus, Cilium or Kube-OVN pod; for all nodes, look at ovn-central and kube-ovn-controller.',
    never: "Do not begin by wiping the OVN database: it holds every pod's and VM's port.",
  },
  examines: [need(Pod)],
  consults: [WARNING_EVENTS, need(Node), need(Subnet), ...CONTROLLER_NEEDS, ...NETWORK_NEEDS],
  thresholds: {
    stuck: { default: '5m', meaning: 'How long a pod may wait for its network, also after its node came back.' },
    wholeNode: { default: 3, meaning: 'How many such pods on one node make it the fault of the node.' },
  },
  // One pod stands for a whole node.
  subjects: (context) =>
    [...waitingByNode(context.snapshot).keys()].flatMap((node) => {
      const stuck = stuckOn(node, context);
      return stuck.length >= context.limits.wholeNode ? stuck.slice(0, 1) : stuck;
    }),
  examine(pod, context) {
    const { snapshot, limits } = context;
    const node = pod.spec?.nodeName ?? '';
    const byNode = waitingByNode(snapshot);
    const neighbours = stuckOn(node, context);
    const isWholeNode = neighbours.length >= limits.wholeNode;
    const pods = isWholeNode ? neighbours : [pod];
    const complaints = unique(pods.map((one) => complaintOf(one, snapshot)));
    const agents = unreadyAgentsOn(snapshot, node);
    const blamesOvn = agents.length === 0 && complaints.some((text) => BLAMES_CONTROLLER.test(text ?? ''));
    const culprits = [...agents, ...(byNode.size > 1 || blamesOvn ? unreadyCentralPods(snapshot) : [])];
    const since = earliest(pods.map(creatingSince));
    const waited = context.ago(since);
    const subnets = blamesOvn ? fullSubnetsOf(snapshot, pod) : [];
    const workload = workloadOf(snapshot, pod);
    const remedy = sandboxSteps(pod, isWholeNode, culprits[0], snapshot);
    return {
      resource: isWholeNode ? Node.ref(undefined, node) : resourceFor(workload, pods),
      severity: isWholeNode ? 'critical' : 'warning',
      summary: isWholeNode
        ? `Node ${node} cannot give pods a network: ${pods.length} are stuck in ContainerCreating, the oldest for ${waited}.`
        : `Pod ${pathOf(pod)} has waited ${waited} for its network on node ${node}.`,
      since,
      grace: limits.stuck,
      logs: logsFor(pod, complaints[0]),
      evidence: [
        complaints[0],
        ...culprits.map((culprit) => `Pod ${pathOf(culprit)}: ${podState(culprit)}`),
        isWholeNode && `Waiting: ${listOf(pods.map(pathOf), 3)}.`,
        byNode.size > 1 && `Pods wait for their network on ${byNode.size} nodes.`,
      ],
      covers: pods,
      causes: [
        fallenNodeLink(snapshot, node),
        ...subnets.map((subnet) => findingsOn(subnet, 'addresses-low')),
        blamesOvn && findingsOn(Deployment.ref(KUBE_OVN.namespace, 'ovn-central'), 'ovn-quorum'),
        ...culprits.map((culprit) => findingsOn(culprit, 'pods-failing')),
      ],
      symptoms: servedBy(snapshot, pods),
      remedy,
      group: isWholeNode || isBuiltIn(workload) ? undefined : groupByOwner(workload, 'get no network', remedy),
    };
  },
});
