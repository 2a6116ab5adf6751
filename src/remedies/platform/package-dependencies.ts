import { Package } from '../../resources/kinds/cozystack.js';
import { PLATFORM_PACKAGE } from '../../snapshot/installation.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { unique } from '../../support/collections.js';
import { listOf } from '../../support/words.js';
import { mergePatch } from '../changes.js';
import { disruptive } from '../step.js';
import type { Step } from '../step.js';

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
    platform && mergePatch(platform, { spec: { components: { platform: { values: { bundles } } } } }),
  );
}

export const ignoreStep = (waiting: Package, names: readonly string[]): Step =>
  disruptive(
    `Or install ${waiting.metadata.name} without ${listOf(names)}, if you know that it works that way.`,
    mergePatch(waiting, {
      spec: { ignoreDependencies: unique([...(waiting.spec?.ignoreDependencies ?? []), ...names]) },
    }),
  );
