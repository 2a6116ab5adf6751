import { builtBy, isSwitchedOff, sourcesOf, unusableArtifacts } from '../../facts/platform/artifacts.js';
import { FLUX } from '../../facts/platform/components.js';
import { CANNOT_FETCH, generatorFailure } from '../../facts/platform/generator-failure.js';
import { packageSourceOf } from '../../facts/platform/generator-stage.js';
import { requestReconcile } from '../../remedies/changes.js';
import { typeOf } from '../../remedies/kubectl-words.js';
import { awaitReady, logsOf } from '../../remedies/platform/components.js';
import { describe, list } from '../../remedies/reads.js';
import { step } from '../../remedies/step.js';
import type { Step } from '../../remedies/step.js';
import { conditionOf, describeCondition } from '../../resources/conditions.js';
import { SOURCE_KINDS } from '../../resources/kinds/flux-sources.js';
import type { ArtifactGenerator } from '../../resources/kinds/flux-sources.js';
import { keyOf, nameOf, pathOf } from '../../resources/object.js';
import type { ObjectRef } from '../../resources/object.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { listOf } from '../../support/words.js';
import { findingsOn } from '../verdict.js';
import type { Context, Group, Verdict } from '../verdict.js';
import { logAbout } from './components.js';

const isAbsent = (snapshot: Snapshot, { kind, namespace, name }: ObjectRef) =>
  SOURCE_KINDS.some((known) => known.kind === kind && snapshot.isMissing(known, namespace, name));

function fetchRemedy(sources: readonly ObjectRef[], snapshot: Snapshot): Step[] {
  const looks = sources.map((source) =>
    isAbsent(snapshot, source)
      ? step(
          `Restore ${nameOf(source)}, or correct the sourceRef that names it. Generators retry by themselves.`,
          list(typeOf(source), source.namespace)``,
        )
      : step(`See whether ${nameOf(source)} offers an artifact. Generators retry by themselves.`, describe(source)),
  );
  return [
    ...looks,
    step('Read in the log of source-watcher why it cannot fetch.', logsOf(FLUX, 'source-watcher')),
    step('See in the log of source-controller whether it serves the download.', logsOf(FLUX, 'source-controller')),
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
  const { creationTimestamp } = generator.metadata;
  const isNew = age(creationTimestamp) < limits.failing;
  const sources = sourcesOf(generator);
  const cannotFetch = failure.reason === CANNOT_FETCH;
  const owner = packageSourceOf(snapshot, generator);
  const isBuilt = builtBy(generator) > 0;
  return {
    severity: isBuilt ? 'warning' : 'critical',
    summary: `ArtifactGenerator ${pathOf(generator)} cannot ${cannotFetch ? 'fetch its source' : 'build'}, so ${isBuilt ? 'its charts are not updated' : 'its charts do not exist'}.`,
    ...(isNew ? { since: creationTimestamp, grace: limits.failing } : { since: failure.lastTransitionTime }),
    logs: [cannotFetch && logAbout(FLUX, generator, 'source-watcher')],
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
            owner
              ? `Correct the path or reference that the error names in ${nameOf(owner)}. An edit of its generator would freeze it.`
              : `Correct the path or reference that the error names in ${nameOf(generator)}, or in what renders it.`,
          ),
          step(`Ask for a new build of ${nameOf(generator)}.`, requestReconcile(generator, context)),
          awaitReady(generator),
        ],
    covers: unusableArtifacts(snapshot, generator),
    causes: cannotFetch ? sources.map((source) => findingsOn(source)) : [],
    ...(cannotFetch && { group: fetchingFrom(sources) }),
    columns: { generator: generator.metadata.name, for: ago(failure.lastTransitionTime) },
  };
}
