import { conditionOf, describeCondition, isReady } from '../../resources/conditions.js';
import { Package } from '../../resources/kinds/cozystack.js';
import { PLATFORM_PACKAGE } from '../../snapshot/installation.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { unique } from '../../support/collections.js';
import { listOf } from '../../support/words.js';
import type { Group } from '../check.js';
import { disruptive, mergePatch } from '../remedy.js';
import type { Step } from '../remedy.js';

export interface Dependency {
  readonly name: string;
  readonly found?: Package;
  readonly isMissing: boolean;
}

/** The condition does not say which dependency holds a Package; the status does. */
export const awaitedBy = (snapshot: Snapshot, { status }: Package): Dependency[] =>
  Object.entries(status?.dependencies ?? {})
    .filter(([, { ready }]) => !ready)
    .map(([name]) => ({
      name,
      found: snapshot.get(Package, undefined, name),
      isMissing: snapshot.isMissing(Package, undefined, name),
    }));

export function describeDependency({ name, found, isMissing }: Dependency): string {
  if (!found) return `Package ${name} ${isMissing ? 'does not exist' : 'was not read'}.`;
  if (isReady(found)) return `Package ${name} is Ready by now, and the operator has not noticed.`;
  const ready = conditionOf(found, 'Ready');
  return `Package ${name}: ${ready ? describeCondition(ready) : 'no conditions'}`;
}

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

export const lacking = (names: readonly string[]): Group => ({
  key: `package-not-ready/${names.join()}`,
  describe: (members, { snapshot }) => ({
    title: `${members.length} packages wait for ${listOf(names)}, for which no Package exists`,
    remedy: [enableStep(snapshot, names)],
  }),
});
