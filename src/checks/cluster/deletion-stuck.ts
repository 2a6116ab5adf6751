import {
  awaitedBy,
  beingDeleted,
  DELETION_THRESHOLDS,
  hooksOf,
  uninstallFailureOf,
  usersOfStore,
} from '../../facts/cluster/deletions.js';
import { controlPlaneOf, isBuiltInFinalizer } from '../../facts/cluster/finalizers.js';
import { isDown, nodeOf } from '../../facts/nodes/outages.js';
import { podsUsing, workloadOf } from '../../facts/pods/workloads.js';
import { capiCondition } from '../../facts/tenant-clusters/machines.js';
import { removalStep, restoreStep } from '../../remedies/cluster/finalizers.js';
import { describe } from '../../remedies/reads.js';
import { step } from '../../remedies/step.js';
import type { Step } from '../../remedies/step.js';
import { describeCondition } from '../../resources/conditions.js';
import { isRemote } from '../../resources/inventory.js';
import { KafkaTopic } from '../../resources/kinds/applications.js';
import { VolumeAttachment } from '../../resources/kinds/storage.js';
import { Namespace } from '../../resources/kinds/core.js';
import { PersistentVolumeClaim } from '../../resources/kinds/storage.js';
import { Node } from '../../resources/kinds/node.js';
import { HelmRelease } from '../../resources/kinds/helm-release.js';
import { VirtualMachineInstance } from '../../resources/kinds/kubevirt.js';
import { LinstorSatellite } from '../../resources/kinds/linstor.js';
import { DataStore, Machine, TenantControlPlane } from '../../resources/kinds/tenant-clusters.js';
import { Pod } from '../../resources/kinds/workloads.js';
import { nameOf, pathOf } from '../../resources/object.js';
import type { KubeObject } from '../../resources/object.js';
import { WARNING_EVENTS, warningsAbout } from '../../snapshot/events.js';
import { need } from '../../snapshot/needs.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { unique, uniqueBy } from '../../support/collections.js';
import type { Maybe } from '../../support/collections.js';
import { count, listOf } from '../../support/words.js';
import { holdUpsOf } from '../../verdicts/cluster/deletions.js';
import { etcdLinks, keeperLinks } from '../../verdicts/cluster/finalizers.js';
import { fallenNodeLink } from '../../verdicts/nodes/fallen-node.js';
import { groupByOwner } from '../../verdicts/pods/pod-findings.js';
import { findingsOn } from '../../verdicts/verdict.js';
import type { Context, Group, Link, Verdict } from '../../verdicts/verdict.js';
import { defineCheck } from '../check.js';

const nodeNameOf = (object: KubeObject) =>
  Pod.is(object) || VolumeAttachment.is(object)
    ? object.spec?.nodeName
    : VirtualMachineInstance.is(object)
      ? object.status?.nodeName
      : undefined;

/** Without its finalizer a claim's data, a running guest or a whole local installation would be cut loose. */
const mayLoseFinalizer = (object: KubeObject) =>
  HelmRelease.is(object)
    ? isRemote(object)
    : !/^(PersistentVolumeClaim|VolumeAttachment|VirtualMachine(Instance)?|Node|Linstor\w+)$/.test(object.kind);

function causesOf(object: KubeObject, snapshot: Snapshot): Maybe<Link>[] {
  return [
    fallenNodeLink(snapshot, nodeNameOf(object)),
    VolumeAttachment.is(object) &&
      findingsOn(LinstorSatellite.ref(undefined, object.spec?.nodeName ?? ''), 'storage-node-offline'),
    ...(TenantControlPlane.is(object) ? etcdLinks(snapshot, object.spec?.dataStore) : []),
    // A worker's node is drained through its cluster's API server.
    Machine.is(object) &&
      findingsOn(
        TenantControlPlane.ref(object.metadata.namespace, object.spec?.clusterName ?? ''),
        'cluster-control-plane-down',
      ),
    ...hooksOf(object).map((hook) => findingsOn(hook, 'pods-failing')),
    findingsOn(controlPlaneOf(object), 'cluster-control-plane-down'),
    ...(object.metadata.finalizers ?? []).flatMap((finalizer) => keeperLinks(finalizer, object)),
  ];
}

function remedyFor(
  object: KubeObject,
  awaited: readonly KubeObject[],
  finalizer: string | undefined,
  users: readonly TenantControlPlane[],
): Maybe<Step>[] {
  const [inner] = awaited;
  if (inner) return [step(`Find out why ${nameOf(inner)} does not go.`, describe(inner))];
  if (users.length > 0)
    return [
      step(
        `Keep it and its etcd: they hold the state of ${listOf(users.map(pathOf), 3)}. It goes by itself once no cluster uses it.`,
        describe(object),
      ),
    ];
  const node = nodeNameOf(object);
  const look = step(
    Pod.is(object) && node && !finalizer
      ? `Read why the kubelet on ${node} cannot stop it; a hung volume is the usual reason.`
      : 'Read its conditions and events.',
    describe(object),
  );
  if (!finalizer) return [look];
  const restore = controlPlaneOf(object)
    ? step('Bring back the tenant cluster that it installed into. The uninstall is then retried.')
    : uninstallFailureOf(object)
      ? step('Remove what makes the uninstall fail. It is retried.')
      : restoreStep(finalizer);
  return [look, restore, mayLoseFinalizer(object) && removalStep(object, finalizer)];
}

