import type { PodFault } from '../../facts/pods/fault.js';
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

/** For a fault that no workload has by itself: a scheduler that is silent, or a registry that is out of reach. */
export function groupByCause({ placement, pull }: PodFault, remedy: readonly Maybe<Step>[]): Group | undefined {
  const [obstacle] = placement?.obstacles ?? [];
  const isOutOfReach = pull?.cause && ['dns', 'tls', 'rate', 'network', 'outage'].includes(pull.cause);
  const trouble =
    obstacle?.type === 'scheduler'
      ? `get no answer from the scheduler ${obstacle.scheduler}`
      : isOutOfReach && `cannot pull images from registry ${pull.registry}`;
  if (!trouble) return undefined;
  return {
    key: `pods ${trouble}`,
    describe: ({ length }) => ({ title: `The pods of ${length} workloads ${trouble}.`, remedy }),
  };
}

/** The findings on the VMs and disks that these pods work for. */
export const servedBy = (snapshot: Snapshot, pods: readonly Pod[]): Maybe<Link>[] =>
  pods
    .filter((pod) => isLauncher(pod) || isDiskWorker(pod))
    .flatMap((pod) => withOwners(snapshot, pod))
    .map((owner) => findingsOn(owner, 'vm-not-running', 'disk-not-populated'));
