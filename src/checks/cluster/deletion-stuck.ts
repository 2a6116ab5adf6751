import {
  awaitedBy,
  beingDeleted,
  DELETION_THRESHOLDS,
  hooksOf,
  nodeHolding,
  uninstallFailureOf,
  usersOfStore,
} from '../../facts/cluster/deletions.js';
import { controlPlaneOf, isBuiltInFinalizer } from '../../facts/cluster/finalizers.js';
import { isDown, nodeOf } from '../../facts/nodes/outages.js';
import { CONTROLLER_NEEDS, podsUsing, workloadOf } from '../../facts/pods/workloads.js';
import { capiCondition } from '../../facts/tenant-clusters/machines.js';
import { deletionSteps } from '../../remedies/cluster/deletions.js';
import { describeCondition } from '../../resources/conditions.js';
import { KafkaTopic } from '../../resources/kinds/applications.js';
import { Namespace } from '../../resources/kinds/core.js';
import { HelmRelease } from '../../resources/kinds/helm-release.js';
import { VirtualMachineInstance } from '../../resources/kinds/kubevirt.js';
import { LinstorSatellite } from '../../resources/kinds/linstor.js';
import { Node } from '../../resources/kinds/node.js';
import { PersistentVolumeClaim, VolumeAttachment } from '../../resources/kinds/storage.js';
import { DataStore, EtcdCluster, Machine, TenantControlPlane } from '../../resources/kinds/tenant-clusters.js';
import { Pod } from '../../resources/kinds/workloads.js';
import { nameOf } from '../../resources/object.js';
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
import { hookLog } from '../../verdicts/releases/logs.js';
import { findingsOn } from '../../verdicts/verdict.js';
import type { Context, Group, Link, Verdict } from '../../verdicts/verdict.js';
import { defineCheck } from '../check.js';

function causesOf(object: KubeObject, snapshot: Snapshot): Maybe<Link>[] {
  return [
    fallenNodeLink(snapshot, nodeHolding(object)),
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

/** Without one, a young deletion is ordinary progress. */
const showsError = (object: KubeObject) =>
  Boolean(uninstallFailureOf(object) ?? (VolumeAttachment.is(object) && object.status?.detachError));

function isStuck(object: KubeObject, context: Context<'stuck'>): boolean {
  const { snapshot, age, limits } = context;
  if (age(object.metadata.deletionTimestamp) < limits.stuck && !showsError(object)) return false;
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
  const node = nodeHolding(object);
  const controlPlane = controlPlaneOf(object);
  const users = usersOfStore(object, snapshot);
  const drain = drainOf(object);
  const hooks = hooksOf(object);
  const remedy = deletionSteps(object, finalizer, snapshot);
  const waitsFor =
    listOf(unique([...awaited, ...users]).map(nameOf), 1) ||
    listOf(
      hooks.map((hook) => `its delete hook, ${nameOf(hook)}`),
      1,
    ) ||
    (finalizers.length > 0
      ? `finalizer ${finalizer ?? finalizers[0]}`
      : node
        ? `the kubelet on ${node}`
        : 'its controller');
  return {
    severity: 'warning',
    summary: `${nameOf(object)} has been deleting for ${ago(deletionTimestamp)} and waits for ${waitsFor}.`,
    since: deletionTimestamp,
    grace: context.limits.stuck,
    logs: hooks.map((hook) => hookLog(snapshot, hook)),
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
      "A young deletion that shows no error, and a claim that a pod still uses. Pods on a node that is down are counted in that node's finding.",
    remedy:
      'Restore the controller, or repair the delete hook. If the controller is gone for good, remove that one finalizer from the innermost object, and clean up by hand what it would have.',
    never: 'Do not strip finalizers in bulk or from claims, and do not force-delete a pod whose node may still run it.',
  },
  examines: [need(HelmRelease), need(Pod), need(PersistentVolumeClaim)],
  consults: [
    WARNING_EVENTS,
    ...CONTROLLER_NEEDS,
    need(EtcdCluster),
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
