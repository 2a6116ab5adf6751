import { GENERATORS } from '../../facts/platform/artifacts.js';
import { OPERATOR, outageOf, SYSTEM_DEPLOYMENTS, SYSTEM_PODS } from '../../facts/platform/components.js';
import { awaitedBy, describeDependency } from '../../facts/platform/package-dependencies.js';
import { installedBy } from '../../facts/platform/packages.js';
import { awaitReady } from '../../remedies/platform/components.js';
import { enableStep, ignoreStep, operatorRemedy, packageStep } from '../../remedies/platform/packages.js';
import { describe, get } from '../../remedies/reads.js';
import { conditionsOf } from '../../remedies/releases/reads.js';
import { step } from '../../remedies/step.js';
import { untilCondition } from '../../remedies/waits.js';
import { conditionOf, describeCondition, isReady } from '../../resources/conditions.js';
import { Package, PackageSource } from '../../resources/kinds/cozystack.js';
import { ArtifactGenerator } from '../../resources/kinds/flux-sources.js';
import { HelmRelease } from '../../resources/kinds/helm-release.js';
import { SYSTEM_NAMESPACE } from '../../resources/labels.js';
import { isDeleting, nameOf } from '../../resources/object.js';
import type { KubeObject } from '../../resources/object.js';
import { need } from '../../snapshot/needs.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { listOf } from '../../support/words.js';
import { FAILING_RELEASE, logAbout, outageLink } from '../../verdicts/platform/components.js';
import { lacking, OVERLOOKED } from '../../verdicts/platform/package-groups.js';
import { findingsOn, isLoud } from '../../verdicts/verdict.js';
import type { Context, Verdict } from '../../verdicts/verdict.js';
import { defineCheck } from '../check.js';
import type { Check } from '../check.js';

type Scene = Context<'pending'>;
/** What is particular to one reason for not being Ready. `state` follows the object's name. */
type Trouble = { readonly state: string } & Pick<Verdict, 'remedy'> & Partial<Verdict>;

const sinceOf = (object: KubeObject) =>
  conditionOf(object, 'Ready')?.lastTransitionTime ?? object.metadata.creationTimestamp;
const isOverdue = (object: KubeObject, { age, limits }: Scene) => age(sinceOf(object)) >= limits.pending;

const overlooked = (snapshot: Snapshot, ...evidence: string[]): Trouble => ({
  state: 'is not kept up to date by cozystack-operator',
  evidence: [...evidence, outageOf(snapshot, OPERATOR)],
  remedy: operatorRemedy(snapshot),
  causes: [outageLink(snapshot, OPERATOR)],
  group: OVERLOOKED,
});

const SOURCE_FAULTS = new Map([
  ['SourceRefNotSet', { state: 'names no source', fix: 'Set spec.sourceRef' }],
  [
    'ArtifactGeneratorNotFound',
    {
      state: 'has no generator',
      fix: 'See that a component has a path',
    },
  ],
]);

function sourceTrouble(source: PackageSource, scene: Scene): Trouble | undefined {
  const { snapshot } = scene;
  const ready = conditionOf(source, 'Ready');
  const ref = ArtifactGenerator.ref(SYSTEM_NAMESPACE, source.metadata.name);
  const generator = snapshot.get(ArtifactGenerator, ref.namespace, ref.name);
  const fault = SOURCE_FAULTS.get(ready?.reason ?? '');
  const copied: Trouble = {
    state: generator
      ? 'is not Ready, because its generator is not'
      : 'is not Ready, which it copies from its generator',
    remedy: [step(`Find out why ${nameOf(ref)} is not Ready; its PackageSource only copies that.`, describe(ref))],
    causes: [findingsOn(ref)],
  };
  if (generator && ready && !fault && !isReady(generator)) {
    const verdicts = [
      scene.verdictOf('artifact-generator-stuck', generator),
      scene.verdictOf('source-not-ready', generator),
    ];
    return verdicts.some(isLoud) ? copied : undefined;
  }
  if (generator && isReady(generator) && ready?.reason !== 'SourceRefNotSet') {
    const isLate = isOverdue(source, scene) && isOverdue(generator, scene);
    return isLate ? overlooked(snapshot, 'Its generator is Ready.') : undefined;
  }
  if (fault) {
    const remedy = [step(`${fault.fix} in ${nameOf(source)}.`, get(source)`-o yaml`), awaitReady(source)];
    return { state: fault.state, remedy, grace: scene.limits.pending, logs: [logAbout(OPERATOR, source)] };
  }
  if (!isOverdue(source, scene)) return undefined;
  return ready && !snapshot.isMissing(ArtifactGenerator, ref.namespace, ref.name) ? copied : overlooked(snapshot);
}

