import { conditionIf, describeCondition } from '../../resources/conditions.js';
import type { HelmRelease } from '../../resources/kinds/helm-release.js';

const BEFORE_ANY_ACTION = /^(RESTClient|ResourceManager|Factory|State|Reconcile)Error$/;

/** Released keeps the last action's error while a newer one stops the next action from starting. */
export function newerError(release: HelmRelease): string | undefined {
  const ready = conditionIf(release, 'Ready', 'False');
  return ready && BEFORE_ANY_ACTION.test(ready.reason ?? '')
    ? `No attempt can start now: ${describeCondition(ready)}`
    : undefined;
}
