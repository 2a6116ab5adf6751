import { conditionIf, isTrue } from '../../resources/conditions.js';
import { CronJob } from '../../resources/kinds/workloads.js';
import type { Job, Pod } from '../../resources/kinds/workloads.js';
import { SYSTEM_NAMESPACE } from '../../resources/labels.js';
import { pathOf } from '../../resources/object.js';
import type { Condition } from '../../resources/object.js';
import { containerStatuses } from '../../resources/pods.js';
import { earliest, parseTime } from '../../support/time.js';
import { exitFault } from './crashes.js';
import { cronJobOf, isSuperseded } from './cron-runs.js';
import type { PodContext, PodFault } from './fault.js';
import { endingOf, faultOf } from './pod-faults.js';
import { isLive } from './workloads.js';

const MIGRATION_HOOK = `${SYSTEM_NAMESPACE}/cozystack-migration-hook`;

const createdAt = ({ metadata }: Job | Pod) => parseTime(metadata.creationTimestamp) ?? 0;

export interface JobTrouble {
  readonly faults: readonly PodFault[];
  readonly failure?: Condition;
  /** It failed long ago and nothing will run it again. */
  readonly isHistory?: boolean;
}

function failedRun(job: Job, failure: Condition, faults: PodFault[], context: PodContext): JobTrouble {
  const { snapshot, age, limits } = context;
  const schedule = cronJobOf(snapshot, job);
  const cronJob = schedule && snapshot.get(CronJob, schedule.namespace, schedule.name);
  if (isSuperseded(snapshot, job)) return { faults: [] };
  const recurs = schedule !== undefined && !cronJob?.spec?.suspend;
  return { faults, failure, isHistory: !recurs && age(failure.lastTransitionTime) >= limits.failedJob };
}

/** A Job's container reads Ready for as long as it takes to fill its memory again. */
function killedAgain(pod: Pod, { age, limits }: PodContext): PodFault | undefined {
  const killed = containerStatuses(pod).find(
    ({ restartCount = 0, lastState }) =>
      restartCount >= limits.restarts &&
      lastState?.terminated?.reason === 'OOMKilled' &&
      age(lastState.terminated.finishedAt) < limits.lastRestart,
  );
  return killed && { ...exitFault(pod, killed), since: pod.metadata.creationTimestamp, grace: limits.failing };
}

export function troubleOfJob(job: Job, pods: readonly Pod[], context: PodContext): JobTrouble {
  if (isTrue(job, 'Complete') || job.spec?.suspend) return { faults: [] };
  // A Job's pod serves nobody, so it may be unready for as long as its work takes.
  const current = pods
    .flatMap((pod) => (isLive(pod) ? killedAgain(pod, context) : undefined) ?? faultOf(pod, context) ?? [])
    .filter(({ type }) => type !== 'unready');
  // How a migration fails is told by migration-failed; only a pod that cannot start is reported here.
  if (pathOf(job) === MIGRATION_HOOK)
    return { faults: current.filter(({ type }) => type !== 'crash' && type !== 'memory') };
  const failed = pods.filter(({ status }) => status?.phase === 'Failed').sort((a, b) => createdAt(b) - createdAt(a));
  const failure = conditionIf(job, 'Failed', 'True');
  if (failure) return failedRun(job, failure, failed.map(endingOf), context);
  const { age, limits } = context;
  const runsAtLast = pods.some((pod) => isLive(pod) && age(pod.metadata.creationTimestamp) >= limits.lastRestart);
  if (failed.length < limits.restarts || runsAtLast || job.status?.succeeded) return { faults: current };
  const onset = { since: earliest(failed.map(({ metadata }) => metadata.creationTimestamp)), grace: limits.failing };
  return { faults: [...current, ...failed.map((pod) => ({ ...endingOf(pod), ...onset }))] };
}
