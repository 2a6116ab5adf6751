import { awaitedBy, hooksOf, nodeHolding, uninstallFailureOf, usersOfStore } from '../../facts/cluster/deletions.js';
import { controlPlaneOf } from '../../facts/cluster/finalizers.js';
import { lastFailedPodOf } from '../../facts/releases/hooks.js';
import { isRemote } from '../../resources/inventory.js';
import { HelmRelease } from '../../resources/kinds/helm-release.js';
import { Pod } from '../../resources/kinds/workloads.js';
import { nameOf, pathOf } from '../../resources/object.js';
import type { KubeObject } from '../../resources/object.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import type { Maybe } from '../../support/collections.js';
import { listOf } from '../../support/words.js';
import { describe } from '../reads.js';
import { step } from '../step.js';
import type { Step } from '../step.js';
import { hookSteps, removalSteps, restoreStep } from './finalizers.js';

/** Without its finalizer a volume's data, a running guest or a whole local installation would be cut loose. */
const mayLoseFinalizer = (object: KubeObject) =>
  HelmRelease.is(object)
    ? isRemote(object)
    : !/^(PersistentVolume(Claim)?|VolumeSnapshot(Content)?|VolumeAttachment|VirtualMachine(Instance)?|Node|Linstor\w+)$/.test(
        object.kind,
      );

export function deletionSteps(object: KubeObject, finalizer: string | undefined, snapshot: Snapshot): Maybe<Step>[] {
  const [inner] = awaitedBy(object, snapshot);
  if (inner) return [step(`Find out why ${nameOf(inner)} does not go.`, describe(inner))];
  const users = usersOfStore(object, snapshot);
  if (users.length > 0)
    return [
      step(
        `Keep ${nameOf(object)} and its etcd: they hold the state of ${listOf(users.map(pathOf), 3)}. It goes by itself once no cluster uses it.`,
        describe(object),
      ),
    ];
  const [hook] = hooksOf(object);
  if (hook) return hookSteps(object, hook, lastFailedPodOf(snapshot, hook));
  const node = nodeHolding(object);
  const look = step(
    Pod.is(object) && node && !finalizer
      ? `Read why the kubelet on ${node} cannot stop ${nameOf(object)}; a hung volume is the usual reason.`
      : `Read the conditions and events of ${nameOf(object)}.`,
    describe(object),
  );
  if (!finalizer) return [look];
  const cluster = controlPlaneOf(object);
  const restore = cluster
    ? step(`Bring back tenant cluster ${pathOf(cluster)}. The uninstall of ${nameOf(object)} is then retried.`)
    : uninstallFailureOf(object)
      ? step(`Remove what makes the uninstall of ${nameOf(object)} fail. It is retried.`)
      : restoreStep(finalizer);
  return [look, restore, ...(mayLoseFinalizer(object) ? removalSteps(object, finalizer) : [])];
}
