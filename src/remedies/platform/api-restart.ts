import { apiRestartOf } from '../../facts/platform/api-restart.js';
import { API, componentOf } from '../../facts/platform/components.js';
import type { Run } from '../../facts/run.js';
import { present } from '../../support/collections.js';
import { listOf } from '../../support/words.js';
import { mergePatch, restart } from '../changes.js';
import { describePods } from '../reads.js';
import { disruptive, step } from '../step.js';
import type { Step, StepOptions } from '../step.js';
import { untilRolledOut } from '../waits.js';

const COST = 'The apps API may fail for seconds; workloads are untouched.';

export const awaitApi = (): Step => step('Wait until every cozystack-api pod has been replaced.', untilRolledOut(API));

export const resumeApi = ({ onlyIf }: StepOptions = {}): Step =>
  disruptive(`Resume the paused rollout of cozystack-api. ${COST}`, mergePatch(API, { spec: { paused: false } }), {
    onlyIf: present([onlyIf, 'whoever paused the rollout of cozystack-api has finished']).join(', and '),
  });

export function unstickApi(run: Run): Step {
  const pods = listOf(apiRestartOf(run)?.unready.map(({ metadata }) => metadata.name) ?? [], 2);
  return step(
    `Find out why ${pods ? `the new pod ${pods} does not run` : 'the rollout of cozystack-api does not end'}, and repair that. The last restart of cozystack-api is stuck, and another would stall the same way.`,
    describePods(API.namespace, `app=${API.name}`),
  );
}

/**
 * Has cozystack-api read the definitions again, and waits for that. A stuck restart is named and not repeated.
 * `purpose` completes "Restart cozystack-api, …".
 */
export function reloadApi(run: Run, purpose: string, options?: StepOptions): Step[] {
  if (apiRestartOf(run)?.state === 'stuck') return [unstickApi(run), awaitApi()];
  return present([
    componentOf(run.snapshot, API)?.spec?.paused && resumeApi(options),
    disruptive(`Restart cozystack-api, ${purpose}. ${COST}`, restart(API), options),
    awaitApi(),
  ]);
}
