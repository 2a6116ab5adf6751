import { ApplicationDefinition } from '../../resources/kinds/cozystack.js';
import { HelmRelease } from '../../resources/kinds/helm-release.js';
import { APP_KIND } from '../../resources/labels.js';
import { annotationOf, isDeleting, labelOf } from '../../resources/object.js';
import { waits } from '../../resources/release-state.js';
import { isAtLeast, lineOf } from '../../resources/version.js';
import { definitionOf } from '../../snapshot/installation.js';
import { need } from '../../snapshot/needs.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { latest } from '../../support/time.js';
import { changesOf, serversOf } from '../platform/api-config.js';
import { API_RESTART_NEEDS } from '../platform/api-restart.js';
import type { Run } from '../run.js';

export const DISABLE_WAIT = 'release.cozystack.io/helm-install-disable-wait';

export const NO_WAIT_FIX_NEEDS = [need(ApplicationDefinition), ...API_RESTART_NEEDS];

export const isVmRelease = (release: HelmRelease): boolean => labelOf(release, APP_KIND) === 'VMInstance';

export const disablesWait = (definition: ApplicationDefinition | undefined): boolean =>
  annotationOf(definition, DISABLE_WAIT)?.trim().toLowerCase() === 'true';

/** Whether every cozystack-api started since the definition got its annotation. Undefined where either date is unknown. */
export function isDisableWaitLoaded(snapshot: Snapshot, definition: ApplicationDefinition): boolean | undefined {
  const writes = changesOf(definition).filter(({ annotations }) => annotations.includes(DISABLE_WAIT));
  const written = latest(writes.map(({ time }) => time));
  const starts = serversOf(snapshot).map(({ startedAt }) => startedAt);
  if (!written || starts.length === 0 || starts.includes(undefined)) return undefined;
  return starts.every((start) => Date.parse(start ?? '') >= Date.parse(written));
}

function rewritesWithWait(kind: string, { snapshot, version }: Run): boolean {
  const definition = definitionOf(snapshot, kind);
  if (lineOf(version) !== '1.6' || !definition) return false;
  return !disablesWait(definition) || isDisableWaitLoaded(snapshot, definition) === false;
}

/** Its wait was patched off, and the steps that make that last on Cozystack 1.6 are still to do. */
export const isHalfFixed = (release: HelmRelease, run: Run): boolean =>
  isVmRelease(release) && Boolean(release.spec?.upgrade?.disableWait) && run.once(rewritesWithWait, 'VMInstance');

/** The VMInstance releases of the run's scope whose wait, when it is on, judges the VM. */
export const pollingVmReleases = ({ snapshot, namespace }: Run): HelmRelease[] =>
  (namespace ? snapshot.inNamespace(HelmRelease, namespace) : snapshot.all(HelmRelease)).filter(
    (release) => isVmRelease(release) && !isDeleting(release) && release.spec?.waitStrategy?.name !== 'legacy',
  );

/** Before 1.5 the controller has only Helm's own wait, which ignores custom resources. */
export const waitsForVm = (release: HelmRelease, { version }: Run): boolean =>
  waits(release) && (!version || isAtLeast(version, '1.5'));

/** A member's row. `Revision` is set only for a release that already fails. */
export const vmColumns = (release: HelmRelease, more: { Revision?: string; Generation?: string; Cause: string }) => ({
  Release: release.metadata.name,
  Revision: more.Revision ?? '-',
  Generation: more.Generation ?? '-',
  Cause: more.Cause,
});
