import { ARTIFACT_USE, GENERATORS, sourcesOf, unusableArtifacts } from '../../facts/platform/artifacts.js';
import { FLUX, FLUX_PODS } from '../../facts/platform/components.js';
import { failingSince } from '../../facts/platform/failing-since.js';
import { SHARDS_NEED } from '../../facts/releases/shards.js';
import { mergePatch, requestReconcile } from '../../remedies/changes.js';
import { awaitReady, logsOf } from '../../remedies/platform/components.js';
import { disruptive, step } from '../../remedies/step.js';
import { conditionIf, describeCondition, isReady } from '../../resources/conditions.js';
import { PackageSource } from '../../resources/kinds/cozystack.js';
import {
  ArtifactGenerator,
  ExternalArtifact,
  HelmRepository,
  OCIRepository,
  SOURCE_KINDS,
} from '../../resources/kinds/flux-sources.js';
import type { Source } from '../../resources/kinds/flux-sources.js';
import { SYSTEM_NAMESPACE } from '../../resources/labels.js';
import { isDeleting, keyOf, nameOf } from '../../resources/object.js';
import type { Condition } from '../../resources/object.js';
import { WARNING_EVENTS } from '../../snapshot/events.js';
import { need } from '../../snapshot/needs.js';
import { releaseRefOf } from '../../snapshot/relations.js';
import { derived } from '../../snapshot/snapshot.js';
import { groupBy, present } from '../../support/collections.js';
import { shorten } from '../../support/words.js';
import { FAILING_RELEASE, logAbout, outageLink } from '../../verdicts/platform/components.js';
import { examineGenerator } from '../../verdicts/platform/failed-generator.js';
import { findingsOn } from '../../verdicts/verdict.js';
import type { Context, Verdict } from '../../verdicts/verdict.js';
import { defineCheck } from '../check.js';

const PLATFORM_SOURCE = keyOf(OCIRepository.ref(SYSTEM_NAMESPACE, 'cozystack-platform'));

const usesBySource = derived((snapshot) =>
  groupBy(
    snapshot
      .all(ArtifactGenerator)
      .flatMap((generator) => sourcesOf(generator).map((source) => ({ generator, source }))),
    ({ source }) => keyOf(source),
  ),
);

/** Ready can be Unknown during a retry, so the condition behind it comes first. */
const failureOf = (source: Source): Condition | undefined =>
  present([
    ...['Stalled', 'FetchFailed', 'StorageOperationFailed', 'BuildFailed', 'IncludeUnavailable'].map((type) =>
      conditionIf(source, type, 'True'),
    ),
    conditionIf(source, 'SourceVerified', 'False'),
    conditionIf(source, 'Ready', 'False'),
  ])[0];

function whereToEdit(source: Source): string {
  if (keyOf(source) === PLATFORM_SOURCE)
    return " Change the installer's values: the operator reapplies this source whenever it starts.";
  const release = releaseRefOf(source);
  return release ? ` Release ${release.name} renders this source, and undoes an edit when it upgrades.` : '';
}

function consequenceFor(source: Source): string {
  if (!source.status?.artifact) return 'has no artifact';
  const isNewSpec = (source.status.observedGeneration ?? Infinity) < (source.metadata.generation ?? 0);
  return keyOf(source) === PLATFORM_SOURCE && isNewSpec
    ? 'keeps its old artifact, so the platform upgrade never began'
    : 'keeps its old artifact, so what uses it stays Ready and gets no update';
}

const suspended = (source: Source): Verdict => ({
  severity: 'info',
  summary: `${nameOf(source)} is suspended, so it fetches no update.`,
  evidence: ['spec.suspend is true, so its conditions are frozen.'],
  remedy: [
    disruptive(
      `Resume ${nameOf(source)}. Releases then upgrade to whatever it fetches.`,
      mergePatch(source, { spec: { suspend: false } }),
      { onlyIf: 'it is not meant to hold back updates' },
    ),
  ],
});

function untouched(source: Source, { snapshot, age, ago, limits }: Context<'failing'>): Verdict | undefined {
  const { creationTimestamp } = source.metadata;
  // The CRD's default, until source-controller first writes. No controller of Flux writes an ExternalArtifact.
  const isUntouched = source.status?.observedGeneration === -1 && !source.status.conditions?.length;
  if (!isUntouched || ExternalArtifact.is(source) || age(creationTimestamp) < limits.failing) return undefined;
  return {
    severity: 'warning',
    summary: `${nameOf(source)} has not been fetched in the ${ago(creationTimestamp)} since it was created.`,
    evidence: ['It has no conditions: source-controller has never looked at it.'],
    since: creationTimestamp,
    logs: [logAbout(FLUX, source, 'source-controller')],
    remedy: [step('See in the log of source-controller whether it works.', logsOf(FLUX, 'source-controller'))],
    causes: [outageLink(snapshot, FLUX)],
    criticalIfCausing: FAILING_RELEASE,
  };
}

