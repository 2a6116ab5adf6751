import { ETCD_ADOPTION } from '../../facts/platform/packages.js';
import { mergePatch } from '../../remedies/changes.js';
import { keepSnapshotStep } from '../../remedies/platform/migrations.js';
import { step } from '../../remedies/step.js';
import type { Step } from '../../remedies/step.js';
import { isReady } from '../../resources/conditions.js';
import { Package } from '../../resources/kinds/cozystack.js';
import { isDeleting, nameOf } from '../../resources/object.js';
import { migrationStamp, PLATFORM_PACKAGE, STAMP_NEED } from '../../snapshot/installation.js';
import { need } from '../../snapshot/needs.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { present } from '../../support/collections.js';
import { listOf } from '../../support/words.js';
import { defineCheck } from '../check.js';

interface Leftover {
  readonly fact: string;
  readonly undo: Step;
}

function ignoredDependencies(subject: Package, snapshot: Snapshot): Leftover | undefined {
  const ignored = subject.spec?.ignoreDependencies ?? [];
  const needless = ignored.filter((name) => isReady(snapshot.get(Package, undefined, name)));
  if (needless.length === 0) return undefined;
  const kept = ignored.filter((name) => !needless.includes(name));
  return {
    fact: `spec.ignoreDependencies names ${listOf(needless)}, now installed and Ready, so upgrades do not wait for that.`,
    undo: step(
      `Take ${listOf(needless)} out of spec.ignoreDependencies of ${nameOf(subject)}. Its releases then wait for those of the dependency again.`,
      mergePatch(subject, { spec: { ignoreDependencies: kept.length > 0 ? kept : null } }),
      { onlyIf: 'the dependency is not ignored for another reason, such as a cycle' },
    ),
  };
}

function skippedSnapshot({ metadata, spec }: Package, snapshot: Snapshot): Leftover | undefined {
  const isSet =
    metadata.name === PLATFORM_PACKAGE && spec?.components?.platform?.values?.migrations?.etcdAdoptSkipBackup;
  if (!isSet || !(Number(migrationStamp(snapshot)?.data?.version) > ETCD_ADOPTION)) return undefined;
  return {
    fact: `migrations.etcdAdoptSkipBackup is still true, although migration ${ETCD_ADOPTION} has passed.`,
    undo: keepSnapshotStep(),
  };
}

export const packageStopgapLeft = defineCheck({
  id: 'package-stopgap-left',
  area: 'platform',
  advisory: true,
  title: 'A Package keeps a stopgap that it has outlived',
  explanation: {
    detects:
      'A Package that ignores a dependency which is installed and Ready by now, and a platform that still skips the etcd snapshot after the migration that takes it.',
    why: 'Both get an upgrade moving, and nothing takes them back. An ignored dependency no longer orders upgrades, and values that skip a snapshot get copied to the next cluster.',
    lookAlikes:
      'An ignored dependency that is absent or not Ready, and a skipped snapshot before its migration has passed.',
    remedy: 'Take the setting out of the Package.',
    never: 'Do not delete the Package to be rid of the setting: that uninstalls its releases.',
  },
  examines: [need(Package)],
  consults: [STAMP_NEED],
  subjects: ({ snapshot }) => snapshot.all(Package),
  examine(subject, { snapshot }) {
    const leftovers = present([ignoredDependencies(subject, snapshot), skippedSnapshot(subject, snapshot)]);
    if (leftovers.length === 0 || isDeleting(subject)) return undefined;
    return {
      severity: 'info',
      summary: `${nameOf(subject)} keeps a stopgap that is no longer needed.`,
      evidence: leftovers.map(({ fact }) => fact),
      remedy: leftovers.map(({ undo }) => undo),
    };
  },
});
