import { KUBE_OVN_NAMESPACE } from '../../facts/cluster/backend.js';
import {
  agentsOn,
  NETWORK_NEEDS,
  pluginNamespaceOf,
  unreadyAgentsOn,
  unreadyCentralPods,
} from '../../facts/network/network-agents.js';
import { isBuiltIn, resourceFor, workloadOf } from '../../facts/pods/workloads.js';
import { on } from '../../remedies/on.js';
import { inspect } from '../../remedies/pods/inspect.js';
import { describe } from '../../remedies/reads.js';
import { disruptive, step } from '../../remedies/step.js';
import type { Step } from '../../remedies/step.js';
import { conditionOf } from '../../resources/conditions.js';
import { Node } from '../../resources/kinds/node.js';
import { Pod } from '../../resources/kinds/workloads.js';
import { pathOf } from '../../resources/object.js';
import { creatingSince, podState } from '../../resources/pods.js';
import { WARNING_EVENTS, warningsAbout } from '../../snapshot/events.js';
import { need } from '../../snapshot/needs.js';
import { derived } from '../../snapshot/snapshot.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { groupBy, unique } from '../../support/collections.js';
import type { Maybe } from '../../support/collections.js';
import { kubectl } from '../../support/shell.js';
import { earliest } from '../../support/time.js';
import { listOf } from '../../support/words.js';
import { fallenNodeLink } from '../../verdicts/nodes/fallen-node.js';
import { groupByOwner, servedBy } from '../../verdicts/pods/pod-findings.js';
import { findingsOn } from '../../verdicts/verdict.js';
import type { Context } from '../../verdicts/verdict.js';
import { defineCheck } from '../check.js';

type NetworkContext = Context<'stuck' | 'wholeNode'>;

// Kube-OVN's controller hands out addresses; the node's agent only waits for them.
const BLAMES_CONTROLLER = /no address allocated|kube-ovn-controller/;

/** The plugin's own words, after the sandbox id that makes each message unique. */
const withoutSandboxId = (message: string) => message.replace(/^.*?sandbox (?:"[0-9a-f]+"|\S+\([0-9a-f]+\)): /s, '');

function complaintOf(pod: Pod, snapshot: Snapshot): string | undefined {
  const warnings = warningsAbout(snapshot, pod).filter(({ reason }) => reason !== 'FailedScheduling');
  const event = warnings.find(({ reason }) => reason === 'FailedCreatePodSandBox' || reason === 'NetworkNotReady');
  if (event) return `${event.reason}: ${withoutSandboxId(event.message ?? '')}`;
  // Without events, a pod that has no sandbox beside a broken network agent tells the same.
  const isSuspect =
    warnings.length === 0 && !pod.spec?.hostNetwork && unreadyAgentsOn(snapshot, pod.spec?.nodeName).length > 0;
  return isSuspect ? 'No event says why, but a network agent on the node is not ready.' : undefined;
}

const waitingByNode = derived((snapshot) =>
  groupBy(
    snapshot.all(Pod).filter((pod) => creatingSince(pod) && complaintOf(pod, snapshot)),
    ({ spec }) => spec?.nodeName,
  ),
);

function stuckOn(node: string, { snapshot, age, limits }: NetworkContext): Pod[] {
  const changed = conditionOf(snapshot.get(Node, undefined, node), 'Ready')?.lastTransitionTime;
  if (changed && age(changed) < limits.stuck) return [];
  return (waitingByNode(snapshot).get(node) ?? []).filter((pod) => age(creatingSince(pod)) >= limits.stuck);
}

function remedyFor(pod: Pod, isWholeNode: boolean, culprit: Pod | undefined, snapshot: Snapshot): Maybe<Step>[] {
  const node = pod.spec?.nodeName;
  const complaint = complaintOf(pod, snapshot) ?? '';
  const namespace = pluginNamespaceOf(complaint);
  const lacksAddress = !culprit && BLAMES_CONTROLLER.test(complaint);
  const isPlugin = ({ metadata }: Pod) =>
    metadata.namespace === namespace && (namespace !== KUBE_OVN_NAMESPACE || metadata.name.startsWith('kube-ovn-cni-'));
  const agent = culprit ?? agentsOn(snapshot, node).find(isPlugin);
  const workload = workloadOf(snapshot, pod);
  return [
    step("Read the plugin's whole message.", describe(pod)),
    lacksAddress &&
      step(
        "Read why Kube-OVN's controller gives it no address: its subnet may be full.",
        kubectl`-n ${KUBE_OVN_NAMESPACE} logs -l app=kube-ovn-controller --tail=50`,
      ),
    agent
      ? step(`See what ${agent.metadata.name} says.`, inspect(agent))
      : step(
          "Look at the node's network pods.",
          kubectl`-n ${namespace} get pods -o wide --field-selector spec.nodeName=${node}`,
        ),
    !isWholeNode &&
      !culprit &&
      isBuiltIn(workload) &&
      workload.owner.kind !== 'Job' &&
      step(
        'Have the pod made anew, with a new address. It never started, so nothing is interrupted.',
        on(pod, 'delete')`--wait=false`,
      ),
    isWholeNode &&
      !lacksAddress &&
      agent &&
      workloadOf(snapshot, agent).owner.kind === 'DaemonSet' &&
      disruptive(
        "Restart that network pod. Traffic of the node's running pods may pause.",
        on(agent, 'delete')`--wait=false`,
      ),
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
    lookAlikes: 'Sandbox errors on pods that have since started, and a node that came back minutes ago.',
    remedy:
      'Recreate a lone pod. For a whole node, repair or restart its Multus, Cilium or Kube-OVN pod; for all nodes, look at ovn-central and kube-ovn-controller.',
    never: "Do not begin by wiping the OVN database: it holds every pod's and VM's port.",
  },
  examines: [need(Pod)],
  consults: [WARNING_EVENTS, need(Node), ...NETWORK_NEEDS],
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
    const waited = context.ago(earliest(pods.map(creatingSince)));
    const workload = workloadOf(snapshot, pod);
    const remedy = remedyFor(pod, isWholeNode, culprits[0], snapshot);
    return {
      resource: isWholeNode ? Node.ref(undefined, node) : resourceFor(workload, pods),
      severity: isWholeNode ? 'critical' : 'warning',
      summary: isWholeNode
        ? `Node ${node} cannot give pods a network: ${pods.length} are stuck in ContainerCreating, the oldest for ${waited}.`
        : `Pod ${pathOf(pod)} has waited ${waited} for its network on node ${node}.`,
      evidence: [
        complaints[0],
        ...culprits.map((culprit) => `Pod ${pathOf(culprit)}: ${podState(culprit)}`),
        isWholeNode && `Waiting: ${listOf(pods.map(pathOf), 3)}.`,
        byNode.size > 1 && `Pods wait for their network on ${byNode.size} nodes.`,
      ],
      covers: pods,
      causes: [fallenNodeLink(snapshot, node), ...culprits.map((culprit) => findingsOn(culprit, 'pods-failing'))],
      symptoms: servedBy(snapshot, pods),
      remedy,
      group: isWholeNode || isBuiltIn(workload) ? undefined : groupByOwner(workload, 'get no network', remedy),
    };
  },
});
