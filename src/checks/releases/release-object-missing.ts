import { isMigrating, MIGRATION_NEED } from '../../facts/cluster/planned-stops.js';
import { requestReconcile } from '../../remedies/changes.js';
import { disruptive, step } from '../../remedies/step.js';
import { untilResolved } from '../../remedies/waits.js';
import { conditionOf } from '../../resources/conditions.js';
import { inventoryOf, isRemote } from '../../resources/inventory.js';
import type { Kind } from '../../resources/kind.js';
import { OPERATOR_KINDS } from '../../resources/kinds/applications.js';
import { HelmRelease } from '../../resources/kinds/helm-release.js';
import { VirtualMachine } from '../../resources/kinds/kubevirt.js';
import { PostgresCluster } from '../../resources/kinds/postgres.js';
import { DaemonSet, Deployment, StatefulSet } from '../../resources/kinds/workloads.js';
import { isDeleting, kindIdOf, nameOf, pathOf } from '../../resources/object.js';
import type { KubeObject, ObjectRef } from '../../resources/object.js';
import { stateOf } from '../../resources/release-state.js';
import { need } from '../../snapshot/needs.js';
import { listOf } from '../../support/words.js';
import { findingsOn } from '../../verdicts/verdict.js';
import type { CheckRun } from '../../verdicts/verdict.js';
import { defineCheck } from '../check.js';

const RUNNERS: readonly Kind[] = [Deployment, StatefulSet, DaemonSet, VirtualMachine];
const KINDS = new Map([...RUNNERS, PostgresCluster, ...OPERATOR_KINDS, HelmRelease].map((kind) => [kind.id, kind]));

/** A dump that was cut down by hand lacks whole kinds, so an operator's object needs a second witness. */
function missingOf(release: HelmRelease, run: CheckRun): ObjectRef[] {
  const { snapshot } = run;
  return inventoryOf(release).filter((ref) => {
    const kind = KINDS.get(kindIdOf(ref));
    if (!kind || !snapshot.isMissing(kind, ref.namespace, ref.name)) return false;
    return (
      RUNNERS.includes(kind) || snapshot.all<KubeObject>(kind).length > 0 || run.verdictOf('app-false-ready', release)
    );
  });
}

export const releaseObjectMissing = defineCheck({
  id: 'release-object-missing',
  area: 'releases',
  title: 'What a Ready release installed is gone',
  explanation: {
    detects:
      "A Ready HelmRelease whose inventory lists a workload, a VM, an operator's object or another release that does not exist.",
    why: 'Nothing detects drift, so what was deleted stays away until the next upgrade, while the release reads Ready.',
    lookAlikes:
      'A release that is suspended or being changed, and a platform migration at work. Before Cozystack 1.5 a release has no inventory.',
    remedy: 'Force an upgrade of the release, which creates the object again. Look for its volumes or a backup first.',
    never: 'Do not delete the release to install it afresh: that deletes all that is left of it.',
  },
  examines: [need(HelmRelease)],
  consults: [...[...KINDS.values()].map((kind) => need(kind)), MIGRATION_NEED],
  asks: ['app-false-ready'],
  thresholds: { settled: { default: '2m', meaning: 'How long the release must have been Ready.' } },
  subjects: ({ snapshot }) => (isMigrating(snapshot) ? [] : snapshot.all(HelmRelease)),
  examine(release, context) {
    if (stateOf(release) !== 'ready' || isRemote(release) || isDeleting(release)) return undefined;
    // The objects may have been listed before its last upgrade made them.
    if (context.age(conditionOf(release, 'Ready')?.lastTransitionTime) < context.limits.settled) return undefined;
    const missing = missingOf(release, context);
    if (missing.length === 0) return undefined;
    const [path, names] = [pathOf(release), listOf(missing.map(nameOf), 2)];
    return {
      severity: 'warning',
      criticalIfCausing: ['app-false-ready'],
      summary: `Release ${path} reads Ready, but ${names}, which it installed, ${missing.length > 1 ? 'are' : 'is'} gone.`,
      evidence: [
        missing.length > 2 && `Gone: ${listOf(missing.map(nameOf), 10)}.`,
        'Helm looks at its objects only during an upgrade, so nothing brings them back.',
      ],
      covers: missing,
      symptoms: [findingsOn(release, 'app-false-ready')],
      remedy: [
        disruptive(
          `Force an upgrade of release ${path}, which creates ${names} again. Data whose claims are gone comes back only from a backup.`,
          requestReconcile(release, context, 'forceAt'),
          { onlyIf: `nobody removed ${names} on purpose, as for a restore` },
        ),
        step(`Wait until release ${path} has all its objects.`, untilResolved(10)),
      ],
    };
  },
});
