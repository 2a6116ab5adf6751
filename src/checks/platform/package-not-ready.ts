import { ARTIFACT_USE, GENERATORS } from '../../facts/platform/artifacts.js';
import { OPERATOR, outageOf } from '../../facts/platform/components.js';
import { FAILING_RELEASE } from '../../verdicts/platform/components.js';
import { awaitedBy, describeDependency } from '../../facts/platform/package-dependencies.js';
import { installedBy, variantNameOf } from '../../facts/platform/packages.js';
import { logsOf, wake } from '../../remedies/platform/components.js';
import { enableStep, ignoreStep } from '../../remedies/platform/package-dependencies.js';
import { describe, get } from '../../remedies/reads.js';
import { step } from '../../remedies/step.js';
import { conditionOf, describeCondition, isReady } from '../../resources/conditions.js';
import { Package, PackageSource } from '../../resources/kinds/cozystack.js';
import { ArtifactGenerator } from '../../resources/kinds/flux-sources.js';
import { HelmRelease } from '../../resources/kinds/helm-release.js';
import { SYSTEM_NAMESPACE } from '../../resources/labels.js';
import { isDeleting, nameOf } from '../../resources/object.js';
import type { KubeObject } from '../../resources/object.js';
import { WARNING_EVENTS } from '../../snapshot/events.js';
import { need } from '../../snapshot/needs.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { kubectl } from '../../support/shell.js';
import { listOf } from '../../support/words.js';
import { outageLink } from '../../verdicts/platform/components.js';
import { lacking } from '../../verdicts/platform/package-dependencies.js';
import { findingsOn, isLoud } from '../../verdicts/verdict.js';
import type { Context, Group, Verdict } from '../../verdicts/verdict.js';
import { defineCheck } from '../check.js';
import type { Check } from '../check.js';

type Scene = Context<'pending'>;
/** What is particular to one reason for not being Ready. `state` follows the object's name. */
type Trouble = { readonly state: string } & Pick<Verdict, 'remedy'> & Partial<Verdict>;

const sinceOf = (object: KubeObject) =>
  conditionOf(object, 'Ready')?.lastTransitionTime ?? object.metadata.creationTimestamp;
const isOverdue = (object: KubeObject, { age, limits }: Scene) => age(sinceOf(object)) >= limits.pending;

const operatorRemedy = (snapshot: Snapshot) => [
  step("Look for the reason in the operator's log.", logsOf(OPERATOR)),
  step('Start the operator anew. It then looks at every package again.', wake(snapshot, OPERATOR)),
  step('Verify.', kubectl`get ${PackageSource.resource},${Package.resource}`),
];

const OVERLOOKED: Group = {
  key: 'package-not-ready/operator',
  describe: (members, { snapshot }) => ({
    title: `cozystack-operator does not update the status of ${members.length} Packages and PackageSources`,
    remedy: operatorRemedy(snapshot),
  }),
};

const overlooked = (snapshot: Snapshot, ...evidence: string[]): Trouble => ({
  state: 'is not kept up to date by cozystack-operator',
  evidence: [...evidence, outageOf(snapshot, OPERATOR)],
  remedy: operatorRemedy(snapshot),
  causes: [outageLink(snapshot, OPERATOR)],
  group: OVERLOOKED,
});

const SOURCE_FAULTS = new Map([
  ['SourceRefNotSet', { state: 'names no source', fix: 'Set spec.sourceRef.' }],
  [
    'ArtifactGeneratorNotFound',
    {
      state: 'has no generator',
      fix: "Give a component a path. If one has, the operator's log tells why it made no generator.",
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
    state: 'is not Ready, because its generator is not',
    remedy: [step('Look at the generator, whose Ready condition it copies.', describe(ref))],
    causes: [findingsOn(ref)],
  };
  if (generator && ready && !fault && !isReady(generator)) {
    const verdicts = [
      scene.verdictOf('artifact-generator-stuck', generator),
      scene.verdictOf('source-not-ready', generator),
    ];
    return verdicts.some(isLoud) ? copied : undefined;
  }
  if (!isOverdue(source, scene)) return undefined;
  if (generator && isReady(generator) && ready?.reason !== 'SourceRefNotSet') {
    return isOverdue(generator, scene) ? overlooked(snapshot, 'Its generator is Ready.') : undefined;
  }
  if (fault) return { state: fault.state, remedy: [step(fault.fix, get(source)`-o yaml`)] };
  return ready && !snapshot.isMissing(ArtifactGenerator, ref.namespace, ref.name) ? copied : overlooked(snapshot);
}

function dependencyTrouble(waiting: Package, scene: Scene): Trouble | undefined {
  const { snapshot } = scene;
  const awaited = awaitedBy(snapshot, waiting);
  const hasFailingCause = awaited.some(({ found }) => found && isLoud(scene.verdictOf('package-not-ready', found)));
  if (!hasFailingCause && !isOverdue(waiting, scene)) return undefined;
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
      ...unready.map(({ found }) => found && step(`Learn what holds ${found.metadata.name}.`, describe(found))),
      missing.length > 0 && enableStep(snapshot, missing),
      missing.length > 0 && ignoreStep(waiting, missing),
      step('Verify.', get(waiting)``),
    ],
    // Repairing the others would not bring a missing one.
    causes: missing.length > 0 ? [] : unready.map(({ found }) => findingsOn(found, packageNotReady.id)),
    ...(missing.length > 0 && { group: lacking(missing) }),
  };
}

function packageTrouble(subject: Package, scene: Scene): Trouble | undefined {
  const { snapshot } = scene;
  const ready = conditionOf(subject, 'Ready');
  if (ready?.reason === 'DependenciesNotReady') return dependencyTrouble(subject, scene);
  if (!isOverdue(subject, scene)) return undefined;
  if (!ready) return overlooked(snapshot);
  const source = snapshot.get(PackageSource, undefined, subject.metadata.name);
  const variants = source?.status?.variants?.split(',') ?? source?.spec?.variants?.flatMap(({ name }) => name ?? []);
  const fix = {
    PackageSourceNotFound: step(
      'Restore its PackageSource, which has the same name. Do not delete the Package: that uninstalls its releases.',
      kubectl`get ${PackageSource.resource}`,
    ),
    VariantNotFound: step(
      `Set spec.variant, now ${variantNameOf(subject)}, to one that its PackageSource offers.`,
      source && get(source)``,
    ),
  }[String(ready.reason)];
  return {
    state: `cannot write its releases (${ready.reason ?? 'no reason given'})`,
    evidence: [variants?.length && `Its PackageSource offers ${listOf(variants, 10)}.`],
    remedy: [
      fix ?? step('Correct what the message names, in the Package or its PackageSource.', describe(subject)),
      step('Verify.', get(subject)``),
    ],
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
      'A PackageSource without a Package is normal. A new Package waits briefly for its dependencies. A PackageSource whose generator is in routine recovery settles by itself.',
    remedy:
      'Repair the generator, enable or ignore the dependency, or correct the variant. If the status is missing or out of date, restart cozystack-operator.',
    never: 'Do not delete a Package to have it made again: that uninstalls its releases.',
  },
  examines: [need(Package), need(PackageSource)],
  consults: [...GENERATORS, ...ARTIFACT_USE, WARNING_EVENTS],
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
      criticalIfCausing: FAILING_RELEASE,
      columns: { name: subject.metadata.name, kind: subject.kind, for: ago(sinceOf(subject)) },
      ...rest,
    };
  },
});
