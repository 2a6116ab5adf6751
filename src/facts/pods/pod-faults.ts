import { conditionIf, isReady } from '../../resources/conditions.js';
import type { ContainerStatus, Pod } from '../../resources/kinds/workloads.js';
import { isDeleting } from '../../resources/object.js';
import {
  CONFIGURATION_REASONS,
  containerStatuses,
  IMAGE_REASONS,
  isFinished,
  isSealed,
  unreadySince,
} from '../../resources/pods.js';
import { present } from '../../support/collections.js';
import { awaitsReboot, hasJustReturned, isDown, nodeOf, nodeOutageOf } from '../nodes/outages.js';
import { crashOf, exitFault } from './crashes.js';
import { isYoung, ripest } from './fault.js';
import type { PodContext, PodFault } from './fault.js';
import { pullFault } from './image-pulls.js';
import { describeMissing, missingIn } from './missing-references.js';
import { failingProbe } from './probes.js';
import { startFault } from './start-faults.js';

// A program that is still starting does not listen yet either.
const FAILURES_OF_A_WRONG_PROBE = 5;

function containerFault(pod: Pod, status: ContainerStatus, context: PodContext): PodFault | undefined {
  const { name: container, state } = status;
  const isInit = pod.status?.initContainerStatuses?.includes(status);
  if (state?.terminated?.exitCode === 0 && isInit) return undefined;
  const { reason = '', message } = state?.waiting ?? {};
  const onset = { since: unreadySince(pod), grace: context.limits.failing };
  if (IMAGE_REASONS.test(reason)) return { ...pullFault(pod, status, context.snapshot), ...onset };
  if (!CONFIGURATION_REASONS.test(reason)) return crashOf(pod, status, context);
  const missing = missingIn(message);
  const brief = `container ${container} cannot be started (${reason})${missing ? `: ${describeMissing(missing)}` : ''}`;
  return { pod, container, type: 'configuration', brief, detail: message, missing, ...onset };
}

function worstContainerFault(pod: Pod, context: PodContext): PodFault | undefined {
  const faults = containerStatuses(pod).flatMap((status) => containerFault(pod, status, context) ?? []);
  const [worst, ...others] = ripest(faults, context);
  if (!worst || others.length === 0) return worst;
  return { ...worst, detail: present([worst.detail, ...others.map(({ brief }) => `also ${brief}`)]).join('; ') };
}

function unreadyFault(pod: Pod, { snapshot, age, ago, limits }: PodContext): PodFault | undefined {
  const unready = conditionIf(pod, 'Ready', 'False');
  if (!unready) return undefined;
  const since = unready.lastTransitionTime;
  const status = containerStatuses(pod).find(({ ready, state }) => !ready && !state?.terminated);
  const probe = status && failingProbe(snapshot, pod, status);
  const isMisprobed = probe?.flaw !== undefined && probe.failures >= FAILURES_OF_A_WRONG_PROBE;
  if (age(since) < limits.unready && !isMisprobed) return undefined;
  const why = isSealed(pod) ? ': it is sealed' : probe ? `: its ${probe.kind} probe ${probe.clause}` : '';
  return {
    pod,
    probe,
    since,
    grace: limits.unready,
    container: status?.name,
    type: 'unready',
    brief: `${status ? `container ${status.name}` : 'the pod'} runs but has not been ready for ${ago(since)}${why}`,
    detail: probe ? undefined : unready.message,
    facts: probe?.facts,
  };
}

function strandedFault(pod: Pod, context: PodContext): PodFault | undefined {
  const node = nodeOf(context.snapshot, pod);
  if (!isDown(node, context) || (isReady(pod) && !isDeleting(pod))) return undefined;
  const { status, lastTransitionTime: since } = nodeOutageOf(node) ?? {};
  // Unless the kubelet still answers, what such a pod says of its containers is as old as the outage.
  const own = status === 'False' ? worstContainerFault(pod, context) : undefined;
  const detail = isDeleting(pod) ? 'it cannot finish terminating' : own?.brief;
  return { pod, type: 'stranded', brief: `node ${pod.spec?.nodeName} is down`, detail, since };
}

/** What is wrong with an unfinished pod. An error is told at once, with its grace; mere slowness once it is overdue. */
export function faultOf(pod: Pod, context: PodContext): PodFault | undefined {
  if (isFinished(pod) || awaitsReboot(pod, context)) return undefined;
  const node = nodeOf(context.snapshot, pod);
  if (nodeOutageOf(node)) return strandedFault(pod, context);
  if (isDeleting(pod)) return undefined;
  const fault = worstContainerFault(pod, context);
  if (isReady(pod) || (fault && !isYoung(fault, context))) return fault;
  if (hasJustReturned(node, context.limits.failing, context)) return fault;
  const other = pod.status?.phase === 'Pending' ? startFault(pod, context) : unreadyFault(pod, context);
  return ripest(present([fault, other]), context)[0];
}

/** It wrote more to the node's disk than its own limit allows. */
export const isEvictedForScratch = ({ status }: Pod): boolean =>
  status?.reason === 'Evicted' &&
  /ephemeral (local )?storage (usage|limit)|Usage of EmptyDir volume/.test(status.message ?? '');

/** Why a pod in phase Failed ended. */
export function endingOf(pod: Pod): PodFault {
  const { reason, message } = pod.status ?? {};
  const failed = containerStatuses(pod).find(({ state }) => state?.terminated?.exitCode);
  if (failed && !reason) return { ...exitFault(pod, failed), since: failed.state?.terminated?.finishedAt };
  const since = conditionIf(pod, 'Ready', 'False')?.lastTransitionTime;
  return { pod, type: 'ended', brief: `the pod ended (${reason ?? 'Failed'})`, detail: message, since };
}