function examineSource(source: Source, context: Context<'failing'>): Verdict | undefined {
  const { snapshot, ago, limits } = context;
  const { spec, status, metadata } = source;
  if (isDeleting(source) || (source.kind === HelmRepository.kind && spec?.type === 'oci')) return undefined;
  if (spec?.suspend) return suspended(source);
  if (isReady(source)) return undefined;
  const failure = failureOf(source);
  if (!failure) return untouched(source, context);
  const isStalled = failure.type === 'Stalled';
  const since = failingSince(snapshot, source, failure);
  if (!isStalled && !since) return undefined;
  const artifact = status?.artifact;
  const wanted = Object.values(spec?.ref ?? {}).join(' ');
  const { kind, name } = spec?.sourceRef ?? {};
  const generators = artifact ? [] : (usesBySource(snapshot).get(keyOf(source)) ?? []);
  return {
    severity: artifact ? 'warning' : 'critical',
    summary: `${nameOf(source)} ${isStalled ? 'has given up' : `has been failing for ${ago(since)}`} and ${consequenceFor(source)}.`,
    since,
    grace: isStalled ? undefined : limits.failing,
    evidence: [
      describeCondition(failure),
      spec?.url && `It asks for ${spec.url}${wanted && ` at ${shorten(wanted, 32)}`}.`,
      artifact?.revision &&
        `It still offers ${shorten(artifact.revision, 32)}, fetched ${ago(artifact.lastUpdateTime)} ago.`,
    ],
    remedy: [
      step(
        `Correct what the error of ${nameOf(source)} names: the URL, the revision, the credentials or the registry's content.${whereToEdit(source)}`,
      ),
      disruptive(
        `Ask for a new fetch of ${nameOf(source)}. Releases upgrade to what it brings.`,
        requestReconcile(source, context),
      ),
      awaitReady(source),
    ],
    covers: generators.flatMap(({ generator }) => unusableArtifacts(snapshot, generator)),
    // A HelmChart is built from another source.
    causes: [
      kind &&
        name &&
        !isStalled &&
        findingsOn({ apiVersion: source.apiVersion, kind, namespace: metadata.namespace, name }, 'source-not-ready'),
    ],
  };
}

export const sourceNotReady = defineCheck<Source | ArtifactGenerator, 'failing'>({
  id: 'source-not-ready',
  area: 'platform',
  title: 'A source cannot be fetched or built',
  explanation: {
    detects:
      'A Flux source that has stalled, keeps failing or was never fetched, and an ArtifactGenerator that fails to fetch or build. It is critical when there is no artifact at all.',
    why: 'A failing source keeps its last artifact, so everything built from it stays Ready. For OCIRepository cozystack-platform this hides an upgrade that never began.',
    lookAlikes:
      'A HelmRepository of type oci has no conditions by design. A suspended source is only a notice, and a young failure an early finding. Ready=False with reason SourceWatcherRecoveryForced is a request to rebuild, and belongs to artifact-generator-stuck.',
    remedy: 'Correct the URL, revision, credentials or path where the object is defined, then request a reconcile.',
    never:
      "Do not edit the platform's OCIRepository or a generator in place: the operator reapplies the first and conflicts with the second.",
  },
  examines: [...SOURCE_KINDS.map((kind) => need(kind)), ...GENERATORS],
  consults: [
    ...SOURCE_KINDS.map((kind) => need(kind, { namespace: SYSTEM_NAMESPACE })),
    ...ARTIFACT_USE,
    need(PackageSource),
    SHARDS_NEED,
    FLUX_PODS,
    WARNING_EVENTS,
  ],
  thresholds: { failing: { default: '2m', meaning: 'How long a source may fail, and how old a generator must be.' } },
  subjects: ({ snapshot }) => [
    ...SOURCE_KINDS.flatMap((kind) => snapshot.all(kind)),
    ...snapshot.all(ArtifactGenerator),
  ],
  examine: (subject, context) =>
    subject.kind === ArtifactGenerator.kind
      ? examineGenerator(subject as ArtifactGenerator, context)
      : examineSource(subject as Source, context),
});
