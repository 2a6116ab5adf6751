import { NODE_CHECK } from '../../facts/nodes/outages.js';
import { ORIGIN_NEEDS, originsOf } from '../../facts/pods/origins.js';
import type { Origin } from '../../facts/pods/origins.js';
import { unreadyOf } from '../../facts/pods/readiness.js';
import { PersistentVolumeClaim } from '../../resources/kinds/storage.js';
import { Pod } from '../../resources/kinds/workloads.js';
import { claimNamesOf } from '../../resources/pods.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { present } from '../../support/collections.js';
import type { CheckId } from '../ids/index.js';
import { findingsOn } from '../verdict.js';
import type { Link } from '../verdict.js';

/** What the functions of this file read. */
export const POD_CAUSE_NEEDS = ORIGIN_NEEDS;

const REPORTED_BY: Readonly<Record<Origin['type'], readonly CheckId[]>> = {
  node: [NODE_CHECK.id],
  claim: [],
  setup: ['volume-attach-failed', 'pod-network-failed'],
  peer: ['pods-failing'],
};

/** The findings on what keeps a pod down from outside. */
export const outsideCausesOf = (snapshot: Snapshot, pod: Pod): Link[] =>
  originsOf(snapshot, pod).map(({ type, object }) => ({ object, checks: REPORTED_BY[type] }));

/** Whatever is reported about these pods and their claims, or about what keeps them down. */
export const causesOfPods = (snapshot: Snapshot, pods: readonly Pod[]): Link[] =>
  present(
    pods.flatMap((pod) => [
      findingsOn(pod),
      ...claimNamesOf(pod).map((name) => findingsOn(PersistentVolumeClaim.ref(pod.metadata.namespace, name))),
      ...outsideCausesOf(snapshot, pod),
    ]),
  );

/** An operator that is down explains an object that nobody has acted on. */
export const causesInOperator = (snapshot: Snapshot, namespace: string, bystanders?: RegExp): Link[] =>
  causesOfPods(
    snapshot,
    unreadyOf(snapshot.inNamespace(Pod, namespace)).filter(
      (pod) => pod.status?.phase !== 'Failed' && !bystanders?.test(pod.metadata.name),
    ),
  );
