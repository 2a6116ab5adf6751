import { isReady } from '../../resources/conditions.js';
import { Node } from '../../resources/kinds/node.js';
import { ETCD_MEMBER_OF, EtcdCluster } from '../../resources/kinds/tenant-clusters.js';
import { LegacyEtcdCluster } from '../../resources/kinds/upgrade.js';
import { Pod, StatefulSet } from '../../resources/kinds/workloads.js';
import { isControlPlane } from '../../resources/nodes.js';
import type { KubeObject } from '../../resources/object.js';
import { isJobPod } from '../../resources/pods.js';
import { ownedBy } from '../../snapshot/relations.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { isServing } from '../pods/readiness.js';
import { podsOn } from '../pods/workloads.js';
import { nodeOf } from './outages.js';

/** Who is left of a set of members while one node is away. */
export interface Quorum {
  readonly members: number;
  readonly left: number;
  /** A clause for each member elsewhere that cannot be counted on. */
  readonly absent: readonly string[];
}

export const majorityOf = (members: number): number => Math.floor(members / 2) + 1;

export const survives = ({ members, left }: Quorum): boolean => left >= majorityOf(members);

/** A cordoned node counts as away: somebody is about to take it. */
export const absenceOf = (node: Node): 'not Ready' | 'cordoned' | undefined =>
  !isReady(node) ? 'not Ready' : node.spec?.unschedulable ? 'cordoned' : undefined;

/** Why a pod cannot be counted on, as a clause. */
export function absenceOfPod(snapshot: Snapshot, pod: Pod): string | undefined {
  const node = nodeOf(snapshot, pod);
  const absence = node && absenceOf(node);
  if (absence) return `${pod.metadata.name} is on node ${node.metadata.name}, which is ${absence}`;
  return isServing(pod) ? undefined : `${pod.metadata.name} is not Ready`;
}

export const isOn = (node: Node, pod: Pod | undefined): boolean => pod?.spec?.nodeName === node.metadata.name;

export function quorumOfPods(snapshot: Snapshot, pods: readonly Pod[], wanted: number, without: Node): Quorum {
  const others = pods.filter((pod) => !isOn(without, pod));
  const absent = others.flatMap((pod) => absenceOfPod(snapshot, pod) ?? []);
  const lacking = wanted > pods.length ? [`no pod exists for ${wanted - pods.length} of the ${wanted}`] : [];
  return {
    members: Math.max(wanted, pods.length),
    left: others.length - absent.length,
    absent: [...absent, ...lacking],
  };
}

/** Talos runs etcd outside Kubernetes, so a member is judged by its node and by the API server that uses it. */
export function controlPlaneWithout(snapshot: Snapshot, without: Node): Quorum {
  const members = snapshot.all(Node).filter(isControlPlane);
  const coreOf = ({ metadata }: Node) =>
    podsOn(snapshot, metadata.name).filter(
      (pod) => pod.metadata.namespace === 'kube-system' && /^(kube-apiserver|etcd)-/.test(pod.metadata.name),
    );
  // Talos makes its static pods anew after a boot, and k3s has none.
  const hasPods = snapshot.knowsAll(Pod, { namespace: 'kube-system' }) && members.some((one) => coreOf(one).length > 0);
  const absent = members.flatMap((node) => {
    if (node === without) return [];
    const { name } = node.metadata;
    const down = coreOf(node).find((pod) => !isServing(pod));
    if (absenceOf(node)) return `node ${name} is ${absenceOf(node)}`;
    if (hasPods && coreOf(node).length === 0) return `node ${name} has no API server pod`;
    return down ? `pod ${down.metadata.name} is not Ready` : [];
  });
  return { members: members.length, left: members.length - 1 - absent.length, absent };
}

/** The tenants' etcds of either operator, with their members' pods. */
export function etcdsOf(snapshot: Snapshot): { etcd: KubeObject; pods: readonly Pod[]; wanted: number }[] {
  const current = snapshot.all(EtcdCluster).map((etcd) => ({
    etcd,
    pods: snapshot
      .withLabel(Pod, etcd.metadata.namespace, ETCD_MEMBER_OF, etcd.metadata.name)
      .filter((pod) => !isJobPod(pod)),
    wanted: etcd.spec?.replicas ?? 3,
  }));
  const legacy = snapshot.all(LegacyEtcdCluster).map((etcd) => {
    const { namespace, name } = etcd.metadata;
    const wanted = snapshot.get(StatefulSet, namespace, name)?.spec?.replicas ?? 3;
    return { etcd, pods: ownedBy(snapshot, StatefulSet.ref(namespace, name), Pod), wanted };
  });
  return [...current, ...legacy];
}
