import { invalidAnnotations } from '../../facts/platform/api-config.js';
import { apiRestartOf } from '../../facts/platform/api-restart.js';
import { API } from '../../facts/platform/components.js';
import type { Run } from '../../facts/run.js';
import { DISABLE_WAIT, disablesWait, isDisableWaitLoaded } from '../../facts/vms/release-wait.js';
import { ApplicationDefinition } from '../../resources/kinds/cozystack.js';
import { Deployment } from '../../resources/kinds/workloads.js';
import { lineOf } from '../../resources/version.js';
import { definitionOf } from '../../snapshot/installation.js';
import { annotate } from '../changes.js';
import { awaitApi, reloadApi } from '../platform/api-restart.js';
import { disruptive, step } from '../step.js';
import type { Step } from '../step.js';
import { versionCaveat } from '../version-caveat.js';

export interface LastingFix {
  readonly steps: Step[];
  /** The steps end with new cozystack-api pods in place of ones that still turn the wait on. */
  readonly replacesApi?: boolean;
  /** Why a patch of a release will not last, as sentences to append to its description. Empty if it will. */
  readonly limit: string;
}

const NOTHING_LEFT: LastingFix = { steps: [], limit: '' };

const patchOnly = (why: string): LastingFix => ({
  steps: [],
  limit: ` The next write to an application can turn its wait back on. ${why}`,
});

/** cozystack-api 1.6 reads the annotation only as it starts, and nothing restarts it for one. */
function throughRestart(definition: ApplicationDefinition | undefined, annotation: Step, run: Run): LastingFix {
  const { snapshot } = run;
  const isSet = disablesWait(definition);
  const isLoaded = definition && isSet ? isDisableWaitLoaded(snapshot, definition) : false;
  if (isLoaded) return NOTHING_LEFT;
  const annotating = isSet ? [] : [annotation];
  // A dump may merely lack the Deployment. A cluster that lacks it has nothing to restart.
  if (snapshot.origin.source !== 'dump' && snapshot.isMissing(Deployment, API.namespace, API.name))
    return { steps: annotating, limit: '' };
  const { state } = apiRestartOf(run) ?? {};
  const reloading =
    state === 'rolling'
      ? [awaitApi()]
      : reloadApi(run, 'which reads the disable-wait annotation only as it starts', {
          onlyIf: isLoaded === undefined && 'cozystack-api started before its definition got the annotation',
        });
  const mayMissIt = !isSet && (state === 'rolling' || state === 'stuck');
  return {
    steps: [...annotating, ...reloading],
    replacesApi: true,
    limit: mayMissIt
      ? ' Run the doctor again after these steps: a cozystack-api pod that has already started needs one more restart.'
      : '',
  };
}

/** What keeps the wait off through the next write to an application of that kind. */
export function lastingFix(kind: string, run: Run): LastingFix {
  const { snapshot, version } = run;
  const caveat = versionCaveat(run);
  if (caveat) return patchOnly(`${caveat}, so no lasting setting is given.`);
  const line = lineOf(version);
  if (line === '1.4' || line === '1.5') return patchOnly(`Cozystack ${line} has no lasting setting: patch again then.`);
  const definition = definitionOf(snapshot, kind);
  if (!definition && snapshot.knowsAll(ApplicationDefinition)) return NOTHING_LEFT;
  // An api container that starts now would exit, and the rollout would replace the working ones all the same.
  const [invalid] = invalidAnnotations(snapshot.all(ApplicationDefinition), version);
  if (invalid) {
    return patchOnly(
      `For the lasting steps, correct ${invalid.key} on definition ${invalid.definition.metadata.name} and run the doctor again.`,
    );
  }
  const name = definition?.metadata.name ?? 'vm-instance';
  const operation = annotate(ApplicationDefinition.ref(undefined, name), { [DISABLE_WAIT]: 'true' });
  const what = `Annotate the ${name} definition, so that`;
  if (line === '1.6')
    return throughRestart(definition, step(`${what} editing a VM does not turn Helm's wait back on.`, operation), run);
  if (disablesWait(definition)) return NOTHING_LEFT;
  const effect = `${what} cozystack-controller does not revert the patch. This restarts cozystack-api.`;
  return { steps: [disruptive(effect, operation)], limit: '' };
}
