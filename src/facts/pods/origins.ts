import { conditionIf, isReady } from '../../resources/conditions.js';
import { Node } from '../../resources/kinds/node.js';
import { PersistentVolumeClaim } from '../../resources/kinds/storage.js';
import { Pod } from '../../resources/kinds/workloads.js';
import { labelOf } from '../../resources/object.js';
import type { Referent } from '../../resources/object.js';
import { claimNamesOf, creatingSince } from '../../resources/pods.js';
import { need } from '../../snapshot/needs.js';
import { derived } from '../../snapshot/snapshot.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { groupBy } from '../../support/collections.js';
import { failedPrerequisitesOf } from '../network/prerequisites.js';
import { nodeOf, nodeOutageOf, nodesDisplacing, pressuresOn, strainedNodes } from '../nodes/outages.js';
import { DEFAULT_SCHEDULER } from './placement.js';
import { isUnready } from './readiness.js';
import { CONTROLLER_NEEDS, workloadOf } from './workloads.js';

export const ORIGIN_NEEDS = [need(Pod), need(Node), need(PersistentVolumeClaim), ...CONTROLLER_NEEDS];

/** Something outside a pod that keeps it down. */
export interface Origin {
  /** `setup`: the pod's volumes or network, and then the object is the pod. `peer`: a pod that it needs. */
  readonly type: 'node' | 'claim' | 'setup' | 'peer';
  readonly object: Referent;
}

const of = (type: Origin['type'], objects: readonly Referent[]) => objects.map((object) => ({ type, object }));

const isPlatform = ({ metadata }: Pod) => /^(cozy-|kube-system$)/.test(metadata.namespace ?? '');

// A further scheduler runs as a workload of its own name.
const unreadySchedulers = derived((snapshot) =>
  groupBy(
    snapshot.all(Pod).filter((pod) => isPlatform(pod) && isUnready(pod)),
    (pod) =>
      labelOf(pod, 'component') === 'kube-scheduler' ? DEFAULT_SCHEDULER : workloadOf(snapshot, pod).owner.name,
  ),
);

function ofUnscheduled(snapshot: Snapshot, pod: Pod): Origin[] {
  const refusal = conditionIf(pod, 'PodScheduled', 'False');
  if (!refusal) return of('peer', unreadySchedulers(snapshot).get(pod.spec?.schedulerName ?? DEFAULT_SCHEDULER) ?? []);
  const strained = /node\.kubernetes\.io\/\w+-pressure/.test(refusal.message ?? '') ? strainedNodes(snapshot) : [];
  return of('node', [...nodesDisplacing(snapshot, pod), ...strained]);
}

function awaitedClaims(snapshot: Snapshot, pod: Pod): Referent[] {
  const { namespace } = pod.metadata;
  return claimNamesOf(pod).flatMap((name) => {
    const claim = snapshot.get(PersistentVolumeClaim, namespace, name);
    const isUsable = claim?.status?.phase === 'Bound' && !claim.metadata.deletionTimestamp;
    return isUsable ? [] : PersistentVolumeClaim.ref(namespace, name);
  });
}

/** Why a pod is down, where the reason is not its own. Pressure on its node counts only if it was evicted or kept out. */
export function originsOf(snapshot: Snapshot, pod: Pod): Origin[] {
  const node = nodeOf(snapshot, pod);
  if (node && nodeOutageOf(node)) return of('node', [node]);
  if (pod.status?.phase === 'Failed')
    return node && pod.status.reason && pressuresOn(node).length > 0 ? of('node', [node]) : [];
  const claims = pod.status?.phase === 'Pending' ? of('claim', awaitedClaims(snapshot, pod)) : [];
  if (!pod.spec?.nodeName) return isReady(pod) ? [] : [...claims, ...ofUnscheduled(snapshot, pod)];
  return [
    ...claims,
    ...of('setup', creatingSince(pod) ? [pod] : []),
    ...of('peer', isPlatform(pod) ? failedPrerequisitesOf(snapshot, pod) : []),
  ];
}
