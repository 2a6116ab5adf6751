import { cpuRatioOf, faultyInputOf, isRatioAtFault } from '../../facts/releases/faulty-input.js';
import { PLATFORM_ORIGIN, valuesOriginOf } from '../../facts/releases/values-origin.js';
import type { ValuesOrigin } from '../../facts/releases/values-origin.js';
import type { Run } from '../../facts/run.js';
import type { HelmRelease } from '../../resources/kinds/helm-release.js';
import { pathOf } from '../../resources/object.js';
import { specOwnerOf } from '../../resources/release-state.js';
import { args, joined } from '../../support/shell.js';
import { byHand } from '../changes.js';
import { kubectlIn, typeOf } from '../kubectl-words.js';
import type { Manual } from '../operation.js';
import { disruptive } from '../step.js';
import type { Step } from '../step.js';
import { setValues } from './values.js';

// The charts' smallest autoscaler bound is 250m, and their other bounds are multiples of it.
const EVEN_RATIOS = [1, 2, 5, 10, 25, 50];
const DEFAULT_RATIO = 10;

function edit({ target }: ValuesOrigin): Manual {
  return byHand(target && joined(kubectlIn(target.namespace), args`edit ${typeOf(target)} ${target.name}`), target);
}

function ratioStep({ snapshot }: Run): Step {
  const ratio = cpuRatioOf(snapshot);
  // A higher ratio lowers requests, so every pod still fits its node.
  const even = EVEN_RATIOS.find((one) => one > (ratio ?? Infinity)) ?? DEFAULT_RATIO;
  return disruptive(
    `Set the platform's resources.cpuAllocationRatio ${ratio ? `from ${ratio} ` : ''}to ${even}, which gives whole millicores. The charts up to Cozystack 1.6.2 do not round; a newer release may.`,
    setValues(PLATFORM_ORIGIN, { resources: { cpuAllocationRatio: even } }),
    { onlyIf: 'every managed application may be upgraded and restart with other CPU requests' },
  );
}

function chartStep(release: HelmRelease): Step {
  const path = pathOf(release);
  return disruptive(
    specOwnerOf(release) === 'user'
      ? `Mend the chart of release ${path}, or go back to a version of it that worked.`
      : `Look in Cozystack's release notes for a value that the chart of release ${path} now needs, or for a newer version that mends the chart, and upgrade to that.`,
  );
}

/**
 * A step for each input that can be at fault, and for no other.
 * `change` is the start of a sentence, such as "Correct what the error names".
 */
export function correctInput(release: HelmRelease, message: string, change: string, run: Run): Step[] {
  const { suspects } = faultyInputOf(release, message, run.snapshot);
  if (suspects[0] === 'platform' && isRatioAtFault(message)) return [ratioStep(run)];
  const origin = valuesOriginOf(run.snapshot, release);
  const [values, platform] = [origin.text, PLATFORM_ORIGIN.text];
  const options = (onlyIf: string) => ({ onlyIf: suspects.length > 1 && onlyIf });
  return suspects.map((input) =>
    input === 'values'
      ? disruptive(
          `${change} in ${values}. That upgrades release ${pathOf(release)}; an edit of what it renders would not last.`,
          edit(origin),
          options('the refused setting is among its values'),
        )
      : input === 'platform'
        ? disruptive(
            /\b_namespace\b/.test(message)
              ? `${change} in the Tenant application that owns namespace ${release.metadata.namespace}. That upgrades the tenant's releases.`
              : `${change} in ${platform}. That upgrades every release of the cluster.`,
            /\b_namespace\b/.test(message) ? undefined : edit(PLATFORM_ORIGIN),
            options('the refused setting comes from the platform'),
          )
        : { ...chartStep(release), ...options('no value explains the error') },
  );
}
