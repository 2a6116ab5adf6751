import { unreadyPodsOf } from '../../facts/releases/blockers.js';
import type { Blocker } from '../../facts/releases/blockers.js';
import { Pod } from '../../resources/kinds/workloads.js';
import { withDescendants } from '../../snapshot/relations.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { present } from '../../support/collections.js';
import { causesOfPods } from '../pods/pod-causes.js';
import { findingsOn } from '../verdict.js';
import type { Link } from '../verdict.js';

/** Whatever is wrong with a blocker, or with the objects, pods, claims and nodes beneath it. */
export function linksTo({ ref, object }: Blocker, snapshot: Snapshot): Link[] {
  const pods = object ? unreadyPodsOf(snapshot, object) : [];
  const beneath = object ? withDescendants(snapshot, object).filter((child) => !Pod.is(child)) : [];
  return present([
    ...[ref, ...beneath].map((one) => findingsOn(one)),
    ...causesOfPods(snapshot, pods),
    findingsOn(ref, 'vm-generation-lag', 'vm-address-pin-pending'),
  ]);
}
