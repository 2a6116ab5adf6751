import { conditionOf, isReady, isTrue } from '../../resources/conditions.js';
import { isRemote } from '../../resources/inventory.js';
import { FoundationDBCluster, OpenSearchCluster } from '../../resources/kinds/applications.js';
import { PersistentVolumeClaim } from '../../resources/kinds/storage.js';
import { HelmRelease } from '../../resources/kinds/helm-release.js';
import { DataVolume, VirtualMachine } from '../../resources/kinds/kubevirt.js';
import { MachineDeployment, MachineSet } from '../../resources/kinds/tenant-clusters.js';
import { DaemonSet, Deployment, Job, Pod, ReplicaSet, StatefulSet } from '../../resources/kinds/workloads.js';
import { isDeleting, kindIdOf } from '../../resources/object.js';
import type { KubeObject } from '../../resources/object.js';
import { podState, restartsOf } from '../../resources/pods.js';
import { failureOf, revisionOf, stateOf } from '../../resources/release-state.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { present } from '../../support/collections.js';
import { count } from '../../support/words.js';
import type { TreeNode } from '../report.js';
import type { Member } from './app-members.js';

/** What an object says of itself. Whether an unready one is at fault is for the checks to say, so it is only `info`. */
export type Health = Pick<TreeNode, 'state' | 'verdict'>;

const judged = (isWell: boolean, state: string): Health => ({ state, verdict: isWell ? 'ok' : 'info' });
const replicas = (ready = 0, wanted = 1) =>
  judged(ready >= wanted, wanted === 0 ? 'scaled to 0' : `${ready}/${wanted} ready`);

function releaseHealth(release: HelmRelease): Health {
  const state = stateOf(release);
  const reason = (state === 'failing' ? failureOf(release) : conditionOf(release, 'Ready'))?.reason ?? 'not reconciled';
  const revision = revisionOf(release);
  const words = present([
    state === 'ready' ? 'Ready' : state === 'suspended' ? state : reason,
    revision && `revision ${revision}`,
    isRemote(release) && 'installs into another cluster',
  ]);
  return judged(state === 'ready', words.join(', '));
}

function podHealth(pod: Pod): Health {
  if (pod.status?.phase === 'Succeeded') return judged(true, 'Completed');
  const restarts = restartsOf(pod);
  const words = present([podState(pod).split(':')[0], restarts > 0 && count(restarts, 'restart')]);
  return judged(isReady(pod), words.join(', '));
}

function jobHealth(job: Job): Health {
  if (isTrue(job, 'Complete')) return judged(true, 'Complete');
  const { failed } = job.status ?? {};
  return judged(
    false,
    present([isTrue(job, 'Failed') ? 'Failed' : 'not finished', failed && count(failed, 'failed pod')]).join(', '),
  );
}

// In the order of preference; Strimzi sets NotReady instead of Ready=False.
const READINESS = ['Ready', 'Available', 'AllReplicasReady', 'NotReady'];

function operatorHealth(object: KubeObject): Health {
  const { phase, state } = (object.status ?? {}) as Record<string, unknown>;
  const word = [phase, state].find((value) => typeof value === 'string');
  const condition = READINESS.map((type) => conditionOf(object, type)).find(Boolean);
  if (!condition) return { verdict: 'unknown', state: word ?? 'reports no readiness' };
  const isWell = condition.status === (condition.type === 'NotReady' ? 'False' : 'True');
  return judged(isWell, isWell ? 'Ready' : present(['not Ready', condition.reason ?? word]).join(': '));
}

function ownHealth(object: KubeObject): Health {
  if (isDeleting(object)) return judged(false, 'being deleted');
  if (HelmRelease.is(object)) return releaseHealth(object);
  if (Pod.is(object)) return podHealth(object);
  if (Job.is(object)) return jobHealth(object);
  if (Deployment.is(object) || StatefulSet.is(object) || ReplicaSet.is(object))
    return replicas(object.status?.readyReplicas, object.spec?.replicas);
  if (MachineDeployment.is(object) || MachineSet.is(object))
    return replicas(object.status?.readyReplicas, object.spec?.replicas);
  if (DaemonSet.is(object)) return replicas(object.status?.numberReady, object.status?.desiredNumberScheduled);
  if (PersistentVolumeClaim.is(object)) {
    const { phase = 'Pending', capacity } = object.status ?? {};
    return judged(phase === 'Bound', present([phase, capacity?.storage]).join(', '));
  }
  if (DataVolume.is(object)) {
    const { phase = 'Pending', progress } = object.status ?? {};
    const isDone = phase === 'Succeeded';
    return judged(isDone, !isDone && progress?.endsWith('%') ? `${phase}, ${progress}` : phase);
  }
  if (VirtualMachine.is(object))
    return judged(object.status?.ready === true, object.status?.printableStatus ?? 'no status');
  // Its phase reads RUNNING from the start.
  if (OpenSearchCluster.is(object))
    return object.status?.initialized ? judged(true, 'initialized') : judged(false, 'not initialized');
  if (FoundationDBCluster.is(object)) {
    const { health, runningVersion } = (object.status ?? {}) as {
      health?: { available?: boolean };
      runningVersion?: string;
    };
    const isAvailable = health?.available === true;
    return judged(isAvailable, present([isAvailable ? 'available' : 'not available', runningVersion]).join(', '));
  }
  return operatorHealth(object);
}

export function healthOf(snapshot: Snapshot, { ref, object }: Pick<Member, 'ref' | 'object'>): Health {
  if (object) return ownHealth(object);
  const kind = snapshot.kinds.get(kindIdOf(ref));
  return kind && snapshot.isMissing(kind, ref.namespace, ref.name)
    ? { verdict: 'warning', state: 'does not exist' }
    : { verdict: 'unknown', state: 'not read' };
}
