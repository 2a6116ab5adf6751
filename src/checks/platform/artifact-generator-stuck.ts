import { ARTIFACT_USE, builtBy, GENERATORS, unusableArtifacts } from '../../facts/platform/artifacts.js';
import {
  FLUX,
  FLUX_PODS,
  OPERATOR,
  outageOf,
  SYSTEM_DEPLOYMENTS,
  SYSTEM_PODS,
} from '../../facts/platform/components.js';
import {
  isWatcherSilent,
  lacksOperator,
  MOST_ATTEMPTS,
  packageSourceOf,
  recoveryOf,
  stageOf,
  unheardRequest,
} from '../../facts/platform/generator-stage.js';
import type { StageLimits, Stuck } from '../../facts/platform/generator-stage.js';
import { SHARDS_NEED } from '../../facts/releases/shards.js';
import type { Run } from '../../facts/run.js';
import { generatorRemedy } from '../../remedies/platform/generators.js';
import { conditionOf, describeCondition } from '../../resources/conditions.js';
import { PackageSource } from '../../resources/kinds/cozystack.js';
import { ArtifactGenerator } from '../../resources/kinds/flux-sources.js';
import { pathOf } from '../../resources/object.js';
import { WARNING_EVENTS } from '../../snapshot/events.js';
import { need } from '../../snapshot/needs.js';
import { count } from '../../support/words.js';
import { FAILING_RELEASE, logAbout, outageLink } from '../../verdicts/platform/components.js';
import type { Group } from '../../verdicts/verdict.js';
import { defineCheck } from '../check.js';
import type { Check } from '../check.js';

// Most stalls end with the operator's first or second attempt.
const ROUTINE_ATTEMPTS = 2;

function stateOf({ generator, stage }: Stuck, { ago }: Run): string {
  const { since, attempts, lastAttempt } = recoveryOf(generator);
  return {
    exhausted: `is still stuck after the operator's ${MOST_ATTEMPTS} forced rebuilds, and no more will come`,
    abandoned: `is stuck, and the operator has made no new attempt since attempt ${attempts}, ${ago(lastAttempt)} ago`,
    recovering: `lost its Ready condition; the operator is at attempt ${attempts} of ${MOST_ATTEMPTS} to rebuild it`,
    marked: `was marked for a rebuild ${ago(since)} ago, which source-watcher has not begun`,
    stalled: `has not reported Ready for ${ago(since)}${builtBy(generator) > 0 ? ', although its artifacts are built' : ''}`,
    unbuilt: `has finished no build in ${ago(since)}`,
  }[stage];
}

const stuckTogether = (namespace: string | undefined): Group => ({
  key: `artifact-generator-stuck/${namespace}`,
  describe(members, run) {
    const stuck = members.flatMap(({ resource }) => {
      const generator = run.snapshot.find(resource);
      if (!ArtifactGenerator.is(generator)) return [];
      const stage = stageOf(generator, run, run.limitsOf(artifactGeneratorStuck));
      return stage ? { generator, stage } : [];
    });
    return {
      title: `${members.length} artifact generators in ${namespace} are stuck and never become Ready`,
      explanation:
        'source-watcher does not rebuild a generator whose Ready is Unknown. Their PackageSources copy that state, and the platform release waits on them.',
      remedy: generatorRemedy(stuck, run),
    };
  },
});

export const artifactGeneratorStuck: Check<ArtifactGenerator, keyof StageLimits> = defineCheck({
  id: 'artifact-generator-stuck',
  area: 'platform',
  title: 'An ArtifactGenerator never reports Ready',
  explanation: {
    detects:
      "An ArtifactGenerator whose Ready condition stays Unknown or absent, at any stage of the operator's recovery: not begun, under way, abandoned or exhausted. Also one that never built anything.",
    why: 'source-watcher saves the artifacts and the Ready condition in two requests. When the second is lost it sees nothing to rebuild, so Ready stays Unknown. The PackageSource copies that, and from 1.5 the platform release times out on it. From 1.6 cozystack-operator forces up to five rebuilds.',
    lookAlikes:
      'A build takes seconds, and the first two forced rebuilds are routine. Ready=False with a build or fetch error is source-not-ready. Releases that use the finished artifacts are healthy.',
    remedy:
      'Patch Ready to False, then bump reconcile.fluxcd.io/requestedAt; either alone does nothing. If source-watcher does not answer, restart Deployment flux in cozy-fluxcd, where it is a container.',
    never:
      'Do not delete the generator or its PackageSource: the artifacts go with them. Deleting a Package uninstalls its releases.',
  },
  examines: GENERATORS,
  consults: [
    need(PackageSource),
    ...ARTIFACT_USE,
    WARNING_EVENTS,
    SYSTEM_DEPLOYMENTS,
    SYSTEM_PODS,
    SHARDS_NEED,
    FLUX_PODS,
  ],
  thresholds: {
    grace: { default: '2m', meaning: 'How long Ready may be Unknown.' },
    firstBuild: { default: '5m', meaning: 'How long a first build may take.' },
    lateAttempt: { default: '2m', meaning: "How late the operator's next attempt may be." },
  },
  subjects: ({ snapshot }) => snapshot.all(ArtifactGenerator),
  examine(generator, context) {
    const { snapshot, ago } = context;
    const stage = stageOf(generator, context, context.limits);
    if (!stage) return undefined;
    const stuck = { generator, stage };
    const { since, attempts, lastAttempt } = recoveryOf(generator);
    const isRoutine = stage === 'recovering' && attempts <= ROUTINE_ATTEMPTS;
    const ready = conditionOf(generator, 'Ready');
    const copy = conditionOf(packageSourceOf(snapshot, generator), 'Ready');
    const unheard = !isRoutine && unheardRequest(generator);
    return {
      severity: stage === 'exhausted' ? 'critical' : isRoutine ? 'info' : 'warning',
      summary: `ArtifactGenerator ${pathOf(generator)} ${stateOf(stuck, context)}.`,
      since,
      logs: [
        isWatcherSilent(stuck) && logAbout(FLUX, generator, 'source-watcher'),
        stage === 'abandoned' && logAbout(OPERATOR, generator),
      ],
      evidence: [
        ready ? describeCondition(ready) : 'It has no Ready condition.',
        `Its inventory lists ${builtBy(generator)} of ${count(generator.spec?.artifacts?.length ?? 0, 'artifact')}.`,
        attempts > 0 && `The operator made attempt ${attempts} of ${MOST_ATTEMPTS} ${ago(lastAttempt)} ago.`,
        unheard && `source-watcher has not acknowledged the request of ${unheard}.`,
        lacksOperator(stuck, snapshot) && outageOf(snapshot, OPERATOR),
        copy && `Its PackageSource shows Ready=${copy.status} (${copy.reason}).`,
      ],
      remedy: isRoutine ? [] : generatorRemedy([stuck], context),
      covers: unusableArtifacts(snapshot, generator),
      causes: [
        stage === 'abandoned' && outageLink(snapshot, OPERATOR),
        isWatcherSilent(stuck) && outageLink(snapshot, FLUX),
      ],
      criticalIfCausing: FAILING_RELEASE,
      ...(!isRoutine && { group: stuckTogether(generator.metadata.namespace) }),
      columns: { generator: generator.metadata.name, state: stage, for: ago(since) },
    };
  },
});
