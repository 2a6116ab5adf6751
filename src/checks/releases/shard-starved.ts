import { FAILURE_CHECKS, failureIn } from '../../facts/releases/failure.js';
import { isQueued, lastWriteOf, SHARDS_NEED, shardsOf, writtenAt } from '../../facts/releases/shards.js';
import type { Shard } from '../../facts/releases/shards.js';
import type { Run } from '../../facts/run.js';
import { mergePatch } from '../../remedies/changes.js';
import { wakeSteps } from '../../remedies/platform/components.js';
import { describe, showLog } from '../../remedies/reads.js';
import { verifyStep } from '../../remedies/releases/patches.js';
import { disruptive, step } from '../../remedies/step.js';
import type { Step } from '../../remedies/step.js';
import { versionCaveat } from '../../remedies/version-caveat.js';
import { conditionIf, conditionOf } from '../../resources/conditions.js';
import { Package } from '../../resources/kinds/cozystack.js';
import { HelmRelease } from '../../resources/kinds/helm-release.js';
import { FLUX_NAMESPACE } from '../../resources/labels.js';
import { pathOf, refOf } from '../../resources/object.js';
import { runningAttempt, stateOf } from '../../resources/release-state.js';
import { need } from '../../snapshot/needs.js';
import { unique } from '../../support/collections.js';
import { earliest, MINUTE, parseDuration } from '../../support/time.js';
import { count, listOf } from '../../support/words.js';
import { findingsOn } from '../../verdicts/verdict.js';
import type { Context, Verdict } from '../../verdicts/verdict.js';
import { defineCheck } from '../check.js';

const SHARD_OPERATOR = 'cozystack.flux-shard-operator';

const thresholds = {
  loadPercent: { default: 90, meaning: 'The share of the workers that loops must hold.' },
  busyFor: { default: '2m', meaning: 'How long every worker must have been busy.' },
  queuedFor: { default: '5m', meaning: 'How long a release must have been queued.' },
  downFor: { default: '5m', meaning: 'How long a controller may have no ready replica.' },
};

/** The share of one worker that a loop holds: it is busy for an attempt and idle for the pause. */
function workerShare(release: HelmRelease): number {
  const attempt = parseDuration(release.status?.lastAttemptedReleaseActionDuration) ?? 0;
  const { strategy } = release.spec?.upgrade ?? {};
  const backoff = Math.min(15 * MINUTE, 750 * 2 ** (release.status?.failures ?? 0));
  const pause = strategy?.name === 'RetryOnFailure' ? (parseDuration(strategy.retryInterval) ?? 5 * MINUTE) : backoff;
  return attempt > 0 ? attempt / (attempt + pause) : 0;
}

function downVerdict({ deployment, releases }: Shard, context: Context<keyof typeof thresholds>): Verdict | undefined {
  const isScaledDown = deployment.spec?.replicas === 0;
  const neverReported = !isScaledDown && deployment.status !== undefined && !conditionOf(deployment, 'Available');
  const since =
    conditionIf(deployment, 'Available', 'False')?.lastTransitionTime ??
    (isScaledDown ? lastWriteOf(deployment) : undefined) ??
    (neverReported ? (lastWriteOf(deployment) ?? deployment.metadata.creationTimestamp) : undefined);
  const { name } = deployment.metadata;
  const { downFor } = context.limits;
  // Its strategy is Recreate, so every rollout leaves it without a replica for a while.
  const isRolling = !isScaledDown && conditionOf(deployment, 'Progressing')?.reason !== 'NewReplicaSetAvailable';
  const isFault = since ? !isRolling || context.age(since) >= downFor : isScaledDown;
  if (releases.length === 0 || !isFault) return undefined;
  return {
    severity: 'critical',
    summary: `${name} has no ready replica, so nothing reconciles its ${count(releases.length, 'release')}.`,
    ...(since && { since, grace: downFor }),
    evidence: [
      isScaledDown ? 'It is scaled to zero.' : `It has been unavailable for ${context.ago(since)}.`,
      'Its releases keep their last conditions, so they may still read Ready.',
    ],
    causes: [findingsOn(deployment)],
    remedy: isScaledDown
      ? wakeSteps(context.snapshot, refOf(deployment), 'It applies every change that its releases have missed.')
      : [step(`Find out why the pod of ${name} does not run.`, describe(deployment))],
  };
}

