import { KUBE_OVN } from '../../facts/network/controllers.js';
import { agentsOn, pluginNamespaceOf } from '../../facts/network/network-agents.js';
import { BLAMES_CONTROLLER, complaintOf } from '../../facts/network/sandboxes.js';
import { isBuiltIn, workloadOf } from '../../facts/pods/workloads.js';
import type { Pod } from '../../resources/kinds/workloads.js';
import { nameOf } from '../../resources/object.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import type { Maybe } from '../../support/collections.js';
import { deleteObject } from '../changes.js';
import { inspect } from '../pods/inspect.js';
import { describe, list, showLogs } from '../reads.js';
import { step } from '../step.js';
import type { Step } from '../step.js';
import { untilResolved } from '../waits.js';

export function sandboxSteps(
  pod: Pod,
  isWholeNode: boolean,
  culprit: Pod | undefined,
  snapshot: Snapshot,
): Maybe<Step>[] {
  const node = pod.spec?.nodeName;
  const complaint = complaintOf(pod, snapshot) ?? '';
  const namespace = pluginNamespaceOf(complaint);
  const lacksAddress = !culprit && BLAMES_CONTROLLER.test(complaint);
  const isPlugin = ({ metadata }: Pod) =>
    metadata.namespace === namespace && (namespace !== KUBE_OVN.namespace || metadata.name.startsWith('kube-ovn-cni-'));
  const agent = culprit ?? agentsOn(snapshot, node).find(isPlugin);
  const workload = workloadOf(snapshot, pod);
  const renewal = isWholeNode
    ? !lacksAddress &&
      agent &&
      workloadOf(snapshot, agent).owner.kind === 'DaemonSet' &&
      step(
        `Restart the network agent ${nameOf(agent)}. Traffic of the running pods on node ${node} may pause.`,
        deleteObject(agent),
      )
    : !culprit &&
      isBuiltIn(workload) &&
      workload.owner.kind !== 'Job' &&
      step(
        `Delete ${nameOf(pod)}, which never started, so that it is made anew with a new address.`,
        deleteObject(pod),
      );
  return [
    step(`Read the network plugin's whole message in the events of ${nameOf(pod)}.`, describe(pod)),
    lacksAddress &&
      step(
        `Read why ${KUBE_OVN.name} gives ${nameOf(pod)} no address: its subnet may be full.`,
        showLogs(KUBE_OVN.namespace, KUBE_OVN.labels, { container: KUBE_OVN.container }),
      ),
    agent
      ? step(`See what ${nameOf(agent)} says.`, inspect(agent))
      : step(
          `Look at the network pods on node ${node}.`,
          list('pods', namespace)`-o wide --field-selector spec.nodeName=${node}`,
        ),
    renewal,
    renewal && step(`Wait until the pods on node ${node} have their network.`, untilResolved(5)),
  ];
}
