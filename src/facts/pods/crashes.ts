import type { ContainerStatus, Pod } from '../../resources/kinds/workloads.js';
import { containerOf, lastExitOf, unreadySince } from '../../resources/pods.js';
import { present } from '../../support/collections.js';
import { formatDuration, MINUTE, parseDuration, parseTime } from '../../support/time.js';
import { count } from '../../support/words.js';
import type { Onset, PodContext, PodFault } from './fault.js';
import { killingProbe } from './probes.js';
import type { ProbeFailure } from './probes.js';

// The kubelet's back-off doubles from 10s, so this many restarts in a row take five minutes.
const RESTARTS_OF_A_LOOP = 5;
// A container has recovered once it has run this many times longer than it used to, and for at least SETTLED.
const OUTLIVED = 3;
const SETTLED = 2 * MINUTE;

export const memoryLimitOf = (pod: Pod, container: string | undefined) =>
  containerOf(pod, container)?.resources?.limits?.memory;

const between = (from: string | undefined, to: string | undefined) => (parseTime(to) ?? NaN) - (parseTime(from) ?? NaN);

function endingOf(pod: Pod, status: ContainerStatus, probe: ProbeFailure | undefined): string {
  const exit = lastExitOf(status);
  const limit = memoryLimitOf(pod, status.name);
  if (probe) return `is restarted because its ${probe.kind} probe ${probe.clause}`;
  if (exit?.reason === 'OOMKilled')
    return `is OOMKilled ${limit ? `at its memory limit of ${limit}` : 'and has no memory limit'}`;
  return exit ? `exits with code ${exit.exitCode ?? 0}` : 'crashes';
}

/** How a container last ended. */
export function exitFault(pod: Pod, status: ContainerStatus, probe?: ProbeFailure): PodFault {
  const { name: container, restartCount = 0, state } = status;
  const exit = lastExitOf(status);
  const isMemory = exit?.reason === 'OOMKilled';
  const looping = state?.waiting?.reason === 'CrashLoopBackOff' ? ' (CrashLoopBackOff)' : '';
  const code = isMemory || probe ? `exit code ${exit?.exitCode ?? 137}, ` : '';
  return {
    pod,
    container,
    probe,
    type: isMemory ? 'memory' : 'crash',
    brief: `container ${container} ${endingOf(pod, status, probe)}${looping}`,
    detail: `${restartCount > 0 ? `${code}${count(restartCount, 'restart')}` : `exit code ${exit?.exitCode ?? 'unknown'}`}${exit?.message ? `; its last words: ${exit.message.trim()}` : ''}`,
    facts: probe?.facts,
  };
}

function whileUnready(pod: Pod, status: ContainerStatus, isKilled: boolean, context: PodContext): Onset | undefined {
  const { age, limits } = context;
  const { restartCount = 0, state } = status;
  const exit = lastExitOf(status);
  const since = unreadySince(pod);
  const isRecent = exit?.finishedAt !== undefined && age(exit.finishedAt) < limits.lastRestart;
  const isLooping = state?.waiting?.reason === 'CrashLoopBackOff' || (isRecent && restartCount >= limits.restarts);
  if (!isLooping) {
    const hasFailed = state?.terminated?.exitCode ? restartCount > 0 : isRecent && exit.reason === 'OOMKilled';
    return hasFailed || (isRecent && isKilled) ? { since, grace: limits.unready } : undefined;
  }
  // Without a readiness probe a pod turns Ready at each restart, so its Ready condition does not date the loop.
  const backOff = parseDuration(/back-off (\S+) restarting/i.exec(state?.waiting?.message ?? '')?.[1]);
  const isLongLoop =
    backOff === undefined
      ? restartCount >= RESTARTS_OF_A_LOOP && !(between(exit?.startedAt, exit?.finishedAt) >= limits.lastRestart)
      : backOff * 2 >= limits.failing;
  const isOlder = age(since) < limits.failing && isLongLoop && age(pod.metadata.creationTimestamp) >= limits.failing;
  return isOlder ? {} : { since, grace: limits.failing };
}

