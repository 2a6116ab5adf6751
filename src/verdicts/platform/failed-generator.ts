import { builtBy, isSwitchedOff, unusableArtifacts } from '../../facts/platform/artifacts.js';
import { FLUX } from '../../facts/platform/components.js';
import { sourcesOf } from '../../facts/platform/generator-sources.js';
import { CANNOT_FETCH, generatorFailure } from '../../facts/platform/generator-failure.js';
import { requestReconcile } from '../../remedies/changes.js';
import { typeOf } from '../../remedies/kubectl-words.js';
import { on } from '../../remedies/on.js';
import { logsOf } from '../../remedies/platform/components.js';
import { describe } from '../../remedies/reads.js';
import { step } from '../../remedies/step.js';
import type { Step } from '../../remedies/step.js';
import { conditionOf, describeCondition } from '../../resources/conditions.js';
import { SOURCE_KINDS } from '../../resources/kinds/flux-sources.js';
import type { ArtifactGenerator } from '../../resources/kinds/flux-sources.js';
import { keyOf, nameOf, pathOf } from '../../resources/object.js';
import type { ObjectRef } from '../../resources/object.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { kubectl } from '../../support/shell.js';
import { listOf } from '../../support/words.js';
import { findingsOn } from '../verdict.js';
import type { Context, Group, Verdict } from '../verdict.js';

const isAbsent = (snapshot: Snapshot, { kind, namespace, name }: ObjectRef) =>
  SOURCE_KINDS.some((known) => known.kind === kind && snapshot.isMissing(known, namespace, name));

function fetchRemedy(sources: readonly ObjectRef[], snapshot: Snapshot): Step[] {
  const looks = sources.map((source) =>
    isAbsent(snapshot, source)
      ? step(
          `Restore ${nameOf(source)}, or correct the sourceRef that names it. Generators retry by themselves.`,
          kubectl`-n ${source.namespace} get ${typeOf(source)}`,
        )
      : step('See whether the source offers an artifact. Generators retry by themselves.', describe(source)),
  );
  return [
    ...looks,
    step('Read why source-watcher cannot fetch.', logsOf(FLUX, 'source-watcher')),
    step('If a download fails, see whether source-controller serves it.', logsOf(FLUX, 'source-controller')),
  ];
}

const fetchingFrom = (sources: readonly ObjectRef[]): Group => ({
  key: `source-not-ready/${sources.map(keyOf).join()}`,
  describe: (members, { snapshot }) => ({
    title: `${members.length} artifact generators cannot fetch ${listOf(sources.map(nameOf))}`,
    remedy: fetchRemedy(sources, snapshot),
  }),
});

export function examineGenerator(generator: ArtifactGenerator, context: Context<'failing'>): Verdict | undefined {
  const { snapshot, age, ago, limits } = context;
  const failure = generatorFailure(generator, context);
  if (!failure || isSwitchedOff(generator)) return undefined;
  if (age(generator.metadata.creationTimestamp) < limits.failing) return undefined;
  const sources = sourcesOf(generator);
  const cannotFetch = failure.reason === CANNOT_FETCH;
  const isBuilt = builtBy(generator) > 0;
  return {
    severity: isBuilt ? 'warning' : 'critical',
    summary: `ArtifactGenerator ${pathOf(generator)} cannot ${cannotFetch ? 'fetch its source' : 'build'}, so ${isBuilt ? 'its charts are not updated' : 'its charts do not exist'}.`,
    evidence: [
      failure === conditionOf(generator, 'Ready')
        ? describeCondition(failure)
        : `It is retrying. Its last attempt ended ${ago(failure.lastTransitionTime)} ago: ${failure.message}`,
      ...sources.map((source) => isAbsent(snapshot, source) && `${nameOf(source)} does not exist.`),
    ],
    remedy: cannotFetch
      ? fetchRemedy(sources, snapshot)
      : [
          step(
            'Correct the path or reference that the message names. Where a PackageSource owns the generator, do it there: an edit of the generator freezes that PackageSource.',
            describe(generator),
          ),
          step('Then ask for a new build.', requestReconcile(generator, context)),
          step('Verify.', on(generator, 'wait')`--for=condition=Ready --timeout=2m`),
        ],
    covers: unusableArtifacts(snapshot, generator),
    causes: cannotFetch ? sources.map((source) => findingsOn(source)) : [],
    ...(cannotFetch && { group: fetchingFrom(sources) }),
    columns: { generator: generator.metadata.name, for: ago(failure.lastTransitionTime) },
  };
}
