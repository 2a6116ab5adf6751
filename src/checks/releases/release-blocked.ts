import { blockedInOrder, dependencyCycles, unmetDependencies } from '../../facts/releases/dependencies.js';
import type { Dependency } from '../../facts/releases/dependencies.js';
import { lastWriteOf, shardByRelease } from '../../facts/releases/shards.js';
import { wiringOriginOf } from '../../facts/releases/values-origin.js';
import { requestReconcile } from '../../remedies/changes.js';
import { describe, get } from '../../remedies/reads.js';
import { resumeStep, verifyStep } from '../../remedies/releases/patches.js';
import { conditionsOf, listControllers } from '../../remedies/releases/reads.js';
import { step } from '../../remedies/step.js';
import type { Step } from '../../remedies/step.js';
import { conditionOf, describeCondition } from '../../resources/conditions.js';
import { SOURCE_KINDS } from '../../resources/kinds/flux-sources.js';
import { HelmRelease } from '../../resources/kinds/helm-release.js';
import { SYSTEM_NAMESPACE } from '../../resources/labels.js';
import { nameOf, pathOf } from '../../resources/object.js';
import { chartSourceOf, isSuspended, runningAttempt, stateOf } from '../../resources/release-state.js';
import { need } from '../../snapshot/needs.js';
import { unique } from '../../support/collections.js';
import { latest } from '../../support/time.js';
import { listOf } from '../../support/words.js';
import { helmLogAbout } from '../../verdicts/releases/logs.js';
import { findingsOn, isLoud } from '../../verdicts/verdict.js';
import type { Context, Verdict } from '../../verdicts/verdict.js';
import { defineCheck } from '../check.js';
import type { Check } from '../check.js';

type Run = Context<'grace'>;

/** Whether a dependency is on its way, so that waiting for it is normal. */
function isOnItsWay({ release }: Dependency, run: Run): boolean {
  if (!release) return false;
  const state = stateOf(release);
  // A Ready one is unmet because its observedGeneration trails, or by a readyExpr. Neither lasts in a healthy cluster.
  const changed = latest([conditionOf(release, 'Ready')?.lastTransitionTime, lastWriteOf(release)]);
  if (state === 'ready' && run.age(changed) >= run.limits.grace) return false;
  if (state === 'ready' || state === 'pending') return !run.verdictOf('release-unreconciled', release);
  if (state === 'dependency' || state === 'source') return !isLoud(run.verdictOf('release-blocked', release));
  return run.verdictOf('release-failed', release)?.severity === 'info';
}

function stateText({ ref, release }: Dependency, run: Run): string {
  if (!release)
    return `Dependency ${pathOf(ref)} ${run.snapshot.isMissing(HelmRelease, ref.namespace, ref.name) ? 'does not exist' : 'was not read'}.`;
  const attempt = runningAttempt(release);
  const ready = conditionOf(release, 'Ready');
  if (isSuspended(release)) return `Dependency ${pathOf(ref)} is suspended.`;
  if (attempt) return `Dependency ${pathOf(ref)} has been running an ${attempt.action} for ${run.ago(attempt.since)}.`;
  return `Dependency ${pathOf(ref)}: ${ready && ready.status !== 'True' ? describeCondition(ready) : 'its latest generation is not reconciled yet.'}`;
}

function stepFor({ ref, release: other }: Dependency, release: HelmRelease, run: Run): Step {
  const path = pathOf(ref);
  if (other && isSuspended(other)) return resumeStep(other, 'whatever it was suspended for is over');
  if (other)
    return step(`Get release ${path} Ready. Release ${pathOf(release)} follows within 30 seconds.`, conditionsOf(ref));
  return run.snapshot.isMissing(HelmRelease, ref.namespace, ref.name)
    ? step(
        `Install release ${path}, or take it out of dependsOn in ${wiringOriginOf(release)}.`,
        get(release)`-o jsonpath={.spec.dependsOn}`,
      )
    : step(`See whether release ${path} exists and is Ready.`, get(ref)`--ignore-not-found`);
}

function cycleVerdict(release: HelmRelease, cycle: readonly HelmRelease[]): Verdict {
  const [head = release] = cycle;
  const remedy = [
    step(
      `Remove one dependsOn entry of the cycle. Those of release ${pathOf(head)} are set in ${wiringOriginOf(head)}.`,
      get(head)`-o jsonpath={.spec.dependsOn}`,
    ),
  ];
  if (release !== head) {
    const summary = `Release ${pathOf(release)} is blocked by the dependencies of ${pathOf(head)}.`;
    return { severity: 'warning', summary, evidence: [], remedy, causes: [findingsOn(head, 'release-blocked')] };
  }
  return {
    severity: 'critical',
    summary: `A dependsOn cycle blocks ${listOf(cycle.map(pathOf), 3)} for good.`,
    evidence: [`The cycle: ${[...cycle, head].map(pathOf).join(' → ')}.`, 'helm-controller does not detect cycles.'],
    remedy,
  };
}

