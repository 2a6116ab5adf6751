import { podsUsing } from '../../facts/pods/workloads.js';
import type { Workload } from '../../facts/pods/workloads.js';
import { isLinstorClaim } from '../../facts/storage/claims.js';
import { linstorPodsOn } from '../../facts/storage/linstor.js';
import type { StalledMount } from '../../facts/storage/mounts.js';
import { isReady } from '../../resources/conditions.js';
import { StorageClass } from '../../resources/kinds/storage.js';
import { Deployment } from '../../resources/kinds/workloads.js';
import { isDeleting, nameOf, pathOf } from '../../resources/object.js';
import { ownerRefs } from '../../snapshot/relations.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { present } from '../../support/collections.js';
import type { Maybe } from '../../support/collections.js';
import { deleteObject, mergePatch } from '../changes.js';
import { describe, list } from '../reads.js';
import { disruptive, step } from '../step.js';
import type { Step } from '../step.js';
import { untilCondition, untilRolledOut } from '../waits.js';
import { linstor } from './linstor.js';

/** A rolling update keeps the old pod until the new one is Ready, and the new one waits for the old one's volume. */
function breakDeadlock(snapshot: Snapshot, { pod, claims, holders }: StalledMount, { owner, pods }: Workload): Step[] {
  const [replicaSet] = ownerRefs(snapshot, pod);
  const old = claims
    .flatMap((claim) => podsUsing(snapshot, claim))
    .filter((one) => holders.includes(one.spec?.nodeName ?? '') && pods.includes(one) && isReady(one))
    .find((one) => !isDeleting(one) && ownerRefs(snapshot, one)[0]?.name !== replicaSet?.name);
  if (!old || snapshot.get(Deployment, owner.namespace, owner.name)?.spec?.replicas !== 1) return [];
  return [
    disruptive(
      `Give ${nameOf(owner)} the Recreate strategy, so that its old pod ${old.metadata.name} stops and frees the volume. It is down until the new pod is Ready. Set the same in its chart or manifest.`,
      mergePatch(owner, { spec: { strategy: { type: 'Recreate', rollingUpdate: null } } }),
    ),
    step(`Wait until ${nameOf(owner)} has rolled out.`, untilRolledOut(owner, 10)),
  ];
}

/** An agent registers only when it starts. */
function registerDriver(snapshot: Snapshot, { pod, node, facts }: StalledMount): Step[] {
  const [agent] = linstorPodsOn(snapshot, 'linstor-csi-node', node).filter(isReady);
  const isUnregistered = facts.some((fact) =>
    fact.includes('linstor.csi.linbit.com not found in the list of registered'),
  );
  if (!agent || !isUnregistered) return [];
  return [
    step(
      `Replace LINSTOR's CSI agent on ${node}, so that it registers with the kubelet. Mounted volumes stay mounted.`,
      deleteObject(agent),
    ),
    step(`Wait until pod ${pathOf(pod)} is Ready.`, untilCondition(pod, 'Ready', 5)),
  ];
}

export function mountSteps(snapshot: Snapshot, mount: StalledMount, workload: Workload): Maybe<Step>[] {
  const {
    pod,
    claims,
    holders: [holder],
  } = mount;
  const cure = [...breakDeadlock(snapshot, mount, workload), ...registerDriver(snapshot, mount)];
  if (cure.length > 0) return cure;
  const mayBeLinstors = claims.filter((claim) => isLinstorClaim(snapshot, claim) || !snapshot.knowsAll(StorageClass));
  const volumes = present(mayBeLinstors.map(({ spec }) => spec?.volumeName)).filter((name) =>
    /^pvc-[\w-]+$/.test(name),
  );
  return [
    step(`Read the storage driver's whole message in the events of pod ${pathOf(pod)}.`, describe(pod)),
    holder &&
      step(
        `Find the pod on ${holder} that holds the volume, and let that pod end in the ordinary way.`,
        list('pods', pod.metadata.namespace)`-o wide --field-selector spec.nodeName=${holder}`,
      ),
    volumes.length > 0 &&
      step(
        `See where LINSTOR keeps the replicas for pod ${pathOf(pod)}, and which is in use.`,
        linstor('resource', 'list', '-r', ...volumes),
      ),
  ];
}
