import { ETCD_MEMBER_OF, EtcdCluster } from '../../resources/kinds/tenant-clusters.js';
import { DaemonSet, Deployment, Job, Pod, ReplicaSet, StatefulSet } from '../../resources/kinds/workloads.js';
import { isDeleting, keyOf, labelOf, refOf } from '../../resources/object.js';
import type { KubeObject, ObjectRef, Referent } from '../../resources/object.js';
import { claimNamesOf, isFinished } from '../../resources/pods.js';
import { need } from '../../snapshot/needs.js';
import { ownerRefs } from '../../snapshot/relations.js';
import { derived } from '../../snapshot/snapshot.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { getOrAdd, groupBy } from '../../support/collections.js';
import { isServing } from './readiness.js';

const CONTROLLER_KINDS = [Deployment, StatefulSet, DaemonSet, Job, ReplicaSet] as const;
export const CONTROLLER_NEEDS = CONTROLLER_KINDS.map((kind) => need(kind));

/** The pods that one owner keeps running. A pod without an owner is its own. */
export interface Workload {
  readonly owner: ObjectRef;
  /** The owner, if it was read. */
  readonly object?: KubeObject;
  readonly pods: Pod[];
  readonly replicaSets: ReplicaSet[];
}

function ownerOf(snapshot: Snapshot, member: Pod | ReplicaSet): ObjectRef {
  const { namespace } = member.metadata;
  const [owner] = ownerRefs(snapshot, member);
  const etcd = (!owner || owner.kind === 'EtcdMember') && labelOf(member, ETCD_MEMBER_OF);
  if (etcd) return EtcdCluster.ref(namespace, etcd);
  // A static pod names its node as its owner.
  if (!owner || owner.kind === 'Node') return refOf(member);
  if (owner.kind !== ReplicaSet.kind || !Pod.is(member)) return owner;
  const replicaSet = snapshot.get(ReplicaSet, namespace, owner.name);
  if (replicaSet) return ownerOf(snapshot, replicaSet);
  const suffix = `-${labelOf(member, 'pod-template-hash')}`;
  return owner.name.endsWith(suffix) ? Deployment.ref(namespace, owner.name.slice(0, -suffix.length)) : owner;
}

const index = derived((snapshot) => {
  const byOwner = new Map<string, Workload>();
  const byMember = new Map<KubeObject, Workload>();
  const join = (member: KubeObject, owner: ObjectRef) => {
    const make = () => ({ owner, object: snapshot.find(owner), pods: [], replicaSets: [] });
    const workload = getOrAdd<string, Workload>(byOwner, keyOf(owner), make);
    byMember.set(member, workload);
    return workload;
  };
  for (const kind of [Deployment, StatefulSet, DaemonSet, Job])
    for (const controller of snapshot.all<KubeObject>(kind)) join(controller, refOf(controller));
  for (const set of snapshot.all(ReplicaSet)) join(set, ownerOf(snapshot, set)).replicaSets.push(set);
  for (const pod of snapshot.all(Pod)) join(pod, ownerOf(snapshot, pod)).pods.push(pod);
  return { all: [...byOwner.values()], byMember };
});

/** The workload of a pod, a ReplicaSet or a built-in controller. */
export const workloadOf = (snapshot: Snapshot, member: KubeObject): Workload =>
  index(snapshot).byMember.get(member) ?? { owner: refOf(member), object: member, pods: [], replicaSets: [] };

export const isBuiltIn = ({ owner }: Workload): boolean =>
  CONTROLLER_KINDS.some(({ kind, apiVersion }) => owner.kind === kind && owner.apiVersion === apiVersion);

/** One object for each workload: its built-in controller if that was read, else a member. */
export const workloadHeads = (snapshot: Snapshot): KubeObject[] =>
  index(snapshot).all.flatMap(
    (workload) =>
      (isBuiltIn(workload) ? workload.object : undefined) ?? workload.pods[0] ?? workload.replicaSets[0] ?? [],
  );

/** What a finding about these pods is filed under. An operator's own object is left to the checks that understand it. */
export const resourceFor = (workload: Workload, pods: readonly Pod[]): Referent =>
  isBuiltIn(workload) ? workload.owner : (pods[0] ?? workload.owner);

export const isLive = (pod: Pod): boolean => !isFinished(pod) && !isDeleting(pod);

/** A built-in controller's own count. Undefined for other objects. */
export function replicasOf(
  object: KubeObject | undefined,
): { wanted: number; made: number; ready: number } | undefined {
  if (DaemonSet.is(object)) {
    const { desiredNumberScheduled: wanted = 0, currentNumberScheduled, numberReady: ready = 0 } = object.status ?? {};
    return { wanted, made: currentNumberScheduled ?? ready, ready };
  }
  if (!Deployment.is(object) && !StatefulSet.is(object) && !ReplicaSet.is(object)) return undefined;
  const { replicas, readyReplicas: ready = 0 } = object.status ?? {};
  return { wanted: object.spec?.replicas ?? 1, made: replicas ?? ready, ready };
}

export function readinessOf({ object, pods }: Workload): { wanted: number; ready: number } {
  const counted = replicasOf(object);
  const ready = pods.filter(isServing).length;
  return {
    wanted: counted?.wanted ?? pods.filter((pod) => !isFinished(pod)).length,
    ready: Math.max(ready, counted?.ready ?? 0),
  };
}

const byNode = derived((snapshot) => groupBy(snapshot.all(Pod), (pod) => pod.spec?.nodeName));

export const podsOn = (snapshot: Snapshot, node: string | undefined): readonly Pod[] =>
  byNode(snapshot).get(node ?? '') ?? [];

const byClaim = derived((snapshot) => {
  const users = new Map<string, Pod[]>();
  for (const pod of snapshot.all(Pod).filter((one) => !isFinished(one)))
    for (const name of claimNamesOf(pod)) getOrAdd(users, `${pod.metadata.namespace}/${name}`, () => []).push(pod);
  return users;
});

/** The unfinished pods that mount a claim. */
export const podsUsing = (snapshot: Snapshot, { metadata }: KubeObject): readonly Pod[] =>
  byClaim(snapshot).get(`${metadata.namespace}/${metadata.name}`) ?? [];

export const wasScaledByHand = ({ metadata }: KubeObject): boolean =>
  metadata.managedFields?.some(
    ({ manager, subresource }) => subresource === 'scale' && manager?.startsWith('kubectl'),
  ) ?? false;
