import { CHECKS } from '../../checks/index.js';
import { healthBy, isStatusCheck } from '../../checks/status.js';
import type { Run } from '../../facts/run.js';
import { conditionOf, isReady, isTrue } from '../../resources/conditions.js';
import { byConventions } from '../../resources/conventions.js';
import { isStale, isTrouble, UNKNOWN } from '../../resources/health.js';
import type { Health as Status } from '../../resources/health.js';
import { isRemote } from '../../resources/inventory.js';
import { PersistentVolumeClaim } from '../../resources/kinds/storage.js';
import { HelmRelease } from '../../resources/kinds/helm-release.js';
import { DataVolume, VirtualMachine } from '../../resources/kinds/kubevirt.js';
import { MachineDeployment, MachineSet } from '../../resources/kinds/tenant-clusters.js';
import { DaemonSet, Deployment, Job, Pod, ReplicaSet, StatefulSet } from '../../resources/kinds/workloads.js';
import { isDeleting, kindIdOf } from '../../resources/object.js';
import type { KubeObject } from '../../resources/object.js';
import { podState, restartsOf } from '../../resources/pods.js';
import { failureOf, revisionOf, stateOf } from '../../resources/release-state.js';
import { groupBy, present } from '../../support/collections.js';
import { count, shorten } from '../../support/words.js';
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

const LONGEST_STATE = 70;

const ROWS = groupBy(
  CHECKS.filter(isStatusCheck).flatMap(({ row }) => row.kinds.map(({ id }) => ({ id, row }))),
  ({ id }) => id,
);

/** By the same rows as the findings, or else by the conventions. */
function statusOf(object: KubeObject, run: Run): Status {
  const said = ROWS.get(kindIdOf(object))?.map(({ row }) => healthBy(row, object, run));
  if (said) return said.find(isTrouble) ?? said.find(({ state }) => state !== 'unknown') ?? said[0] ?? UNKNOWN;
  return isStale(object, object.status ?? {}) ? UNKNOWN : byConventions(object);
}

function operatorHealth(object: KubeObject, run: Run): Health {
  const status = statusOf(object, run);
  if (isTrouble(status)) return judged(false, shorten(status.means ?? status.message, LONGEST_STATE));
  if (status.state !== 'unknown') return judged(true, status.message ?? 'Ready');
  const why = isStale(object, object.status ?? {}) ? 'its status is out of date' : 'it reports no readiness';
  return { verdict: 'unknown', state: status.message ?? `not judged: ${why}` };
}

function ownHealth(object: KubeObject, run: Run): Health {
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
  return operatorHealth(object, run);
}

export function healthOf(run: Run, { ref, object }: Pick<Member, 'ref' | 'object'>): Health {
  if (object) return ownHealth(object, run);
  const { snapshot } = run;
  const kind = snapshot.kinds.get(kindIdOf(ref));
  return kind && snapshot.isMissing(kind, ref.namespace, ref.name)
    ? judged(false, 'does not exist')
    : { verdict: 'unknown', state: 'not read' };
}
