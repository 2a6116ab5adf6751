import { describeCondition } from '../../resources/conditions.js';
import { isRemote } from '../../resources/inventory.js';
import { KafkaTopic, VolumeAttachment } from '../../resources/kinds/cluster.js';
import { Namespace, Node, PersistentVolumeClaim } from '../../resources/kinds/core.js';
import { HelmRelease } from '../../resources/kinds/helm-release.js';
import { VirtualMachineInstance } from '../../resources/kinds/kubevirt.js';
import { LinstorSatellite } from '../../resources/kinds/linstor.js';
import { TenantControlPlane } from '../../resources/kinds/tenant-clusters.js';
import { Pod } from '../../resources/kinds/workloads.js';
import { nameOf } from '../../resources/object.js';
import type { KubeObject } from '../../resources/object.js';
import { WARNING_EVENTS, warningsAbout } from '../../snapshot/events.js';
import { need } from '../../snapshot/needs.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import type { Maybe } from '../../support/collections.js';
import { count, listOf } from '../../support/words.js';
import { defineCheck, findingsOn } from '../check.js';
import type { Context, Group, Link, Verdict } from '../check.js';
import { describe, safe } from '../remedy.js';
import type { Step } from '../remedy.js';
import { awaitedBy, beingDeleted, DELETION_THRESHOLDS, uninstallFailureOf } from './deletions.js';
import { controlPlaneOf, etcdLink, isBuiltInFinalizer, keeperLinks, removalStep, restoreStep } from './finalizers.js';
import { outageLink } from './outages.js';
import { podsUsing, workloadOf } from './workloads.js';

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
    outageLink(snapshot, nodeNameOf(object)),
    VolumeAttachment.is(object) &&
      findingsOn(LinstorSatellite.ref(undefined, object.spec?.nodeName ?? ''), 'storage-node-offline'),
    TenantControlPlane.is(object) && etcdLink(object.spec?.dataStore),
    findingsOn(controlPlaneOf(object), 'cluster-control-plane-down'),
    ...(object.metadata.finalizers ?? []).flatMap((finalizer) => keeperLinks(finalizer, object)),
  ];
}

function remedyFor(object: KubeObject, awaited: readonly KubeObject[], finalizer: string | undefined): Maybe<Step>[] {
  const [inner] = awaited;
  if (inner) return [safe(`Find out why ${nameOf(inner)} does not go.`, describe(inner))];
  const node = nodeNameOf(object);
  const look = safe(
    Pod.is(object) && node && !finalizer
      ? `Read why the kubelet on ${node} cannot stop it; a hung volume is the usual reason.`
      : 'Read its conditions and events.',
    describe(object),
  );
  if (!finalizer) return [look];
  const restore = controlPlaneOf(object)
    ? safe('Bring back the tenant cluster that it installed into. The uninstall is then retried.')
    : uninstallFailureOf(object)
      ? safe('Remove what makes the uninstall fail. It is retried.')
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
      remedy: (first && run.verdictOf(deletionStuck, first)?.remedy) ?? [],
    };
  },
});

function examine(object: KubeObject, { snapshot, age, ago, limits }: Context<'stuck'>): Verdict | undefined {
  const isStuck = ({ metadata }: KubeObject) => age(metadata.deletionTimestamp) >= limits.stuck;
  if (!isStuck(object) || (PersistentVolumeClaim.is(object) && podsUsing(snapshot, object).length > 0))
    return undefined;
  // The first stuck pod speaks for its owner's others.
  if (Pod.is(object) && workloadOf(snapshot, object).pods.find(isStuck) !== object) return undefined;
  const siblings = Pod.is(object) ? workloadOf(snapshot, object).pods.filter(isStuck) : [object];
  const { namespace, deletionTimestamp, finalizers = [] } = object.metadata;
  const finalizer = finalizers.find((one) => !isBuiltInFinalizer(one));
  const awaited = awaitedBy(object, snapshot);
  const failure = uninstallFailureOf(object);
  const [event] = warningsAbout(snapshot, object);
  const node = nodeNameOf(object);
  const controlPlane = controlPlaneOf(object);
  const waitsFor =
    listOf(awaited.map(nameOf), 1) ||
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
      ...awaited
        .flatMap((inner) => [inner, ...(PersistentVolumeClaim.is(inner) ? awaitedBy(inner, snapshot) : [])])
        .map((inner) => findingsOn(inner, 'deletion-stuck', 'namespace-stuck')),
      ...siblings.flatMap((one) => causesOf(one, snapshot)),
    ],
    symptoms: [failure && findingsOn(object, 'release-failed')],
    remedy: remedyFor(object, awaited, finalizer),
    group: namespace && finalizer && !failure ? groupByFinalizer(namespace, finalizer) : undefined,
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
    lookAlikes: 'A young deletion, and a claim that a pod still uses.',
    remedy:
      'Restore the controller. If it is gone for good, remove that one finalizer from the innermost object, and clean up by hand what it would have.',
    never: 'Do not strip finalizers in bulk or from claims, and do not force-delete a pod whose node may still run it.',
  },
  examines: [need(HelmRelease), need(Pod), need(PersistentVolumeClaim)],
  consults: [
    WARNING_EVENTS,
    need(KafkaTopic),
    need(TenantControlPlane),
    need(VirtualMachineInstance),
    need(Namespace),
    need(Node),
  ],
  thresholds: DELETION_THRESHOLDS,
  subjects: ({ snapshot }) => beingDeleted(snapshot).filter((object) => !Namespace.is(object)),
  examine,
});
