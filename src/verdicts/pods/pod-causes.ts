import { nodesDisplacing } from '../../facts/nodes/outages.js';
import { unreadyOf } from '../../facts/pods/readiness.js';
import { PersistentVolumeClaim } from '../../resources/kinds/storage.js';
import { Pod } from '../../resources/kinds/workloads.js';
import { claimNamesOf } from '../../resources/pods.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { present } from '../../support/collections.js';
import { fallenNodeLink } from '../nodes/fallen-node.js';
import { findingsOn } from '../verdict.js';
import type { Link } from '../verdict.js';

/** Whatever is reported about these pods, their claims and their nodes. */
export const causesOfPods = (snapshot: Snapshot, pods: readonly Pod[]): Link[] =>
  present(
    pods.flatMap((pod) => [
      findingsOn(pod),
      fallenNodeLink(snapshot, pod.spec?.nodeName),
      ...nodesDisplacing(snapshot, pod).map((node) => findingsOn(node, 'node-not-ready')),
      ...claimNamesOf(pod).map((name) => findingsOn(PersistentVolumeClaim.ref(pod.metadata.namespace, name))),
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
