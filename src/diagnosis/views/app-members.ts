import { STRIMZI_CLUSTER, STRIMZI_POOL } from '../../facts/applications/kafka.js';
import { inventoryOf, isRemote } from '../../resources/inventory.js';
import { Kafka, KafkaNodePool, OPERATOR_KINDS } from '../../resources/kinds/applications.js';
import { PersistentVolumeClaim } from '../../resources/kinds/storage.js';
import { ApplicationDefinition, WorkloadMonitor } from '../../resources/kinds/cozystack.js';
import { HelmRelease } from '../../resources/kinds/helm-release.js';
import { DataVolume, VirtualMachine, VirtualMachineInstance } from '../../resources/kinds/kubevirt.js';
import { SERVICE_KINDS } from '../../resources/kinds/services.js';
import { Machine } from '../../resources/kinds/tenant-clusters.js';
import { DaemonSet, Deployment, Job, Pod, ReplicaSet, StatefulSet } from '../../resources/kinds/workloads.js';
import { annotationOf, keyOf, labelOf, refOf } from '../../resources/object.js';
import type { KubeObject, ObjectRef, Referent } from '../../resources/object.js';
import { claimNamesOf } from '../../resources/pods.js';
import type { StoredApplication } from '../../snapshot/applications.js';
import { need } from '../../snapshot/needs.js';
import { applicationOf, childrenOf, labelledFor, ownersOf, withOwners } from '../../snapshot/relations.js';
import { derived } from '../../snapshot/snapshot.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { groupBy, present } from '../../support/collections.js';

export const MEMBER_NEEDS = [
  ...[HelmRelease, ApplicationDefinition, WorkloadMonitor, Pod, PersistentVolumeClaim],
  ...[Deployment, ReplicaSet, StatefulSet, DaemonSet, Job],
  ...[VirtualMachine, VirtualMachineInstance, DataVolume, KafkaNodePool],
  ...OPERATOR_KINDS,
  ...SERVICE_KINDS,
].map((kind) => need(kind));

/** One object of an application, and those beneath it. */
export interface Member {
  readonly ref: ObjectRef;
  /** Undefined when something names it, but it was not read or does not exist. */
  readonly object?: KubeObject;
  readonly children: Member[];
}

/** A hook is in no inventory and has no release's labels. It goes to the release with the longest name that starts its own. */
const hooksByRelease = derived((snapshot) =>
  groupBy(snapshot.all(Job), (job) => {
    const words = annotationOf(job, 'helm.sh/hook') ? job.metadata.name.split('-') : [];
    return words
      .map((_, dropped) =>
        snapshot.get(HelmRelease, job.metadata.namespace, words.slice(0, words.length - dropped).join('-')),
      )
      .find(Boolean);
  }),
);

/** What belongs beneath an object without being owned by it. */
function usedBy(snapshot: Snapshot, object: KubeObject): readonly Referent[] {
  const { namespace, name } = object.metadata;
  if (HelmRelease.is(object)) {
    // A remote release's inventory names objects of another cluster, which may have namesakes in this one.
    if (isRemote(object)) return [];
    const isTopmost = (labelled: KubeObject) => ownersOf(snapshot, labelled).length === 0 && !Pod.is(labelled);
    return [
      ...inventoryOf(object),
      ...labelledFor(snapshot, object).filter(isTopmost),
      ...(hooksByRelease(snapshot).get(object) ?? []),
    ];
  }
  if (Pod.is(object)) return claimNamesOf(object).map((claim) => PersistentVolumeClaim.ref(namespace, claim));
  if (VirtualMachine.is(object)) {
    return (object.spec?.template?.spec?.volumes ?? []).flatMap(({ dataVolume }) =>
      dataVolume?.name ? DataVolume.ref(namespace, dataVolume.name) : [],
    );
  }
  if (Kafka.is(object)) return snapshot.withLabel(KafkaNodePool, namespace, STRIMZI_CLUSTER, name);
  if (KafkaNodePool.is(object)) {
    const matchLabels = { [STRIMZI_CLUSTER]: labelOf(object, STRIMZI_CLUSTER) ?? '', [STRIMZI_POOL]: name };
    return snapshot.select(Pod, namespace, { matchLabels });
  }
  return Machine.is(object) ? present([snapshot.get(VirtualMachine, namespace, name)]) : [];
}

const applicationKey = ({ kind, name, namespace }: { kind: string; name: string; namespace?: string }) =>
  `${namespace}/${kind}/${name}`;

const byApplication = derived((snapshot) =>
  groupBy(snapshot.objects, (object) => {
    const application = applicationOf(snapshot, object);
    return application && applicationKey(application);
  }),
);

function monitoredPods(snapshot: Snapshot, monitor: KubeObject | undefined): readonly Pod[] {
  const matchLabels = (WorkloadMonitor.is(monitor) && monitor.spec?.selector) || {};
  return Object.keys(matchLabels).length > 0 ? snapshot.select(Pod, monitor?.metadata.namespace, { matchLabels }) : [];
}

export const flatten = (member: Member): Member[] => [member, ...member.children.flatMap(flatten)];

/** An application's release with all beneath it, each object once. */
export function membersOf(snapshot: Snapshot, application: StoredApplication): Member {
  const placed = new Map<string, Member>();
  const add = (referent: Referent): Member => {
    const member = { ref: refOf(referent), object: snapshot.find(referent), children: [] };
    placed.set(keyOf(referent), member);
    return member;
  };
  const isNew = (referent: Referent) => !placed.has(keyOf(referent));
  const grow = (parent: Member, referents: readonly Referent[]) => {
    for (const referent of referents) {
      if (!isNew(referent)) continue;
      const member = add(referent);
      parent.children.push(member);
      expand(member);
    }
  };
  const expand = (member: Member) => {
    const used = member.object ? usedBy(snapshot, member.object) : [];
    // So that a claim stands under its disk or its pod, and not beside it.
    const claimsLast = (a: Referent, b: Referent) =>
      Number(a.kind === PersistentVolumeClaim.kind) - Number(b.kind === PersistentVolumeClaim.kind);
    grow(member, [...used, ...childrenOf(snapshot, member.ref)].sort(claimsLast));
  };
  const root = add(application.release);
  expand(root);

  // An owner of a kind that is not read breaks the chain; labels and monitors still tell whose a pod is.
  const strays = [
    ...[...placed.values()].flatMap(({ object }) => monitoredPods(snapshot, object)),
    ...(byApplication(snapshot).get(applicationKey(application)) ?? []),
  ];
  for (const stray of strays.sort((a, b) => Number(Pod.is(b)) - Number(Pod.is(a)))) {
    if (isNew(stray)) grow(root, [withOwners(snapshot, stray).filter(isNew).at(-1) ?? stray, stray]);
  }
  return root;
}
