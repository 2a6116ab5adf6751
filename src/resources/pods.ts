import { conditionIf, isReady } from './conditions.js';
import type { ContainerStatus, Pod } from './kinds/workloads.js';

export const containerStatuses = (pod: Pod): ContainerStatus[] => [
  ...(pod.status?.initContainerStatuses ?? []),
  ...(pod.status?.containerStatuses ?? []),
];

export const restartsOf = (pod: Pod): number =>
  Math.max(0, ...containerStatuses(pod).map((container) => container.restartCount ?? 0));

export const isFinished = (pod: Pod): boolean => pod.status?.phase === 'Succeeded' || pod.status?.phase === 'Failed';

export const claimNamesOf = (pod: Pod): string[] =>
  (pod.spec?.volumes ?? []).flatMap(
    (volume) =>
      volume.persistentVolumeClaim?.claimName ?? (volume.ephemeral ? `${pod.metadata.name}-${volume.name}` : []),
  );

/** Why a pod is not Ready, in the kubelet's or the scheduler's words. */
export function podState(pod: Pod): string {
  if (isReady(pod)) return 'Ready';
  const explained = (reason: string, message?: string) => (message ? `${reason}: ${message}` : reason);
  const unscheduled = conditionIf(pod, 'PodScheduled', 'False');
  if (unscheduled) return explained(unscheduled.reason ?? 'not scheduled', unscheduled.message);
  const waiting = containerStatuses(pod).find(({ state }) => state?.waiting?.reason)?.state?.waiting;
  if (waiting?.reason) return explained(waiting.reason, waiting.message);
  const phase = pod.status?.reason ?? pod.status?.phase ?? 'Pending';
  return phase === 'Running' ? 'Running but not Ready' : explained(phase, pod.status?.message);
}
