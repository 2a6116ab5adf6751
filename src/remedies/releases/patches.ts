import { wiringOriginOf } from '../../facts/releases/values-origin.js';
import type { HelmRelease } from '../../resources/kinds/helm-release.js';
import { RELEASE_NAME } from '../../resources/labels.js';
import { labelOf, pathOf } from '../../resources/object.js';
import type { Referent } from '../../resources/object.js';
import { runningAttempt, specOwnerOf, timeoutOf } from '../../resources/release-state.js';
import { MINUTE } from '../../support/time.js';
import { mergePatch } from '../changes.js';
import { disruptive, step } from '../step.js';
import type { Step, StepOptions } from '../step.js';
import { untilCondition } from '../waits.js';

export const bothActions = (settings: object) => ({ spec: { install: settings, upgrade: settings } });

export const NO_WAIT_PATCH = bothActions({ disableWait: true });
export const RETRY_PATCH = bothActions({ strategy: { name: 'RetryOnFailure', retryInterval: '30s' } });

/** Patches a release's spec and says who will undo it. The operator rewrites a Package's release at once. */
function patchSpec(release: HelmRelease, what: string, patch: Record<string, unknown>, options?: StepOptions): Step {
  const owner = specOwnerOf(release);
  if (owner === 'package') {
    const limit = `The operator reverts a patch of the release at once, so this takes a change of ${wiringOriginOf(release)} or a newer Cozystack.`;
    return step(`${what}. ${limit}`, undefined, options);
  }
  const undone = {
    chart: ` The next upgrade of release ${labelOf(release, RELEASE_NAME)} may undo the patch.`,
    application: ' The next write to the application undoes the patch.',
    user: '',
  }[owner];
  return step(`${what}.${undone}`, mergePatch(release, patch), options);
}

export const noWaitStep = (release: HelmRelease): Step =>
  patchSpec(release, `Turn off Helm's wait in release ${pathOf(release)}, which restarts nothing`, NO_WAIT_PATCH);

function retryInPlace(release: HelmRelease): Step {
  // The controller finishes a pass with the spec that it began with.
  const running = runningAttempt(release) ? '; the attempt that is running can still be undone' : '';
  const what = `Have release ${pathOf(release)} retry a failed change in place instead of undoing it${running}`;
  // Since 1.5 the apps API writes this strategy itself.
  return specOwnerOf(release) === 'application'
    ? step(`${what}.`, mergePatch(release, RETRY_PATCH), { standsAlone: true })
    : patchSpec(release, what, RETRY_PATCH, { standsAlone: true });
}

/** `isShielding`: its rollbacks take back a change that may break the workload, and after this step nothing does. */
export function retryStep(release: HelmRelease, isShielding = false): Step {
  const retry = retryInPlace(release);
  if (!isShielding) return retry;
  return disruptive(`${retry.description} The failing change then stays applied.`, retry.operation, {
    onlyIf: `the workload of release ${pathOf(release)} can bear the change that fails, or that change is mended`,
    standsAlone: true,
  });
}

/** The operator gives all releases of Packages one timeout, so there is no such step for them. */
export function moreTimeStep(release: HelmRelease, action: string): Step | undefined {
  if (specOwnerOf(release) === 'package') return undefined;
  const timeout = `${Math.ceil((2 * timeoutOf(release, action)) / MINUTE)}m`;
  return patchSpec(release, `Raise the timeout of release ${pathOf(release)} to ${timeout}`, bothActions({ timeout }), {
    onlyIf: 'what it waits for is making progress',
    standsAlone: true,
  });
}

export const resumeStep = (release: Referent, onlyIf: string): Step =>
  disruptive(
    `Resume release ${pathOf(release)}. All that was held back is applied at once.`,
    mergePatch(release, { spec: { suspend: false } }),
    { onlyIf },
  );

/** A stopgap, and its undo. */
export function suspendSteps(release: HelmRelease, uninstalls: boolean): Step[] {
  const effect = uninstalls
    ? 'That ends the uninstalls, after any attempt that is running.'
    : 'No change reaches the workload until it is resumed.';
  const undone = specOwnerOf(release) === 'application' ? ' The next write to the application resumes it.' : '';
  return [
    disruptive(
      `Suspend release ${pathOf(release)} as a stopgap. ${effect}${undone}`,
      mergePatch(release, { spec: { suspend: true } }),
      { onlyIf: 'the cause cannot be mended now', standsAlone: true },
    ),
    resumeStep(release, 'you suspended it, and the cause is mended'),
  ];
}

export function verifyStep(release: HelmRelease): Step {
  const minutes = Math.ceil(timeoutOf(release, 'upgrade') / MINUTE) + 5;
  return step(
    `Wait until release ${pathOf(release)} is Ready. An attempt that is running has to end first.`,
    untilCondition(release, 'Ready', minutes),
  );
}