const groupByFinalizer = (namespace: string, finalizer: string): Group => ({
  key: `finalizer ${finalizer} in ${namespace}`,
  describe(members, run) {
    const first = members[0] && run.snapshot.find(members[0].resource);
    return {
      title: `${members.length} objects in ${namespace} cannot finish deleting: nothing removes finalizer ${finalizer}.`,
      explanation: 'The steps are for the first of them; each finding has its own.',
      remedy: (first && run.verdictOf('deletion-stuck', first)?.remedy) ?? [],
    };
  },
});

function isStuck(object: KubeObject, context: Context<'stuck'>): boolean {
  const { snapshot, age, limits } = context;
  if (age(object.metadata.deletionTimestamp) < limits.stuck) return false;
  // No pod on a fallen node can end, which that node's finding says for all of them.
  if (Pod.is(object)) return !isDown(nodeOf(snapshot, object), context);
  return !Namespace.is(object) && !(PersistentVolumeClaim.is(object) && podsUsing(snapshot, object).length > 0);
}

/** The condition in which Cluster API says what a Machine's deletion waits for. */
const drainOf = (object: KubeObject) =>
  Machine.is(object) ? (capiCondition(object, 'Deleting') ?? capiCondition(object, 'DrainingSucceeded')) : undefined;

function examine(object: KubeObject, context: Context<'stuck'>): Verdict {
  const { snapshot, ago } = context;
  const workload = Pod.is(object) ? workloadOf(snapshot, object) : undefined;
  const siblings = workload?.pods.filter((pod) => isStuck(pod, context)) ?? [object];
  const { namespace, deletionTimestamp, finalizers = [] } = object.metadata;
  const finalizer = finalizers.find((one) => !isBuiltInFinalizer(one));
  const awaited = awaitedBy(object, snapshot);
  const failure = uninstallFailureOf(object);
  const [event] = warningsAbout(snapshot, object);
  const node = nodeNameOf(object);
  const controlPlane = controlPlaneOf(object);
  const users = usersOfStore(object, snapshot);
  const drain = drainOf(object);
  const remedy = remedyFor(object, awaited, finalizer, users);
  const waitsFor =
    listOf(unique([...awaited, ...users]).map(nameOf), 1) ||
    (finalizers.length > 0
      ? `finalizer ${finalizer ?? finalizers[0]}`
      : node
        ? `the kubelet on ${node}`
        : 'its controller');
  return {
    severity: 'warning',
    summary: `${nameOf(object)} has been deleting for ${ago(deletionTimestamp)} and waits for ${waitsFor}.`,
    evidence: [
      failure && describeCondition(failure),
      drain && describeCondition(drain),
      VolumeAttachment.is(object) && object.status?.detachError?.message,
      controlPlane &&
        `It uninstalls from tenant cluster ${controlPlane.name}${snapshot.isMissing(TenantControlPlane, namespace, controlPlane.name) ? ', whose control plane no longer exists' : ''}.`,
      finalizers.length > 0 && `Finalizers left: ${finalizers.join(', ')}.`,
      !failure && event && `${event.reason}: ${event.message}`,
      siblings.length > 1 && `${count(siblings.length, 'pod')} of its owner are stuck terminating.`,
      finalizers.length === 0 && `It was due to be gone at ${deletionTimestamp}.`,
    ],
    columns: { object: `${object.kind} ${object.metadata.name}`, deleting: ago(deletionTimestamp) },
    covers: siblings,
    causes: [
      ...holdUpsOf(
        awaited.flatMap((inner) => [inner, ...(PersistentVolumeClaim.is(inner) ? awaitedBy(inner, snapshot) : [])]),
        snapshot,
      ),
      ...siblings.flatMap((one) => causesOf(one, snapshot)),
    ],
    symptoms: [failure && findingsOn(object, 'release-failed')],
    remedy,
    group:
      namespace && finalizer && !failure
        ? groupByFinalizer(namespace, finalizer)
        : workload && groupByOwner(workload, 'cannot finish terminating', remedy),
  };
}

export const deletionStuck = defineCheck({
  id: 'deletion-stuck',
  area: 'cluster',
  title: 'An object cannot finish deleting',
  explanation: {
    detects:
      'Any object that was read and has long been marked for deletion. It is followed to the innermost object that it waits for, and from there to a fallen node, etcd or control plane.',
    why: 'It holds up its release, its namespace and its tenant, and its name cannot be used again. Usually a controller was removed before the objects that carry its finalizer.',
    lookAlikes:
      "A young deletion, and a claim that a pod still uses. Pods on a node that is down are counted in that node's finding.",
    remedy:
      'Restore the controller. If it is gone for good, remove that one finalizer from the innermost object, and clean up by hand what it would have.',
    never: 'Do not strip finalizers in bulk or from claims, and do not force-delete a pod whose node may still run it.',
  },
  examines: [need(HelmRelease), need(Pod), need(PersistentVolumeClaim)],
  consults: [
    WARNING_EVENTS,
    need(KafkaTopic),
    need(TenantControlPlane),
    need(DataStore),
    need(Machine),
    need(VirtualMachineInstance),
    need(Namespace),
    need(Node),
  ],
  thresholds: DELETION_THRESHOLDS,
  // The first stuck pod speaks for its owner's others.
  subjects: (context) =>
    uniqueBy(
      beingDeleted(context.snapshot).filter((object) => isStuck(object, context)),
      (object) => (Pod.is(object) ? workloadOf(context.snapshot, object) : object),
    ),
  examine,
});
