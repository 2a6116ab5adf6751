import { OPERATOR } from '../../facts/platform/components.js';
import { isQueued, shardByRelease, SHARDS_NEED, shardsOf, writtenAt } from '../../facts/releases/shards.js';
import type { Run } from '../../facts/run.js';
import { label, requestReconcile } from '../../remedies/changes.js';
import { wakeSteps } from '../../remedies/platform/components.js';
import { describe } from '../../remedies/reads.js';
import { verifyStep } from '../../remedies/releases/patches.js';
import { helmLog } from '../../remedies/releases/reads.js';
import { step } from '../../remedies/step.js';
import type { Step } from '../../remedies/step.js';
import { Namespace } from '../../resources/kinds/core.js';
import { HelmRelease } from '../../resources/kinds/helm-release.js';
import { Deployment } from '../../resources/kinds/workloads.js';
import { FLUX_NAMESPACE, SHARD_KEY } from '../../resources/labels.js';
import { labelOf, pathOf } from '../../resources/object.js';
import { runningAttempt, stateOf } from '../../resources/release-state.js';
import { need } from '../../snapshot/needs.js';
import { formatDuration } from '../../support/time.js';
import { count, listOf } from '../../support/words.js';
import { HELM_LOG_NEEDS, helmLogAbout } from '../../verdicts/releases/logs.js';
import { findingsOn } from '../../verdicts/verdict.js';
import type { Group, Verdict } from '../../verdicts/verdict.js';
import { defineCheck } from '../check.js';

const SHARD_OPERATOR = Deployment.ref(FLUX_NAMESPACE, 'flux-shard-operator');
const ASSIGNED_SHARD = 'internal.cozystack.io/flux-shard';

const repairOperator = (): Step =>
  step('Get flux-shard-operator running: it moves releases to their shard.', describe(SHARD_OPERATOR));

const ORPHANS: Group = {
  key: 'release-unreconciled/no-controller',
  describe: (members) => ({
    title: `No helm-controller selects ${count(members.length, 'release')}, so nothing reconciles them`,
    remedy: [repairOperator()],
  }),
};

function orphanVerdict(release: HelmRelease, run: Run): Verdict {
  const { snapshot } = run;
  const key = labelOf(release, SHARD_KEY);
  const shards = shardsOf(snapshot);
  const assigned = labelOf(snapshot.get(Namespace, undefined, release.metadata.namespace), ASSIGNED_SHARD);
  const isServed = shards.some(({ selector }) => selector.endsWith(`=${assigned}`));
  const move =
    key &&
    assigned &&
    isServed &&
    step(
      `Move release ${pathOf(release)} to ${assigned}, the shard of its tenant.`,
      label(release, { [SHARD_KEY]: assigned }),
      { standsAlone: true },
    );
  return {
    severity: 'critical',
    summary: `No helm-controller selects release ${pathOf(release)}, whose shard key is ${key ? `"${key}"` : 'not set'}.`,
    evidence: [
      `The controllers select ${listOf(shards.map(({ selector }) => selector))}.`,
      'A reconcile request would reach nobody.',
    ],
    causes: [key && findingsOn(SHARD_OPERATOR)],
    since: writtenAt(release),
    remedy: key
      ? [move, repairOperator()]
      : wakeSteps(snapshot, OPERATOR, 'It applies Deployment flux again as it starts.'),
    // It helps at once, while the operator is still down.
    afterCauses: move,
    group: key ? ORPHANS : undefined,
    columns: { Release: release.metadata.name, 'Shard key': key ?? '' },
  };
}

export const releaseUnreconciled = defineCheck({
  id: 'release-unreconciled',
  area: 'releases',
  title: 'No controller picks up a release',
  explanation: {
    detects:
      'A HelmRelease whose latest generation no controller has touched, that no controller selects, or whose running attempt is far past its timeout.',
    why: 'Charts label releases with the shard key "tenants" and flux-shard-operator moves them to a real shard. With that operator down, or the shard starved, a release gets no condition and no error.',
    lookAlikes:
      'An edit queued behind the running attempt of the same release is normal. observedGeneration alone lags in many healthy states and proves nothing.',
    remedy:
      "Free or repair the shard, or get flux-shard-operator running. Relabelling a release with its tenant's shard helps at once.",
    never:
      'Do not delete and recreate the application: the new release is just as unattended, and the old one cannot finish deleting.',
  },
  examines: [need(HelmRelease)],
  consults: [need(Namespace), ...HELM_LOG_NEEDS],
  asks: ['shard-starved'],
  thresholds: { grace: { default: '5m', meaning: 'How long a change may wait for a controller.' } },
  subjects: ({ snapshot }) => snapshot.all(HelmRelease),
  examine(release, context) {
    const { snapshot, limits } = context;
    if (['suspended', 'dependency', 'source', 'values'].includes(stateOf(release))) return undefined;
    const shard = shardByRelease(snapshot).get(release);
    const since = writtenAt(release);
    const isOverdue = context.age(since) >= limits.grace;
    if (!shard && shardsOf(snapshot).length > 0 && snapshot.knowsAll(Deployment, SHARDS_NEED)) {
      return isOverdue || !since ? orphanVerdict(release, context) : undefined;
    }
    const attempt = runningAttempt(release);
    // Each hook gets a full timeout of its own, before and after the wait.
    const hangs = attempt !== undefined && context.age(attempt.since) > 3 * attempt.timeout + limits.grace;
    if (
      !hangs &&
      !(isQueued(release) && (since ? isOverdue : shard && context.verdictOf('shard-starved', shard.deployment)))
    )
      return undefined;
    const controller = shard?.deployment.metadata.name;
    return {
      severity: shard?.isUp === false ? 'critical' : 'warning',
      summary: hangs
        ? `Release ${pathOf(release)} has shown the same running ${attempt.action} for ${context.ago(attempt.since)}, with a timeout of ${formatDuration(attempt.timeout)}.`
        : `No controller has picked up generation ${release.metadata.generation} of release ${pathOf(release)}${since ? ` in ${context.ago(since)}` : ''}.`,
      evidence: [
        `observedGeneration is ${release.status?.observedGeneration ?? 'unset'}, generation is ${release.metadata.generation}.`,
        controller && `It belongs to ${controller}${shard.isUp ? '' : ', which has no ready replica'}.`,
      ],
      since: hangs ? attempt.since : since,
      causes: [findingsOn(shard?.deployment)],
      logs: [shard?.isUp && helmLogAbout(snapshot, release)],
      remedy: [
        step(`See what helm-controller does in place of release ${pathOf(release)}.`, helmLog(snapshot, release)),
        ...(!hangs && shard?.isUp
          ? [
              step(`Ask for a pass over release ${pathOf(release)}.`, requestReconcile(release, context)),
              verifyStep(release),
            ]
          : []),
      ],
    };
  },
});
