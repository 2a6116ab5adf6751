import { isReady } from '../../resources/conditions.js';
import { Pod } from '../../resources/kinds/workloads.js';
import { isFinished } from '../../resources/pods.js';
import { need } from '../../snapshot/needs.js';
import { derived } from '../../snapshot/snapshot.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { groupBy } from '../../support/collections.js';
import { KUBE_OVN_NAMESPACE } from '../cluster/backend.js';
import { workloadOf } from '../pods/workloads.js';

const MULTUS_NAMESPACE = 'cozy-multus';
const CILIUM_NAMESPACE = 'cozy-cilium';
const NAMESPACES = [MULTUS_NAMESPACE, CILIUM_NAMESPACE, KUBE_OVN_NAMESPACE];
export const NETWORK_NEEDS = NAMESPACES.map((namespace) => need(Pod, { namespace }));

const CENTRAL = /^(ovn-central|kube-ovn-controller)-/;
// They share those namespaces, but no pod's network passes through them.
const BYSTANDERS = /^(kube-ovn-(webhook|pinger|monitor|plunger)|kubeovn-|cilium-(operator|envoy)|hubble)/;

const networkPods = derived((snapshot) =>
  NAMESPACES.flatMap((namespace) => snapshot.inNamespace(Pod, namespace)).filter(
    (pod) => !isFinished(pod) && !BYSTANDERS.test(pod.metadata.name) && workloadOf(snapshot, pod).owner.kind !== 'Job',
  ),
);

const agentsByNode = derived((snapshot) =>
  groupBy(networkPods(snapshot), (pod) => (CENTRAL.test(pod.metadata.name) ? undefined : pod.spec?.nodeName)),
);

/** The pods of Multus, Cilium and Kube-OVN that wire up one node. */
export const agentsOn = (snapshot: Snapshot, node: string | undefined): readonly Pod[] =>
  agentsByNode(snapshot).get(node ?? '') ?? [];

/** The namespace of the plugin that a sandbox error comes from. Multus calls the others and wraps what they say. */
export function pluginNamespaceOf(complaint: string): string {
  const named = [...complaint.matchAll(/(?:plugin type=|container to network )\\*"([\w-]+)/g)];
  const plugin = named.at(-1)?.[1] ?? complaint;
  if (/cilium/i.test(plugin)) return CILIUM_NAMESPACE;
  return /multus/.test(plugin) ? MULTUS_NAMESPACE : KUBE_OVN_NAMESPACE;
}

export const unreadyAgentsOn = (snapshot: Snapshot, node: string | undefined): Pod[] =>
  agentsOn(snapshot, node).filter((pod) => !isReady(pod));

/** The unready pods of the OVN database and controller, which serve every node. */
export const unreadyCentralPods = derived((snapshot) =>
  networkPods(snapshot).filter((pod) => CENTRAL.test(pod.metadata.name) && !isReady(pod)),
);
