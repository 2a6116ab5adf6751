import { ApplicationDefinition } from '../../resources/kinds/cozystack.js';
import { HelmRelease } from '../../resources/kinds/helm-release.js';
import { Deployment } from '../../resources/kinds/workloads.js';
import { APP_KIND } from '../../resources/labels.js';
import { annotationOf, labelOf } from '../../resources/object.js';
import { waits } from '../../resources/release-state.js';
import { isAtLeast } from '../../resources/version.js';
import { need } from '../../snapshot/needs.js';
import { API } from '../platform/components.js';
import type { Run } from '../run.js';

export const DISABLE_WAIT = 'release.cozystack.io/helm-install-disable-wait';

export const NO_WAIT_FIX_NEEDS = [
  need(ApplicationDefinition),
  need(Deployment, { namespace: API.namespace, name: API.name }),
];

export const isVmRelease = (release: HelmRelease): boolean => labelOf(release, APP_KIND) === 'VMInstance';

export const disablesWait = (definition: ApplicationDefinition | undefined): boolean =>
  annotationOf(definition, DISABLE_WAIT)?.trim().toLowerCase() === 'true';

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