/** The last run says nothing against the container: its node went away, or it ended well and unprompted. */
function isBlameless(status: ContainerStatus, isKilled: boolean): boolean {
  const exit = lastExitOf(status);
  return !exit || /Unknown$/.test(exit.reason ?? '') || (!exit.exitCode && !isKilled && exit.reason !== 'OOMKilled');
}

/** Restarts at a steady rate, the latest of them no longer ago than that rate explains. */
function restartsSteadily(pod: Pod, status: ContainerStatus, { age, limits }: PodContext): boolean {
  const { restartCount = 0 } = status;
  const { startedAt, finishedAt } = lastExitOf(status) ?? {};
  const lifetime = age(pod.status?.startTime ?? pod.metadata.creationTimestamp);
  const period = lifetime / restartCount;
  const ranFor = between(startedAt, finishedAt) || 0;
  return (
    restartCount >= limits.manyRestarts &&
    lifetime >= limits.failing &&
    period <= limits.restartPeriod &&
    // After a long calm run, the count is that of an old trouble.
    ranFor <= OUTLIVED * limits.restartPeriod &&
    age(finishedAt) < Math.max(limits.lastRestart, OUTLIVED * Math.min(period, ranFor))
  );
}

/** A loop that is caught between two failures. */
function whileRunning(
  status: ContainerStatus,
  probe: ProbeFailure | undefined,
  context: PodContext,
): Onset | undefined {
  const { age, limits } = context;
  const { restartCount = 0, state } = status;
  const { startedAt, finishedAt } = lastExitOf(status) ?? {};
  const ranFor = between(startedAt, finishedAt);
  const hasRecovered = age(state?.running?.startedAt ?? finishedAt) >= Math.max(SETTLED, OUTLIVED * ranFor);
  if (!(ranFor < limits.lastRestart) || hasRecovered) return undefined;
  if (restartCount < limits.restarts) return probe?.flaw && { since: finishedAt, grace: OUTLIVED * limits.lastRestart };
  const backOff = between(finishedAt, state?.running?.startedAt);
  if (backOff * 2 >= limits.failing && restartCount >= RESTARTS_OF_A_LOOP) return {};
  // A few quick restarts are also how a pod waits for its neighbours, so only a probe's events can make them old.
  return probe
    ? { since: probe.since, grace: limits.failing }
    : { since: finishedAt, grace: OUTLIVED * limits.lastRestart };
}

function rateOf(pod: Pod, status: ContainerStatus, { age, ago }: PodContext): string {
  const { startedAt, finishedAt } = lastExitOf(status) ?? {};
  const lifetime = formatDuration(age(pod.status?.startTime ?? pod.metadata.creationTimestamp));
  const ranFor = between(startedAt, finishedAt);
  const lastRun = ranFor >= 0 ? `, after running for ${formatDuration(ranFor)}` : '';
  return `Container ${status.name} runs now, but has restarted ${count(status.restartCount ?? 0, 'time')} in ${lifetime}. It last ended ${ago(finishedAt)} ago${lastRun}.`;
}

/** A container that keeps ending, whether or not it runs at this instant. */
export function crashOf(pod: Pod, status: ContainerStatus, context: PodContext): PodFault | undefined {
  if (!lastExitOf(status) && status.state?.waiting?.reason !== 'CrashLoopBackOff') return undefined;
  const probe = killingProbe(context.snapshot, pod, status);
  const fault = exitFault(pod, status, probe);
  const isSuspect = lastExitOf(status)?.finishedAt !== undefined && !isBlameless(status, probe !== undefined);
  const isSteady = isSuspect && restartsSteadily(pod, status, context);
  if (!status.ready) {
    const onset = whileUnready(pod, status, probe !== undefined, context);
    const isDated = onset?.since !== undefined && context.age(onset.since) >= context.limits.failing;
    return isSteady && !isDated ? fault : onset && { ...fault, ...onset, ...(isSteady && { grace: 0 }) };
  }
  const onset = isSteady ? {} : isSuspect && whileRunning(status, probe, context);
  return onset
    ? { ...fault, ...onset, facts: present([rateOf(pod, status, context), ...(fault.facts ?? [])]) }
    : undefined;
}