function dependencyTrouble(waiting: Package, scene: Scene): Trouble | undefined {
  const { snapshot } = scene;
  const awaited = awaitedBy(snapshot, waiting);
  const hasFailingCause = awaited.some(({ found }) => found && isLoud(scene.verdictOf('package-not-ready', found)));
  const isError = hasFailingCause || awaited.some(({ isMissing }) => isMissing);
  if (!isError && !isOverdue(waiting, scene)) return undefined;
  const evidence = awaited.map(describeDependency);
  const unready = awaited.filter(({ found }) => !isReady(found));
  if (unready.length === 0 && awaited.length > 0) {
    return awaited.every(({ found }) => found && isOverdue(found, scene))
      ? overlooked(snapshot, ...evidence)
      : undefined;
  }
  const names = unready.map(({ name }) => name);
  const missing = unready.filter(({ isMissing }) => isMissing).map(({ name }) => name);
  return {
    state:
      missing.length > 0
        ? `waits for ${listOf(missing, 2)}, for which no Package exists`
        : `waits for ${listOf(names, 2) || 'its dependencies'}`,
    evidence,
    remedy: [
      ...unready.map(({ found }) => found && step(`Find out what holds ${nameOf(found)}.`, conditionsOf(found))),
      missing.length > 0 && enableStep(snapshot, missing),
      missing.length > 0 && ignoreStep(waiting, missing),
      step(`Wait until ${nameOf(waiting)} is Ready.`, untilCondition(waiting, 'Ready', 15)),
    ],
    grace: hasFailingCause ? undefined : scene.limits.pending,
    // Repairing the others would not bring a missing one.
    causes: missing.length > 0 ? [] : unready.map(({ found }) => findingsOn(found, packageNotReady.id)),
    ...(missing.length > 0 && { group: lacking(missing) }),
  };
}

function packageTrouble(subject: Package, scene: Scene): Trouble | undefined {
  const { snapshot } = scene;
  const ready = conditionOf(subject, 'Ready');
  if (ready?.reason === 'DependenciesNotReady') return dependencyTrouble(subject, scene);
  if (!ready) return isOverdue(subject, scene) ? overlooked(snapshot) : undefined;
  const source = snapshot.get(PackageSource, undefined, subject.metadata.name);
  const variants = source?.status?.variants?.split(',') ?? source?.spec?.variants?.flatMap(({ name }) => name ?? []);
  return {
    state: `cannot write its releases (${ready.reason ?? 'no reason given'})`,
    evidence: [variants?.length && `Its PackageSource offers ${listOf(variants, 10)}.`],
    grace: scene.limits.pending,
    remedy: [packageStep(subject, ready.reason, variants ?? []), awaitReady(subject)],
    // A Package reads only the spec of its source, so a stuck generator is never its cause.
    causes: [SOURCE_FAULTS.has(conditionOf(source, 'Ready')?.reason ?? '') && findingsOn(source)],
  };
}

export const packageNotReady: Check<Package | PackageSource, 'pending'> = defineCheck({
  id: 'package-not-ready',
  area: 'platform',
  title: 'A Package or PackageSource is not Ready',
  explanation: {
    detects:
      'A Package or PackageSource that stays not Ready, or whose cause is already a warning. It names the dependencies that a Package waits for, which its condition does not.',
    why: "A PackageSource copies its generator's Ready condition. A Package writes no release until its variant exists and its dependencies are Ready. From 1.5 the platform release waits on all of them, even unused ones.",
    lookAlikes:
      'A PackageSource without a Package is normal. A new Package waits briefly for its dependencies; a young error is an early finding. A PackageSource whose generator is in routine recovery settles by itself.',
    remedy:
      'Repair the generator, enable or ignore the dependency, or correct the variant. If the status is missing or out of date, restart cozystack-operator.',
    never: 'Do not delete a Package to have it made again: that uninstalls its releases.',
  },
  examines: [need(Package), need(PackageSource)],
  consults: [SYSTEM_DEPLOYMENTS, SYSTEM_PODS, ...GENERATORS, need(HelmRelease)],
  asks: ['artifact-generator-stuck', 'source-not-ready'],
  thresholds: { pending: { default: '5m', meaning: 'How long a Package or PackageSource may be not Ready.' } },
  subjects: ({ snapshot }) => [...snapshot.all(PackageSource), ...snapshot.all(Package)],
  examine(subject, scene) {
    if (isReady(subject) || isDeleting(subject)) return undefined;
    const { snapshot, ago } = scene;
    const isPackage = subject.kind === Package.kind;
    const trouble = isPackage
      ? packageTrouble(subject as Package, scene)
      : sourceTrouble(subject as PackageSource, scene);
    if (!trouble) return undefined;
    const { state, evidence = [], ...rest } = trouble;
    const ready = conditionOf(subject, 'Ready');
    const unwritten = (isPackage ? installedBy(snapshot, subject as Package) : []).filter(({ namespace, release }) =>
      snapshot.isMissing(HelmRelease, namespace, release),
    );
    return {
      severity: 'warning',
      summary: `${nameOf(subject)} ${state}.`,
      evidence: [
        ...evidence,
        ready ? describeCondition(ready) : 'It has no conditions.',
        `It has not been Ready for ${ago(sinceOf(subject))}.`,
        unwritten.length > 0 && `Releases not written: ${listOf(unwritten.map(({ release }) => release))}.`,
      ],
      covers: unwritten.map(({ namespace, release }) => HelmRelease.ref(namespace, release)),
      since: sinceOf(subject),
      logs: [trouble.group === OVERLOOKED && logAbout(OPERATOR, subject)],
      criticalIfCausing: FAILING_RELEASE,
      columns: { name: subject.metadata.name, kind: subject.kind, for: ago(sinceOf(subject)) },
      ...rest,
    };
  },
});
