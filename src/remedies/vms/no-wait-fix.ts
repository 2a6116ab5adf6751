import type { Run } from '../../facts/run.js';
import { isHalfFixed, isVmRelease, pollingVmReleases, waitsForVm } from '../../facts/vms/release-wait.js';
import type { HelmRelease } from '../../resources/kinds/helm-release.js';
import { APP_KIND } from '../../resources/labels.js';
import { pathOf } from '../../resources/object.js';
import { waits } from '../../resources/release-state.js';
import { lineOf } from '../../resources/version.js';
import { present } from '../../support/collections.js';
import { count } from '../../support/words.js';
import { mergePatch, selectedBy } from '../changes.js';
import { NO_WAIT_PATCH, noWaitStep, verifyStep } from '../releases/patches.js';
import { step } from '../step.js';
import type { Step } from '../step.js';
import { untilResolved } from '../waits.js';
import { lastingFix } from './lasting-no-wait.js';

const MEANWHILE = 'in case the old cozystack-api pods rewrote';

const lasting = (run: Run) => run.once(lastingFix, 'VMInstance');

/** The patch comes first, for relief. It is repeated at the end, since an old API pod undoes it with any write. */
export function noWaitSteps(release: HelmRelease, run: Run, onlyIf?: string): Step[] {
  if (!isVmRelease(release)) return [{ ...noWaitStep(release), ...(onlyIf && { onlyIf }) }];
  const { steps, replacesApi, limit } = lasting(run);
  const patch = mergePatch(release, NO_WAIT_PATCH);
  return present([
    waits(release) &&
      step(`Turn off Helm's wait in release ${pathOf(release)}. No VM restarts.${limit}`, patch, { onlyIf }),
    ...steps,
    replacesApi && step(`Patch release ${pathOf(release)} again, ${MEANWHILE} it meanwhile.`, patch, { again: true }),
  ]);
}

/** Ends the loop of one release, and reboots nothing. */
export const noWaitFix = (release: HelmRelease, run: Run): Step[] => [
  ...noWaitSteps(release, run),
  verifyStep(release),
];

/** An edit of the application rebuilds its release, so a patch of the release alone does not outlast it. */
export function noWaitAroundEdit(release: HelmRelease, run: Run): { before?: Step[]; after?: Step } {
  const line = lineOf(run.version);
  const isPatchedOnly = isHalfFixed(release, run) || (line === '1.5' && release.spec?.upgrade?.disableWait);
  if (!waitsForVm(release, run) && !isPatchedOnly) return {};
  if (line === '1.6' || line === '1.7')
    return { before: isPatchedOnly ? lasting(run).steps : noWaitSteps(release, run) };
  return {
    after: step(
      `Turn off Helm's wait in release ${pathOf(release)}, or the edit starts a loop. The upgrade that the edit began may time out once.`,
      mergePatch(release, NO_WAIT_PATCH),
    ),
  };
}

const patchAll = (releases: readonly HelmRelease[], { namespace }: Run) =>
  selectedBy(mergePatch(releases, NO_WAIT_PATCH), {
    namespace,
    labels: `${APP_KIND}=VMInstance`,
    columns: ['.spec.upgrade.disableWait', '.spec.waitStrategy.name'],
    where: '$3!="true" && $4!="legacy"',
  });

/** `noWaitSteps` for every VMInstance release. `onlyIf` guards the first step, on which the others depend. */
export function noWaitStepsForAll(run: Run, onlyIf?: string): Step[] {
  const { steps, replacesApi, limit } = lasting(run);
  const releases = pollingVmReleases(run);
  const waiting = releases.filter(waits);
  const which = count(waiting.length, 'VMInstance release that still waits', 'VMInstance releases that still wait');
  return present([
    waiting.length > 0 && step(`Turn off Helm's wait in the ${which}. No VM restarts.${limit}`, patchAll(waiting, run)),
    ...steps,
    replacesApi &&
      releases.length > 0 &&
      step(`Patch the VMInstance releases again, ${MEANWHILE} any meanwhile.`, patchAll(releases, run), {
        again: true,
      }),
  ]).map((one, index) => (index === 0 && onlyIf ? { ...one, onlyIf } : one));
}

export const noWaitFixForAll = (run: Run, onlyIf?: string): Step[] => [
  ...noWaitStepsForAll(run, onlyIf),
  step(
    'Wait until no VM release loops any more. An upgrade that is already running has to time out first.',
    untilResolved(15),
  ),
];
