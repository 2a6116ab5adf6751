import type { Workload } from '../../facts/pods/workloads.js';
import type { Step } from '../../remedies/step.js';
import type { Pod } from '../../resources/kinds/workloads.js';
import { keyOf, nameOf } from '../../resources/object.js';
import { isDiskWorker, isLauncher } from '../../resources/pods.js';
import { withOwners } from '../../snapshot/relations.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import type { Maybe } from '../../support/collections.js';
import { findingsOn } from '../verdict.js';
import type { Group, Link } from '../verdict.js';

/** For a finding that is filed on a pod: its incident stays the same one when another of the owner's pods takes over. */
export const groupByOwner = ({ owner }: Workload, trouble: string, remedy: readonly Maybe<Step>[]): Group => ({
  key: `pods of ${keyOf(owner)} ${trouble}`,
  describe: ({ length }) => ({ title: `${length} pods of ${nameOf(owner)} ${trouble}.`, remedy }),
});

/** The findings on the VMs and disks that these pods work for. */
export const servedBy = (snapshot: Snapshot, pods: readonly Pod[]): Maybe<Link>[] =>
  pods
    .filter((pod) => isLauncher(pod) || isDiskWorker(pod))
    .flatMap((pod) => withOwners(snapshot, pod))
    .map((owner) => findingsOn(owner, 'vm-not-running', 'disk-not-populated'));
