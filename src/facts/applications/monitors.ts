import { isReady } from '../../resources/conditions.js';
import type { WorkloadMonitor } from '../../resources/kinds/cozystack.js';
import { Pod } from '../../resources/kinds/workloads.js';
import { isFinished, podState, restartsOf, unreadySince } from '../../resources/pods.js';
import { count } from '../../support/words.js';
import { unreadyOf } from '../pods/readiness.js';
import type { RunWithLimits } from '../run.js';

export const MONITOR_THRESHOLDS = {
  settled: { default: '10m', meaning: 'How long the release must have been Ready.' },
  starting: { default: '10m', meaning: 'How long an unready pod counts as starting.' },
  restarts: { default: 3, meaning: 'The restarts at which a pod no longer counts as starting.' },
};
type Scene = RunWithLimits<keyof typeof MONITOR_THRESHOLDS>;

/** A monitor whose pods, counted again, are too few. */
export interface Shortfall {
  readonly name: string;
  readonly needed: number;
  readonly ready: number;
  readonly unready: readonly Pod[];
}

export const isFailingMonitor = ({ spec, status }: WorkloadMonitor): boolean =>
  status?.operational === false && spec?.replicas !== 0;

/** The HTTPCache chart's monitor of this name selects none of the chart's pods. */
export const isBlindMonitor = (monitor: WorkloadMonitor, applicationKind: string, release: string): boolean =>
  applicationKind === 'HTTPCache' && monitor.metadata.name === release;

/** A crash loop keeps resetting the time of Ready, so restarts count too. */
function isStarting(pod: Pod, { age, limits }: Scene): boolean {
  return !isFinished(pod) && age(unreadySince(pod)) < limits.starting && restartsOf(pod) < limits.restarts;
}

/** A monitor's status has no time, so its pods are counted again. Those with the fewest Ready pods come first. */
export function shortfallsOf(monitors: readonly WorkloadMonitor[], scene: Scene): Shortfall[] {
  const shortfalls = monitors.flatMap(({ metadata, spec: { selector = {}, minReplicas: needed = 0 } = {} }) => {
    const pods = scene.snapshot.select(Pod, metadata.namespace, { matchLabels: selector });
    const unready = unreadyOf(pods);
    const ready = pods.filter(isReady).length;
    const isShort = ready + unready.filter((pod) => isStarting(pod, scene)).length < needed;
    return isShort ? { name: metadata.name, needed, ready, unready } : [];
  });
  return shortfalls.sort((a, b) => a.ready - b.ready);
}

/** Completes "it has …". */
export const readyPodsText = ({ ready, needed }: Shortfall): string =>
  ready === 0 ? 'no Ready pod' : `${count(ready, 'Ready pod')} and needs ${needed}`;

export const describeShortfall = ({ name, ready, unready, needed }: Shortfall): string =>
  `Monitor ${name} is not operational: ${ready} of ${count(ready + unready.length, 'pod')} Ready, ${needed} needed.`;

export function describePod(pod: Pod): string {
  const restarts = restartsOf(pod);
  return `Pod ${pod.metadata.name}${restarts > 0 ? ` (${count(restarts, 'restart')})` : ''}: ${podState(pod)}`;
}
