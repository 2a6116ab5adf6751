import { formatTime } from '../../../src/support/time.js';
import type { Raw } from '../../support/builders/object.js';

/** No registry has an image with this tag. */
export const MISSING_TAG = 'missing';

/** A condition keeps its time for as long as it keeps its status. */
export function conditionOn({ status: old }: Raw, type: string, holds: boolean, reason?: string): Raw {
  const status = holds ? 'True' : 'False';
  const same = old?.conditions?.find((one) => one.type === type && one.status === status);
  return { type, status, reason, lastTransitionTime: same?.lastTransitionTime ?? formatTime(Date.now()) };
}

/** One stage on: from being created to running to ready, and then to the end if it is a Job's or is deleted. */
function nextStage({ metadata, spec, status }: Raw): { phase: string; ready: boolean; state: Raw } {
  const [{ image }] = spec.containers;
  const { state, ready } = status.containerStatuses?.[0] ?? {};
  const now = formatTime(Date.now());
  const waiting = (why: Raw) => ({ phase: 'Pending', ready: false, state: { waiting: why } });
  if (state?.terminated) return { phase: status.phase, ready: false, state };
  if (metadata.deletionTimestamp || (ready && spec.restartPolicy === 'Never')) {
    const terminated = { exitCode: 0, reason: 'Completed', finishedAt: now };
    return { phase: 'Succeeded', ready: false, state: { terminated } };
  }
  if (!state) return waiting({ reason: 'ContainerCreating' });
  if (image.endsWith(`:${MISSING_TAG}`))
    return waiting({
      reason: 'ImagePullBackOff',
      message: `Back-off pulling image "${image}": ErrImagePull: failed to resolve reference "${image}": not found`,
    });
  return { phase: 'Running', ready: Boolean(state.running), state: { running: state.running ?? { startedAt: now } } };
}

/** What a kubelet would report next of a pod with one container. Undefined if nothing changes. */
export function nextStatus(pod: Raw): Raw | undefined {
  const { phase, ready, state } = nextStage(pod);
  const [{ name, image }] = pod.spec.containers;
  const [before] = pod.status.containerStatuses ?? [];
  const wasReady = pod.status.conditions?.some(({ type, status }) => type === 'Ready' && status === 'True');
  if (JSON.stringify(before?.state) === JSON.stringify(state) && wasReady === ready) return undefined;
  if (before?.state.terminated) return undefined;
  const reason = ready ? undefined : state.terminated ? 'PodCompleted' : 'ContainersNotReady';
  return {
    phase,
    startTime: pod.status.startTime ?? formatTime(Date.now()),
    podIP: pod.status.podIP ?? `10.244.${Buffer.from(pod.metadata.uid.slice(0, 4), 'hex').join('.')}`,
    conditions: [
      ...['PodScheduled', 'Initialized'].map((type) => conditionOn(pod, type, true)),
      ...['ContainersReady', 'Ready'].map((type) => conditionOn(pod, type, ready, reason)),
    ],
    containerStatuses: [{ name, image, imageID: '', ready, started: Boolean(state.running), restartCount: 0, state }],
  };
}
