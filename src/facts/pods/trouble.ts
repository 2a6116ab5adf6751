import { conditionOf } from '../../resources/conditions.js';
import { Job } from '../../resources/kinds/workloads.js';
import { isDeleting } from '../../resources/object.js';
import type { Condition } from '../../resources/object.js';
import { present } from '../../support/collections.js';
import { earliest } from '../../support/time.js';
import { isYoung, ripest } from './fault.js';
import type { Onset, PodContext, PodFault } from './fault.js';
import { troubleOfJob } from './job-faults.js';
import type { JobTrouble } from './job-faults.js';
import { shortageOf } from './missing-pods.js';
import type { Shortage } from './missing-pods.js';
import { placementOf } from './placement.js';
import { endingOf, faultOf, isEvictedForScratch } from './pod-faults.js';
import { isServing } from './readiness.js';
import { isRollingForward, overdueRollout } from './rollouts.js';
import { isBuiltIn, isLive, readinessOf, replicasOf } from './workloads.js';
import type { Workload } from './workloads.js';

/** All that is wrong with a workload. It is young only if every part of it is. */
export interface Trouble extends Onset {
  /** A few words for a summary. A failed Job may have none. */
  readonly brief?: string;
  /** Most telling first. */
  readonly faults: readonly PodFault[];
  readonly shortages: readonly Shortage[];
  /** The shortage that the API server causes. */
  readonly refused?: Shortage;
  readonly failure?: Condition;
  readonly isHistory?: boolean;
  /** The pods that fail are on their way out. */
  readonly isBeingReplaced: boolean;
}

/** Failed pods that nothing has replaced. */
function unreplaced({ object, pods }: Workload, { age, limits }: PodContext): PodFault[] {
  const wanted = replicasOf(object)?.wanted;
  if (pods.filter(isLive).length >= (wanted ?? 1)) return [];
  return pods.flatMap((pod) => {
    const since = conditionOf(pod, 'Ready')?.lastTransitionTime ?? pod.metadata.creationTimestamp;
    // With no count to fall short of, only a recent eviction is news: a one-off pod may fail and stay.
    const matters = wanted !== undefined || (pod.status?.reason === 'Evicted' && age(since) < limits.failedJob);
    const isLost = pod.status?.phase === 'Failed' && !isDeleting(pod) && matters;
    return isLost ? { ...endingOf(pod), since, grace: limits.failing } : [];
  });
}

/** Each is replaced at once, so the workload looks whole. Pressure on a node is that node's fault. */
function repeatedEvictions({ pods }: Workload, { age, limits }: PodContext): PodFault[] {
  const recent = pods
    .filter(isEvictedForScratch)
    .map(endingOf)
    .filter(({ since, pod }) => age(since ?? pod.metadata.creationTimestamp) < limits.restartPeriod);
  return recent.length >= limits.restarts ? recent : [];
}

function troubleOfPods(workload: Workload, context: PodContext): JobTrouble {
  const { object, pods } = workload;
  if (Job.is(object)) return troubleOfJob(object, pods, context);
  const { wanted, ready } = readinessOf(workload);
  const faults = pods.flatMap((pod) => faultOf(pod, context) ?? []);
  if (ready >= wanted && replicasOf(object))
    return {
      faults:
        wanted > 0
          ? [...faults.filter(({ type }) => type !== 'stranded'), ...repeatedEvictions(workload, context)]
          : [],
    };
  return { faults: [...faults, ...unreplaced(workload, context)] };
}

/** Explaining the scheduler takes a look at every node, so it is done for one pod of a workload. */
function explained(fault: PodFault, { snapshot }: PodContext): PodFault {
  const placement = fault.type === 'unscheduled' && placementOf(snapshot, fault.pod);
  return placement ? { ...fault, placement, facts: placement.facts } : fault;
}

function briefOf({ brief, placement, pod }: PodFault): string {
  if (placement) return `no node takes pod ${pod.metadata.name}, as ${placement.brief}`;
  return brief;
}

export function troubleOf(workload: Workload, context: PodContext): Trouble | undefined {
  const { failure, isHistory, faults: all } = troubleOfPods(workload, context);
  // A pod that is down tells more than one that is between two restarts.
  const [first, ...others] = ripest(all, context).sort((a, b) => Number(isServing(a.pod)) - Number(isServing(b.pod)));
  const faults = first ? [explained(first, context), ...others] : [];
  const shortage = isBuiltIn(workload) ? shortageOf(workload, context) : undefined;
  const shortages = present([shortage, overdueRollout(workload.object, context)]);
  const onsets: Onset[] = present([...faults, ...shortages, failure && { since: failure.lastTransitionTime }]);
  if (onsets.length === 0) return undefined;
  const overdue = onsets.filter((onset) => !isYoung(onset, context));
  const [worst] = faults;
  const isMinor = shortage && isYoung(shortage, context) && worst && !isYoung(worst, context);
  const refused = shortage?.refusal && !isMinor ? shortage : undefined;
  const { since, grace } =
    overdue.length > 0
      ? { since: earliest(overdue.map((one) => one.since)), grace: undefined }
      : (refused ?? onsets[0] ?? {});
  const brief = refused?.brief ?? (worst && briefOf(worst)) ?? shortages[0]?.brief ?? failure?.reason;
  const isBeingReplaced = shortages.length === 0 && isRollingForward(workload, all, context);
  return {
    isBeingReplaced,
    brief,
    faults,
    shortages,
    refused,
    failure,
    isHistory,
    since,
    grace: since ? grace : undefined,
  };
}
