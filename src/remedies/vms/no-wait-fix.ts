import { invalidAnnotations } from '../../facts/platform/api-config.js';
import { API } from '../../facts/platform/components.js';
import { NO_WAIT_PATCH } from '../../facts/releases/values-origin.js';
import type { Run } from '../../facts/run.js';
import { DISABLE_WAIT, disablesWait, isVmRelease, waitsForVm } from '../../facts/vms/release-wait.js';
import { ApplicationDefinition } from '../../resources/kinds/cozystack.js';
import { HelmRelease } from '../../resources/kinds/helm-release.js';
import { Deployment } from '../../resources/kinds/workloads.js';
import { APP_KIND } from '../../resources/labels.js';
import { lineOf } from '../../resources/version.js';
import { definitionOf } from '../../snapshot/installation.js';
import { present } from '../../support/collections.js';
import { untilResolved } from '../waits.js';
import { mergePatch } from '../changes.js';
import { on } from '../on.js';
import { rollout } from '../platform/components.js';
import { noWaitStep, patchEach, verifyStep } from '../releases/patches.js';
import { disruptive, step } from '../step.js';
import type { Step } from '../step.js';
import { versionCaveat } from '../version-caveat.js';

/** The steps that keep the wait off through the next write to an application. */
function lastingSteps(kind: string, run: Run): Step[] {
  const { snapshot } = run;
  const caveat = versionCaveat(run);
  const line = lineOf(run.version);
  if (caveat) return [step(`${caveat}, so no lasting step is given. Patch again after a write to the application.`)];
  if (line === '1.4' || line === '1.5')
    return [
      step(`Patch again after each write to the application: Cozystack ${line} has no lasting setting for this.`),
    ];
  const definition = definitionOf(snapshot, kind);
  if (!definition && snapshot.knowsAll(ApplicationDefinition)) return [];
  const annotate = on(
    definition ?? ApplicationDefinition.ref(undefined, 'vm-instance'),
    'annotate',
  )`${DISABLE_WAIT}=true --overwrite`;
  const isSet = disablesWait(definition);
  // An api container that starts now would exit, and the rollout would replace the working ones all the same.
  if (invalidAnnotations(snapshot.all(ApplicationDefinition), run.version).length > 0) {
    return [
      step('Correct the invalid annotation that config-stale reports, and run this again for the lasting steps.'),
    ];
  }
  if (line === '1.7')
    return isSet
      ? []
      : [disruptive('Set it for the kind, or the controller reverts the patch. This restarts the apps API.', annotate)];
  const when = isSet
    ? 'If cozystack-api started before the definition got its disable-wait annotation, restart it'
    : 'Restart cozystack-api to load that';
  const restart = snapshot.isMissing(Deployment, API.namespace, API.name) ? undefined : rollout('restart', API);
  return present([
    !isSet && step('Keep it off through the next write to an application.', annotate),
    disruptive(`${when}: seconds of API errors.`, restart),
  ]);
}

export function noWaitSteps(release: HelmRelease, run: Run): Step[] {
  if (!isVmRelease(release)) return [noWaitStep(release)];
  return [
    step('Turn off the wait. No VM restarts.', mergePatch(release, NO_WAIT_PATCH)),
    ...run.once(lastingSteps, 'VMInstance'),
  ];
}

/** An edit of the application rebuilds its release, so a patch of the release alone does not outlast it. */
export function noWaitAroundEdit(release: HelmRelease, run: Run): { before?: Step[]; after?: Step } {
  const line = lineOf(run.version);
  const definition = definitionOf(run.snapshot, 'VMInstance');
  const isPatchedOnly =
    release.spec?.upgrade?.disableWait &&
    (line === '1.5' || (line === '1.6' && definition && !disablesWait(definition)));
  if (!waitsForVm(release, run) && !isPatchedOnly) return {};
  if (line === '1.6' || line === '1.7')
    return { before: isPatchedOnly ? run.once(lastingSteps, 'VMInstance') : noWaitSteps(release, run) };
  return {
    after: step(
      'Then turn off the wait, or that edit starts a loop. The upgrade that it began may time out once.',
      mergePatch(release, NO_WAIT_PATCH),
    ),
  };
}

/** Ends the loop of one release, and reboots nothing. */
export const noWaitFix = (release: HelmRelease, run: Run): Step[] => [
  ...noWaitSteps(release, run),
  verifyStep(release),
];

/** The same for every VMInstance release that still waits. */
export function noWaitFixForAll(run: Run, condition = ''): Step[] {
  const patch = patchEach(run, {
    selector: `${APP_KIND}=VMInstance`,
    fields: ['.spec.upgrade.disableWait', '.spec.waitStrategy.name'],
    where: '$3!="true" && $4!="legacy"',
    patch: NO_WAIT_PATCH,
  });
  const verify = untilResolved(15);
  return [
    step(`${condition}${condition ? 'turn' : 'Turn'} off the wait of every VMInstance release. No VM restarts.`, patch),
    ...run.once(lastingSteps, 'VMInstance'),
    step('Verify. Attempts that are running must time out first.', verify),
  ];
}
