import { unreadyPodsOf } from '../../facts/releases/blockers.js';
import type { Blocker } from '../../facts/releases/blockers.js';
import { PersistentVolumeClaim } from '../../resources/kinds/storage.js';
import { Pod } from '../../resources/kinds/workloads.js';
import { claimNamesOf } from '../../resources/pods.js';
import { withDescendants } from '../../snapshot/relations.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { present } from '../../support/collections.js';
import { findingsOn } from '../verdict.js';
import type { Link } from '../verdict.js';

/** Whatever is wrong with a blocker, or with the pods and claims beneath it. */
export function linksTo({ ref, object }: Blocker, snapshot: Snapshot): Link[] {
  const pods = object ? unreadyPodsOf(snapshot, object) : [];
  const claims = pods.flatMap((pod) =>
    claimNamesOf(pod).map((name) => PersistentVolumeClaim.ref(pod.metadata.namespace, name)),
  );
  const beneath = object ? withDescendants(snapshot, object).filter((child) => !Pod.is(child)) : [];
  return present([
    ...[ref, ...beneath, ...pods, ...claims].map((one) => findingsOn(one)),
    findingsOn(ref, 'vm-generation-lag', 'vm-address-pin-pending'),
  ]);
}