/** The controller looks again every 30 seconds, so a wait that outlasts its reason means that it does not. */
function forgottenVerdict(release: HelmRelease, run: Run): Verdict | undefined {
  const { snapshot } = run;
  const metSince = latest(
    (release.spec?.dependsOn ?? [])
      .flatMap(({ name, namespace = release.metadata.namespace }) => snapshot.get(HelmRelease, namespace, name) ?? [])
      .flatMap((other) => [conditionOf(other, 'Ready')?.lastTransitionTime, lastWriteOf(other)]),
  );
  if (run.age(metSince) < run.limits.grace) return undefined;
  return {
    severity: 'warning',
    summary: `Release ${pathOf(release)} still waits, though what it waits for has been Ready for ${run.ago(metSince)}.`,
    evidence: ['Its controller should look again every 30 seconds.'],
    since: metSince,
    logs: [helmLogAbout(snapshot, release)],
    causes: [findingsOn(shardByRelease(snapshot).get(release)?.deployment)],
    remedy: [
      step(
        `See that a helm-controller selects the shard key of release ${pathOf(release)}, and runs.`,
        listControllers(),
      ),
      step(`Ask for a pass over release ${pathOf(release)}.`, requestReconcile(release, run)),
      verifyStep(release),
    ],
  };
}

function dependencyVerdict(release: HelmRelease, isYoung: boolean, run: Run): Verdict {
  const cycle = dependencyCycles(run.snapshot).get(release);
  if (cycle) return cycleVerdict(release, cycle);
  const unmet = unmetDependencies(run.snapshot, release);
  const forgotten = unmet.length === 0 && !isYoung && forgottenVerdict(release, run);
  if (forgotten) return forgotten;
  const stuck = unmet.filter((dependency) => !isOnItsWay(dependency, run));
  return {
    severity: stuck.length === 0 ? 'info' : 'warning',
    grace: stuck.length === 0 ? undefined : run.limits.grace,
    summary: `Release ${pathOf(release)} waits for ${
      listOf(
        unmet.map(({ ref }) => pathOf(ref)),
        2,
      ) || 'a dependency that is Ready by now'
    }.`,
    evidence: unmet.map((dependency) => stateText(dependency, run)),
    causes: unmet.map(({ ref }) => findingsOn(ref)),
    remedy: (stuck.length > 0 ? stuck : unmet).slice(0, 3).map((dependency) => stepFor(dependency, release, run)),
  };
}

function sourceVerdict(release: HelmRelease, { snapshot, limits }: Run): Verdict {
  const ref = chartSourceOf(release);
  const source = ref && snapshot.find(ref);
  const kind = SOURCE_KINDS.find((one) => one.kind === ref?.kind);
  const isMissing = ref && kind && snapshot.isMissing(kind, ref.namespace, ref.name);
  const ready = conditionOf(source, 'Ready');
  return {
    severity: 'warning',
    grace: limits.grace,
    summary: `Release ${pathOf(release)} cannot get its chart${ref ? ` from ${nameOf(ref)}` : ''}.`,
    evidence: [
      isMissing && `${nameOf(ref)} does not exist.`,
      ref && ready && `${nameOf(ref)}: ${describeCondition(ready)}`,
    ],
    causes: [findingsOn(ref)],
    remedy: [
      ref && !isMissing
        ? step(`Find out why ${nameOf(ref)} offers no usable artifact.`, describe(ref))
        : step(
            `Supply ${ref ? nameOf(ref) : `the chart of release ${pathOf(release)}`}, or correct chartRef in ${wiringOriginOf(release)}.`,
            get(release)`-o jsonpath=${'{.spec.chartRef}{.spec.chart}'}`,
          ),
    ],
  };
}

export const releaseBlocked: Check<HelmRelease, 'grace'> = defineCheck({
  id: 'release-blocked',
  area: 'releases',
  title: 'A release waits for a dependency or its chart',
  explanation: {
    detects:
      'A HelmRelease that cannot start because a release in dependsOn is not Ready or its chart source has no artifact. It follows every dependency down to the root, and reports a cycle once. It also warns of a release that still waits long after its dependencies are Ready.',
    why: 'The controller names only the first unmet dependency and never notices a cycle, so one failing release can hold a long chain whose members all blame their neighbour.',
    lookAlikes:
      'A wait for a release in its first attempt is normal in an upgrade, and only a notice. A short wait for anything else is an early finding.',
    remedy:
      'Fix the root; the chain follows by itself. Supply what is missing, or correct dependsOn or chartRef at its origin.',
    never: 'Do not force or delete the waiting releases. They are not the fault.',
  },
  examines: [need(HelmRelease)],
  consults: [...SOURCE_KINDS.flatMap((kind) => [need(kind), need(kind, { namespace: SYSTEM_NAMESPACE })])],
  asks: ['release-unreconciled', 'release-failed'],
  thresholds: { grace: { default: '5m', meaning: 'A shorter wait is an early finding.' } },
  // Each verdict asks for those of its dependencies. In this order they are known, so a long chain needs no deep stack.
  subjects: ({ snapshot }) => unique([...blockedInOrder(snapshot), ...snapshot.all(HelmRelease)]),
  examine(release, context) {
    const state = stateOf(release);
    const ready = conditionOf(release, 'Ready');
    if (!ready || (state !== 'dependency' && state !== 'source')) return undefined;
    const isYoung = context.age(ready.lastTransitionTime) < context.limits.grace;
    const verdict = state === 'source' ? sourceVerdict(release, context) : dependencyVerdict(release, isYoung, context);
    return {
      since: ready.lastTransitionTime,
      ...verdict,
      evidence: [...verdict.evidence, `For ${context.ago(ready.lastTransitionTime)}: ${describeCondition(ready)}`],
    };
  },
});
