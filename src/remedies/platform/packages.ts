import { OPERATOR } from '../../facts/platform/components.js';
import { variantNameOf } from '../../facts/platform/packages.js';
import { PLATFORM_ORIGIN } from '../../facts/releases/values-origin.js';
import { Package, PackageSource } from '../../resources/kinds/cozystack.js';
import { nameOf } from '../../resources/object.js';
import { PLATFORM_PACKAGE } from '../../snapshot/installation.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { unique } from '../../support/collections.js';
import { listOf } from '../../support/words.js';
import { mergePatch } from '../changes.js';
import { list } from '../reads.js';
import { conditionsOf } from '../releases/reads.js';
import { setValues } from '../releases/values.js';
import { destructive, disruptive, step } from '../step.js';
import type { Step } from '../step.js';
import { untilResolved } from '../waits.js';
import { logsOf, wakeSteps } from './components.js';

export function enableStep(snapshot: Snapshot, names: readonly string[]): Step {
  const platform = snapshot.get(Package, undefined, PLATFORM_PACKAGE);
  const { enabledPackages = [], disabledPackages = [] } = platform?.spec?.components?.platform?.values?.bundles ?? {};
  const stillDisabled = disabledPackages.filter((name) => !names.includes(name));
  const bundles = {
    enabledPackages: unique([...enabledPackages, ...names]),
    ...(stillDisabled.length < disabledPackages.length && { disabledPackages: stillDisabled }),
  };
  return disruptive(
    `Enable ${listOf(names)} in the platform's values (bundles.enabledPackages, bundles.disabledPackages); its bundle must be on too. The platform release upgrades and installs it.`,
    // A list is replaced whole, so the present one must have been read.
    platform && setValues(PLATFORM_ORIGIN, { bundles }),
    { onlyIf: `${listOf(names)} should be installed` },
  );
}

export const ignoreStep = (waiting: Package, names: readonly string[]): Step =>
  disruptive(
    `Install Package ${waiting.metadata.name} without ${listOf(names)}, instead of enabling that.`,
    mergePatch(waiting, {
      spec: { ignoreDependencies: unique([...(waiting.spec?.ignoreDependencies ?? []), ...names]) },
    }),
    { onlyIf: `${waiting.metadata.name} is known to work that way`, standsAlone: true },
  );

export const operatorRemedy = (snapshot: Snapshot): Step[] => [
  step('Look in the log of cozystack-operator for why it has stopped.', logsOf(OPERATOR)),
  ...wakeSteps(snapshot, OPERATOR, 'It then looks at every package again.'),
  step('Wait until the operator has updated every Package and PackageSource.', untilResolved(5)),
];

/** For a Package whose own spec keeps the operator from writing its releases. */
export function packageStep(subject: Package, reason: string | undefined, variants: readonly string[]): Step {
  const name = nameOf(subject);
  if (reason === 'PackageSourceNotFound') {
    return step(
      `Restore PackageSource ${subject.metadata.name}. Do not delete ${name}: that uninstalls its releases.`,
      list(PackageSource.resource)``,
    );
  }
  if (reason !== 'VariantNotFound')
    return step(`Correct what the error of ${name} names, in it or in its PackageSource.`, conditionsOf(subject));
  const change = `Change the variant of ${name} from ${variantNameOf(subject)} to`;
  const [only] = variants.length === 1 ? variants : [];
  return destructive(
    `${change} ${only ? `${only}, the only one` : 'one that its PackageSource offers'}. The operator then installs that variant's releases, and uninstalls the Package's others.`,
    only && mergePatch(subject, { spec: { variant: only } }),
    { onlyIf: `that variant has every release of ${name} that is still needed` },
  );
}
