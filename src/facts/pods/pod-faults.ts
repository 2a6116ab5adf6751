import { conditionIf, isReady } from '../../resources/conditions.js';
import type { Event } from '../../resources/kinds/core.js';
import type { ContainerStatus, Pod } from '../../resources/kinds/workloads.js';
import { isDeleting } from '../../resources/object.js';
import { containerStatuses, creatingSince, isFinished, unreadySince } from '../../resources/pods.js';
import { warningsAbout } from '../../snapshot/events.js';
import { present } from '../../support/collections.js';
import { parseDuration, parseTime } from '../../support/time.js';
import { count } from '../../support/words.js';
import { awaitsReboot, hasJustReturned, isDown, nodeOf, nodeOutageOf } from '../nodes/outages.js';
import type { RunWithLimits } from '../run.js';

export const POD_THRESHOLDS = {
  failing: { default: '5m', meaning: 'How long a pod may crash, lack its image or configuration, or be refused.' },
  unscheduled: { default: '10m', meaning: 'How long a pod may wait for a node.' },
  unready: { default: '15m', meaning: 'How long a pod may be starting or unready for any other reason.' },
  restarts: {
    default: 3,
    meaning: 'Restarts of an unready container, or failed pods of a Job, that count as crashing.',
  },
  lastRestart: { default: '10m', meaning: 'How recent the last of those restarts must be.' },
  failedJob: { default: '24h', meaning: 'How long a failed one-off Job is a warning before it becomes a notice.' },
} as const;
export type PodContext = RunWithLimits<keyof typeof POD_THRESHOLDS>;

/** Most telling first. */
const FAULT_TYPES = [
  'memory',
  'crash',
  'image',
  'configuration',
  'unscheduled',
  'starting',
  'unready',
  'ended',
  'stranded',
] as const;

export interface PodFault {
  readonly pod: Pod;
  readonly type: (typeof FAULT_TYPES)[number];
  /** A few words for a summary. */
  readonly brief: string;
  /** The rest, in the kubelet's or the scheduler's words. */
  readonly detail?: string;
  readonly container?: string;
}

const IMAGE_REASONS = /^(ImagePullBackOff|ErrImagePull|InvalidImageName|ErrImageNeverPull|ImageInspectError)$/;
const CONFIGURATION_REASONS = /^(CreateContainerConfigError|CreateContainerError|RunContainerError)$/;
// The kubelet's back-off doubles from 10s, so this many restarts in a row take five minutes.
const RESTARTS_OF_A_LOOP = 5;

export const namesMissingConfiguration = ({ message = '' }: Event): boolean =>
  /(secret|configmap) "[^"]+" not found|references non-existent (secret|config) key/i.test(message);

const specOf = ({ spec }: Pod, name: string | undefined) =>
  [...(spec?.initContainers ?? []), ...(spec?.containers ?? [])].find((container) => container.name === name);

export const memoryLimitOf = (pod: Pod, container: string | undefined) =>
  specOf(pod, container)?.resources?.limits?.memory;

const lastExitOf = ({ state, lastState }: ContainerStatus) => state?.terminated ?? lastState?.terminated;

/** How a container last ended. */
export function exitFault(pod: Pod, status: ContainerStatus): PodFault {
  const { name: container, restartCount = 0, state } = status;
  const exit = lastExitOf(status);
  const limit = memoryLimitOf(pod, container);
  const isMemory = exit?.reason === 'OOMKilled';
  const ending = isMemory
    ? `is OOMKilled ${limit ? `at its memory limit of ${limit}` : 'and has no memory limit'}`
    : exit
      ? `exits with code ${exit.exitCode ?? 0}`
      : 'crashes';
  const looping = state?.waiting?.reason === 'CrashLoopBackOff' ? ' (CrashLoopBackOff)' : '';
  const code = isMemory ? `exit code ${exit.exitCode ?? 137}, ` : '';
  return {
    pod,
    container,
    type: isMemory ? 'memory' : 'crash',
    brief: `container ${container} ${ending}${looping}`,
    detail: `${code}${count(restartCount, 'restart')}${exit?.message ? `; its last words: ${exit.message.trim()}` : ''}`,
  };
}

function isCrashing(pod: Pod, status: ContainerStatus, { age, limits }: PodContext): boolean {
  const { restartCount = 0, state } = status;
  const exit = lastExitOf(status);
  const restartsOften =
    restartCount >= limits.restarts && exit?.finishedAt !== undefined && age(exit.finishedAt) < limits.lastRestart;
  if (state?.waiting?.reason !== 'CrashLoopBackOff' && !restartsOften) return false;
  if (age(unreadySince(pod)) >= limits.failing) return true;
  // Without a readiness probe a pod turns Ready at each restart, so its Ready condition does not date the loop.
  const backOff = parseDuration(/back-off (\S+) restarting/.exec(state?.waiting?.message ?? '')?.[1]);
  const ranFor = (parseTime(exit?.finishedAt) ?? 0) - (parseTime(exit?.startedAt) ?? 0);
  const isLongLoop =
    backOff === undefined
      ? restartCount >= RESTARTS_OF_A_LOOP && ranFor < limits.lastRestart
      : backOff * 2 >= limits.failing;
  return isLongLoop && age(pod.metadata.creationTimestamp) >= limits.failing;
}