function moreWorkers({ deployment, workers }: Shard, run: Run): Step | undefined {
  const isManaged = deployment.metadata.name.startsWith('helm-controller-shard');
  if (!isManaged || versionCaveat(run) || run.snapshot.isMissing(Package, undefined, SHARD_OPERATOR)) return undefined;
  const values = { fluxShardOperator: { shard: { concurrent: workers * 2 } } };
  const patch = mergePatch(Package.ref(undefined, SHARD_OPERATOR), {
    spec: { components: { 'flux-shard-operator': { values } } },
  });
  return disruptive(
    `Raise the workers of each shard from ${workers} to ${workers * 2}. This restarts every shard and interrupts their Helm actions.`,
    patch,
    { onlyIf: 'the releases that hold the workers cannot be mended now', standsAlone: true },
  );
}

export const shardStarved = defineCheck({
  id: 'shard-starved',
  area: 'platform',
  title: 'A helm-controller has no worker left',
  explanation: {
    detects:
      'A helm-controller whose workers are held by looping or long-running releases, or that has releases and no ready replica.',
    why: "A Helm action holds a worker until it ends, and a shard has five. Five releases that each time out after ten minutes leave none, so other tenants' changes queue with no error anywhere.",
    lookAlikes:
      'Loops that fail within seconds, suspended releases and a wave of upgrades that moves along hold little worker time and are quiet.',
    remedy: 'Fix or suspend the releases that hold the workers. More workers only buy time.',
    never:
      'Do not restart the shard to end a loop: the loop resumes, and an interrupted install can stall. Do not edit the arguments of a shard; its operator reverts them.',
  },
  examines: [SHARDS_NEED],
  requires: [need(HelmRelease)],
  consults: [need(Package, { name: SHARD_OPERATOR })],
  thresholds,
  subjects(context) {
    const shards = shardsOf(context.snapshot);
    if (context.namespace === FLUX_NAMESPACE && shards.length > 0)
      context.notChecked('the load of a shard comes from the releases of other namespaces; run without -n');
    else if (context.namespace && shards.length > 0)
      context.note(`The load of the shards counts only the releases of ${context.namespace}.`);
    return shards.map(({ deployment }) => deployment);
  },
  examine(deployment, context) {
    const { limits } = context;
    const shard = shardsOf(context.snapshot).find((one) => one.deployment === deployment);
    if (!shard?.isUp) return shard && downVerdict(shard, context);
    const { releases, workers } = shard;
    const loops = releases.filter((release) => failureIn(release, context)?.check === 'release-loop');
    const demand = loops.reduce((sum, release) => sum + workerShare(release), 0);
    const busy = releases.filter((release) => context.age(runningAttempt(release)?.since) >= limits.busyFor);
    const waiting = releases.filter(isQueued);
    const overdue = waiting.filter((release) => context.age(writtenAt(release)) >= limits.queuedFor);
    const isHeldByLoops = demand * 100 >= limits.loadPercent * workers;
    // A worker that passes from one failing release to the next is never busy for long, and never free.
    const failing = releases.filter((release) => failureIn(release, context)?.wait && stateOf(release) !== 'stalled');
    const isBusy = new Set(busy);
    const load = failing.reduce((sum, one) => sum + (isBusy.has(one) ? 0 : workerShare(one)), busy.length);
    const isBlocking = overdue.length > 0 && load * 100 >= limits.loadPercent * workers;
    if (!isHeldByLoops && !isBlocking) return undefined;
    const queued = [...overdue, ...waiting.filter((release) => !writtenAt(release))];
    const holders = unique([...[...loops, ...failing].filter((release) => workerShare(release) >= 0.25), ...busy]);
    const by = isHeldByLoops ? count(loops.length, 'looping release') : 'long Helm actions';
    return {
      severity: queued.length > 0 ? 'critical' : 'warning',
      summary: `All ${workers} workers of ${deployment.metadata.name} are held by ${by}; ${queued.length > 0 ? `${count(queued.length, 'release is', 'releases are')} queued` : 'other changes will queue'}.`,
      evidence: [
        isHeldByLoops && `The loops ask for ${demand.toFixed(1)} workers, and it has ${workers}.`,
        holders.length > 0 && `Holding workers: ${listOf(holders.map(pathOf))}.`,
        queued.length > 0 && `Queued: ${listOf(queued.map(pathOf))}.`,
      ],
      since: earliest(queued.map(writtenAt)),
      causes: (holders.length > 0 ? holders : loops).map((release) => findingsOn(release, ...FAILURE_CHECKS)),
      remedy: [
        step(
          `Mend the releases that hold the workers of ${deployment.metadata.name}, or suspend them meanwhile. The queue then drains by itself.`,
          showLog(deployment, { container: 'helm-controller' }),
        ),
        moreWorkers(shard, context),
        queued[0] && verifyStep(queued[0]),
      ],
    };
  },
});
