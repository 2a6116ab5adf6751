import { conditionIf, isReady } from './conditions.js';
import type { Container } from './kinds/pod-spec.js';
import type { ContainerStatus, Pod } from './kinds/workloads.js';
import { labelOf } from './object.js';

export const containerStatuses = (pod: Pod): ContainerStatus[] => [
  ...(pod.status?.initContainerStatuses ?? []),
  ...(pod.status?.containerStatuses ?? []),
];

/** How a container's latest finished run ended. */
export const lastExitOf = ({ state, lastState }: ContainerStatus) => state?.terminated ?? lastState?.terminated;

export const restartsOf = (pod: Pod): number =>
  Math.max(0, ...containerStatuses(pod).map((container) => container.restartCount ?? 0));

export const isFinished = (pod: Pod): boolean => pod.status?.phase === 'Succeeded' || pod.status?.phase === 'Failed';

export const claimNamesOf = (pod: Pod): string[] =>
  (pod.spec?.volumes ?? []).flatMap(
    (volume) =>
      volume.persistentVolumeClaim?.claimName ?? (volume.ephemeral ? `${pod.metadata.name}-${volume.name}` : []),
  );

export const IMAGE_REASONS = /^(ImagePullBackOff|ErrImagePull|InvalidImageName|ErrImageNeverPull|ImageInspectError)$/;
export const CONFIGURATION_REASONS = /^(CreateContainerConfigError|CreateContainerError|RunContainerError)$/;

/** A reason with which a pod does not start by waiting longer. */
export const isStuckReason = (reason = ''): boolean =>
  /^(Unschedulable|CrashLoopBackOff)$/.test(reason) || IMAGE_REASONS.test(reason) || CONFIGURATION_REASONS.test(reason);

/** The scheduler or the kubelet gives such a reason for the pod. */
export const isStuck = (pod: Pod): boolean =>
  isStuckReason(conditionIf(pod, 'PodScheduled', 'False')?.reason) ||
  containerStatuses(pod).some(({ state }) => isStuckReason(state?.waiting?.reason));

export const containerOf = ({ spec }: Pod, name: string | undefined): Container | undefined =>
  [...(spec?.initContainers ?? []), ...(spec?.containers ?? [])].find((container) => container.name === name);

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

export const isJobPod = (pod: Pod): boolean => (pod.metadata.ownerReferences ?? []).some(({ kind }) => kind === 'Job');

/** OpenBao starts sealed, and only the holders of its keys can unseal it. */
export const isSealed = (pod: Pod): boolean => labelOf(pod, 'openbao-sealed') === 'true';

export const isLauncher = (pod: Pod): boolean => labelOf(pod, 'kubevirt.io') === 'virt-launcher';

/** An importer, upload or clone pod. CDI's own controllers carry the same labels, but belong to ReplicaSets. */
export function isDiskWorker(pod: Pod): boolean {
  const owners = (pod.metadata.ownerReferences ?? []).map(({ kind }) => kind);
  if (owners.includes('PersistentVolumeClaim') || owners.includes('DataVolume')) return true;
  const labelled =
    labelOf(pod, 'app') === 'containerized-data-importer' || labelOf(pod, 'cdi.kubevirt.io') !== undefined;
  return labelled && !owners.includes('ReplicaSet');
}

/** When the pod last stopped being Ready, or when it was made if it never was. */
export const unreadySince = (pod: Pod): string | undefined =>
  conditionIf(pod, 'Ready', 'False')?.lastTransitionTime ?? pod.metadata.creationTimestamp;

/** Since when a pod has been on a node with no sandbox: its volumes or its network are not set up. */
export function creatingSince(pod: Pod): string | undefined {
  const hasStarted = containerStatuses(pod).some(
    ({ state }) => !/^(ContainerCreating|PodInitializing)$/.test(state?.waiting?.reason ?? ''),
  );
  if (pod.status?.phase !== 'Pending' || !pod.spec?.nodeName || pod.metadata.deletionTimestamp) return undefined;
  if (hasStarted || conditionIf(pod, 'PodReadyToStartContainers', 'True')) return undefined;
  return conditionIf(pod, 'PodScheduled', 'True')?.lastTransitionTime ?? pod.metadata.creationTimestamp;
}
