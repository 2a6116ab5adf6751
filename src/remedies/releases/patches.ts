import { bothActions, NO_WAIT_PATCH, RETRY_PATCH } from '../../facts/releases/values-origin.js';
import type { Run } from '../../facts/run.js';
import type { HelmRelease } from '../../resources/kinds/helm-release.js';
import { RELEASE_NAME } from '../../resources/labels.js';
import { labelOf } from '../../resources/object.js';
import { runningAttempt, specOwnerOf, timeoutOf } from '../../resources/release-state.js';
import { awk, forEachLine, kubectl, pipeline } from '../../support/shell.js';
import { MINUTE } from '../../support/time.js';
import { mergePatch } from '../changes.js';
import { disruptive, step } from '../step.js';
import type { Action, Step } from '../step.js';

/** Patches a release's spec and says who will undo it. A Package's release is rewritten at once, so it gets no command. */
function patchSpec(release: HelmRelease, what: string, patch: Record<string, unknown>): Step {
  const owner = specOwnerOf(release);
  if (owner === 'package')
    return step(`${what}, in its Package or PackageSource: the operator reverts a patch of this release at once.`);
  const undone = {
    chart: ` The next upgrade of release ${labelOf(release, RELEASE_NAME)} may undo it.`,
    application: ' The next write to the application rebuilds the release without it.',
    user: '',
  }[owner];
  return step(`${what}.${undone}`, mergePatch(release, patch));
}

export const noWaitStep = (release: HelmRelease): Step =>
  patchSpec(release, 'Turn off the wait; this restarts nothing', NO_WAIT_PATCH);

export function retryStep(release: HelmRelease): Step {
  // The controller finishes a pass with the spec that it began with.
  const running = runningAttempt(release) ? '; the attempt that is running can still be undone' : '';
  const what = `Retry a failed change in place instead of undoing it${running}`;
  // Since 1.5 the apps API writes this strategy itself.
  return specOwnerOf(release) === 'application'
    ? step(`${what}.`, mergePatch(release, RETRY_PATCH))
    : patchSpec(release, what, RETRY_PATCH);
}

export function moreTimeStep(release: HelmRelease, action: string): Step {
  const timeout = `${Math.ceil((2 * timeoutOf(release, action)) / MINUTE)}m`;
  return patchSpec(release, 'Only if it is making progress, give it more time', bothActions({ timeout }));
}

export function suspendStep(release: HelmRelease, uninstalls: boolean): Step {
  const effect = uninstalls
    ? 'That ends the uninstalls, after any attempt that is running.'
    : 'No change reaches the workload until you resume it.';
  const undone = specOwnerOf(release) === 'application' ? ' The next write to the application resumes it.' : '';
  return disruptive(`As a stopgap, suspend it. ${effect}${undone}`, mergePatch(release, { spec: { suspend: true } }));
}

/** An attempt that is already running has to time out first. */
export function verifyStep(release: HelmRelease): Step {
  const { namespace, name } = release.metadata;
  const minutes = Math.ceil(timeoutOf(release, 'upgrade') / MINUTE) + 5;
  return step(
    'Verify. An attempt that is running must end first.',
    kubectl`-n ${namespace} wait helmrelease/${name} --for=condition=Ready --timeout=${minutes}m`,
  );
}

interface Selection {
  readonly selector: string;
  /** Printed as awk's $3, $4 and so on. */
  readonly fields?: readonly string[];
  /** An awk condition on those. */
  readonly where?: string;
  readonly patch: Record<string, unknown>;
}

/** One pipeline that patches every release of the run's scope that matches, as the cluster is when it is pasted. */
export function patchEach({ namespace }: Run, { selector, fields = [], where, patch }: Selection): Action {
  const columns = ['.metadata.namespace', '.metadata.name', ...fields].map((field) => `:${field}`).join(',');
  const list = namespace
    ? kubectl`-n ${namespace} get helmrelease -l ${selector} --no-headers -o custom-columns=${columns}`
    : kubectl`get helmrelease -A -l ${selector} --no-headers -o custom-columns=${columns}`;
  const pick = awk(`${where ? `${where} ` : ''}{print "-n",$1,$2}`);
  return pipeline(list, pick, forEachLine(kubectl`patch helmrelease --type=merge -p ${patch}`));
}
