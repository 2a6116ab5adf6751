import { conditionIf } from '../../resources/conditions.js';
import type { Event } from '../../resources/kinds/core.js';
import type { Pod } from '../../resources/kinds/workloads.js';
import { creatingSince, unreadySince } from '../../resources/pods.js';
import { lastSeen, warningsAbout } from '../../snapshot/events.js';
import { present } from '../../support/collections.js';
import { MINUTE, SECOND } from '../../support/time.js';
import { listOf } from '../../support/words.js';
import type { PodContext, PodFault } from './fault.js';
import { describeMissing, missingIn } from './missing-references.js';

// A scheduler answers within a second, and a new leader takes over within fifteen.
const SCHEDULER_SILENCE = 20 * SECOND;
// Volumes take this long to be made and attached, with errors on the way.
const SETTING_UP = MINUTE;

export const namesMissingConfiguration = ({ message = '' }: Event): boolean =>
  /(secret|configmap) "[^"]+" not found|references non-existent (secret|config) key/i.test(message);

export const isSandboxOutOfMemory = ({ reason, message = '' }: Event): boolean =>
  reason === 'FailedCreatePodSandBox' && /OOM-killed|memory limit too low/.test(message);

/** It gives the scheduler's words. `placementOf` explains them, at the cost of a look at every node. */
function unscheduledFault(pod: Pod, { age, ago, limits }: PodContext): PodFault | undefined {
  const refusal = conditionIf(pod, 'PodScheduled', 'False');
  const since = refusal?.lastTransitionTime ?? pod.metadata.creationTimestamp;
  const isGated = refusal?.reason === 'SchedulingGated' || Boolean(pod.spec?.schedulingGates?.length);
  const awaitsVolume = /unbound immediate/.test(refusal?.message ?? '');
  const ordinary = isGated ? limits.unscheduled : !refusal ? SCHEDULER_SILENCE : awaitsVolume ? SETTING_UP : 0;
  if (age(since) < Math.min(ordinary, limits.unscheduled)) return undefined;
  const brief = `no node has taken it for ${ago(since)} (${refusal?.reason ?? 'Pending'})`;
  return { pod, type: 'unscheduled', brief, since, grace: limits.unscheduled };
}

function sandboxOutOfMemory(pod: Pod, event: Event): PodFault {
  const limited = (pod.spec?.containers ?? []).filter(({ resources }) => resources?.limits?.memory);
  const limits = listOf(present(limited.map(({ resources }) => resources?.limits?.memory)).map(String));
  return {
    pod,
    container: limited[0]?.name,
    type: 'memory',
    brief: `the pod is OOMKilled before any container starts, at its memory limit${limits && ` of ${limits}`}`,
    detail: event.message,
  };
}

function creationFault(pod: Pod, since: string, { snapshot, age, ago, limits }: PodContext): PodFault | undefined {
  const warnings = warningsAbout(snapshot, pod).filter(({ reason }) => reason !== 'FailedScheduling');
  const [latest] = warnings;
  // The kubelet makes the sandbox only once all is mounted, which disproves any earlier mount error.
  const mounted = warnings.findIndex(({ reason }) => reason === 'FailedCreatePodSandBox');
  const sandbox = warnings[mounted];
  if (sandbox && isSandboxOutOfMemory(sandbox))
    return { ...sandboxOutOfMemory(pod, sandbox), since, grace: limits.failing };
  const unmounted = (sandbox ? warnings.slice(0, mounted) : warnings).find(namesMissingConfiguration);
  if (unmounted) {
    const missing = missingIn(unmounted.message);
    const brief = missing ? describeMissing(missing) : 'a Secret or ConfigMap lacks a key that the pod mounts';
    return { pod, type: 'configuration', brief, detail: unmounted.message, missing, since, grace: limits.failing };
  }
  const showsError = latest !== undefined && age(since) >= SETTING_UP && age(lastSeen(latest)) < limits.failing;
  if (!showsError && age(since) < limits.unready) return undefined;
  const brief = `containers have not been created in ${ago(since)} (ContainerCreating)`;
  return { pod, type: 'starting', brief, detail: latest?.message, since, grace: limits.unready };
}

/** Why a Pending pod, none of whose containers has failed, does not start. */
export function startFault(pod: Pod, context: PodContext): PodFault | undefined {
  if (!pod.spec?.nodeName) return unscheduledFault(pod, context);
  const creating = creatingSince(pod);
  if (creating) return creationFault(pod, creating, context);
  const since = unreadySince(pod);
  if (context.age(since) < context.limits.unready) return undefined;
  const init = pod.status?.initContainerStatuses?.findLast(({ state }) => state?.running)?.name;
  const waited = context.ago(since);
  return init
    ? { pod, type: 'unready', container: init, brief: `init container ${init} has not finished in ${waited}`, since }
    : { pod, type: 'starting', brief: `containers have not been created in ${waited} (ContainerCreating)`, since };
}
