import { conditionOf } from '../../resources/conditions.js';
import { PackageSource } from '../../resources/kinds/cozystack.js';
import type { ArtifactGenerator } from '../../resources/kinds/flux-sources.js';
import { SYSTEM_NAMESPACE } from '../../resources/labels.js';
import { annotationOf } from '../../resources/object.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { MINUTE, parseTime, SECOND } from '../../support/time.js';
import type { Run } from '../run.js';
import { builtBy, FORCED, isSwitchedOff, MANUAL } from './artifacts.js';
import { OPERATOR, outageOf } from './components.js';
import { generatorFailure } from './generator-failure.js';

const REQUESTED_AT = 'reconcile.fluxcd.io/requestedAt';

/** cozystack-operator's own schedule, from 1.6. */
export const MOST_ATTEMPTS = 5;
const waitAfter = (attempt: number) => Math.min(30 * SECOND * 2 ** (attempt - 1), 4 * MINUTE);

export type Stage = 'exhausted' | 'abandoned' | 'recovering' | 'marked' | 'stalled' | 'unbuilt';
export type StageLimits = Readonly<Record<'grace' | 'firstBuild' | 'lateAttempt', number>>;

export const packageSourceOf = (snapshot: Snapshot, { metadata }: ArtifactGenerator): PackageSource | undefined =>
  metadata.namespace === SYSTEM_NAMESPACE ? snapshot.get(PackageSource, undefined, metadata.name) : undefined;

export function recoveryOf(generator: ArtifactGenerator) {
  const attempts = annotationOf(generator, 'cozystack.io/source-watcher-recovery-attempts') ?? '';
  const since = conditionOf(generator, 'Ready')?.lastTransitionTime ?? generator.metadata.creationTimestamp;
  return {
    since,
    attempts: /^\d+$/.test(attempts) ? Number(attempts) : 0,
    lastAttempt: annotationOf(generator, 'cozystack.io/source-watcher-last-recovery-at') ?? since,
  };
}

/** The latest request to reconcile, if source-watcher has not acknowledged it. */
export function unheardRequest(generator: ArtifactGenerator): string | undefined {
  const request = annotationOf(generator, REQUESTED_AT);
  return request === generator.status?.lastHandledReconcileAt ? undefined : request;
}

export function stageOf(generator: ArtifactGenerator, run: Run, limits: StageLimits): Stage | undefined {
  const { snapshot, age } = run;
  const ready = conditionOf(generator, 'Ready');
  const isForced = ready?.reason === FORCED;
  if (ready?.status === 'True' || generatorFailure(generator, run) || isSwitchedOff(generator)) return undefined;
  const { since, attempts, lastAttempt } = recoveryOf(generator);
  const overdue = age(lastAttempt) - waitAfter(attempts);
  const gaveUp = conditionOf(packageSourceOf(snapshot, generator), 'Ready')?.reason === 'SourceWatcherStalled';
  if (gaveUp || (attempts >= MOST_ATTEMPTS && overdue > 0)) return 'exhausted';
  if (attempts > 0) return overdue > limits.lateAttempt ? 'abandoned' : 'recovering';
  // The remedy's first step resets the time of Ready, and cures nothing without the second.
  const isMarked = isForced && ready.message === MANUAL;
  const isWoken = (parseTime(annotationOf(generator, REQUESTED_AT)) ?? -Infinity) >= (parseTime(since) ?? Infinity);
  if (age(since) < limits.grace && (!isMarked || isWoken)) return undefined;
  if (isMarked) return 'marked';
  if (isForced || (builtBy(generator) > 0 && generator.status?.observedSourcesDigest)) return 'stalled';
  return age(since) >= limits.firstBuild ? 'unbuilt' : undefined;
}

export interface Stuck {
  readonly generator: ArtifactGenerator;
  readonly stage: Stage;
}

/** Whether source-watcher itself has stopped working, so that asking it again is unlikely to help. */
export const isWatcherSilent = ({ generator, stage }: Stuck): boolean =>
  stage === 'exhausted' || stage === 'unbuilt' || unheardRequest(generator) !== undefined;

/** Whether the cure needs cozystack-operator started too: only it copies Ready to the PackageSource. */
export const lacksOperator = ({ generator, stage }: Stuck, snapshot: Snapshot): boolean =>
  stage === 'abandoned' || Boolean(packageSourceOf(snapshot, generator) && outageOf(snapshot, OPERATOR));