function containerFault(pod: Pod, status: ContainerStatus, context: PodContext): PodFault | undefined {
  if (status.ready || (status.state?.terminated?.exitCode === 0 && pod.status?.phase === 'Pending')) return undefined;
  const { name: container } = status;
  const { reason = '', message } = status.state?.waiting ?? {};
  const isOverdue = context.age(unreadySince(pod)) >= context.limits.failing;
  if (isOverdue && IMAGE_REASONS.test(reason)) {
    const image = (specOf(pod, container)?.image ?? status.image)?.replace(/(@sha256:\w{12})\w+/, '$1…');
    const pull = warningsAbout(context.snapshot, pod, 'Failed').find((event) =>
      /^Failed to pull/.test(event.message ?? ''),
    );
    return {
      pod,
      container,
      type: 'image',
      brief: `image ${image} cannot be pulled (${reason})`,
      detail: pull?.message ?? message,
    };
  }
  if (isOverdue && CONFIGURATION_REASONS.test(reason))
    return {
      pod,
      container,
      type: 'configuration',
      brief: `container ${container} cannot be started (${reason})`,
      detail: message,
    };
  return isCrashing(pod, status, context) ? exitFault(pod, status) : undefined;
}

export const mostTellingFirst = (a: PodFault, b: PodFault): number =>
  FAULT_TYPES.indexOf(a.type) - FAULT_TYPES.indexOf(b.type);

function worstContainerFault(pod: Pod, context: PodContext): PodFault | undefined {
  const [worst, ...others] = containerStatuses(pod)
    .flatMap((status) => containerFault(pod, status, context) ?? [])
    .sort(mostTellingFirst);
  if (!worst || others.length === 0) return worst;
  return { ...worst, detail: present([worst.detail, ...others.map(({ brief }) => `also ${brief}`)]).join('; ') };
}

function pendingFault(pod: Pod, { snapshot, age, ago, limits }: PodContext): PodFault | undefined {
  if (!pod.spec?.nodeName) {
    const refusal = conditionIf(pod, 'PodScheduled', 'False');
    const since = refusal?.lastTransitionTime ?? pod.metadata.creationTimestamp;
    if (age(since) < limits.unscheduled) return undefined;
    const brief = `no node has taken the pod for ${ago(since)} (${refusal?.reason ?? 'Pending'})`;
    return { pod, type: 'unscheduled', brief, detail: refusal?.message ?? 'no scheduler has answered' };
  }
  const creating = creatingSince(pod);
  const warnings = creating ? warningsAbout(snapshot, pod).filter(({ reason }) => reason !== 'FailedScheduling') : [];
  // The kubelet makes the sandbox only once all is mounted, which disproves any earlier mount error.
  const mounted = warnings.findIndex(({ reason }) => reason === 'FailedCreatePodSandBox');
  const missing = (mounted < 0 ? warnings : warnings.slice(0, mounted)).find(namesMissingConfiguration);
  if (missing && age(creating) >= limits.failing)
    return { pod, type: 'configuration', brief: 'a Secret or ConfigMap to mount is missing', detail: missing.message };
  const since = creating ?? unreadySince(pod);
  if (age(since) < limits.unready) return undefined;
  const init = pod.status?.initContainerStatuses?.findLast(({ state }) => state?.running);
  if (init)
    return {
      pod,
      type: 'unready',
      container: init.name,
      brief: `init container ${init.name} has not finished in ${ago(since)}`,
    };
  return {
    pod,
    type: 'starting',
    brief: `containers have not been created in ${ago(since)} (ContainerCreating)`,
    detail: warnings[0]?.message,
  };
}

function unreadyFault(pod: Pod, { snapshot, age, ago, limits }: PodContext): PodFault | undefined {
  const unready = conditionIf(pod, 'Ready', 'False');
  if (!unready || age(unready.lastTransitionTime) < limits.unready) return undefined;
  const container = pod.status?.containerStatuses?.find(({ ready }) => !ready)?.name;
  return {
    pod,
    container,
    type: 'unready',
    brief: `${container ? `container ${container}` : 'the pod'} runs but has not been ready for ${ago(unready.lastTransitionTime)}`,
    detail: warningsAbout(snapshot, pod, 'Unhealthy')[0]?.message ?? unready.message,
  };
}

/** Why an unfinished pod does not serve, once that has lasted longer than a healthy start does. */
export function faultOf(pod: Pod, context: PodContext): PodFault | undefined {
  if (isFinished(pod) || awaitsReboot(pod, context)) return undefined;
  const node = nodeOf(context.snapshot, pod);
  const outage = nodeOutageOf(node);
  if (outage) {
    if (!isDown(node, context) || (isReady(pod) && !isDeleting(pod))) return undefined;
    // Unless the kubelet still answers, what such a pod says of its containers is as old as the outage.
    const own = outage.status === 'False' ? worstContainerFault(pod, context) : undefined;
    const detail = isDeleting(pod) ? 'it cannot finish terminating' : own?.brief;
    return { pod, type: 'stranded', brief: `node ${pod.spec?.nodeName} is down`, detail };
  }
  if (isReady(pod) || isDeleting(pod)) return undefined;
  const fault = worstContainerFault(pod, context);
  if (fault || hasJustReturned(node, context.limits.failing, context)) return fault;
  return pod.status?.phase === 'Pending' ? pendingFault(pod, context) : unreadyFault(pod, context);
}

/** Why a pod in phase Failed ended. */
export function endingOf(pod: Pod): PodFault {
  const { reason, message } = pod.status ?? {};
  const failed = containerStatuses(pod).find(({ state }) => state?.terminated?.exitCode);
  if (failed && !reason) return exitFault(pod, failed);
  return { pod, type: 'ended', brief: `the pod ended (${reason ?? 'Failed'})`, detail: message };
}
