import { LOOP } from '../../facts/releases/failure.js';
import type { Run } from '../../facts/run.js';
import { listWriters } from '../../remedies/releases/reads.js';
import { step } from '../../remedies/step.js';
import { isTrue } from '../../resources/conditions.js';
import type { HelmRelease } from '../../resources/kinds/helm-release.js';
import { pathOf } from '../../resources/object.js';
import { historyOf, remediationOf, runningAttempt, stateOf } from '../../resources/release-state.js';
import { unique } from '../../support/collections.js';
import { DAY, formatDuration } from '../../support/time.js';
import { count, listOf } from '../../support/words.js';
import type { Verdict } from '../verdict.js';

const KEPT = { normally: 5, underRemediation: 2 };

/** A loop in which every upgrade succeeds, because two writers keep undoing each other. */
export function churnIn(release: HelmRelease, run: Run): Verdict | undefined {
  const isSucceeding =
    stateOf(release) === 'ready' ||
    (stateOf(release) === 'pending' && runningAttempt(release) && isTrue(release, 'Released'));
  if (!isSucceeding) return undefined;
  const limits = run.limitsOf(LOOP);
  const retries = release.spec?.upgrade?.strategy?.name === 'RetryOnFailure' && !remediationOf(release, 'upgrade');
  const recent = historyOf(release).slice(0, KEPT.normally);
  const [newest] = recent;
  if (!newest?.lastDeployed || recent.length < (retries ? KEPT.normally : KEPT.underRemediation)) return undefined;
  // The end of a rollback loop also leaves two successful revisions and a high rate. An entry loses its action when
  // it is superseded, so only the artifact's digest, which a rollback's entry lacks, tells the two apart.
  // A chart from a Helm or Git repository has no digest; there the failures that the loop counted must tell.
  const mayBeRollback = (entry: typeof newest) =>
    recent.some((other) => 'ociDigest' in other) ? !('ociDigest' in entry) : Boolean(release.status?.upgradeFailures);
  const isUpgrade = (entry: typeof newest) =>
    (entry.status === 'deployed' || entry.status === 'superseded') &&
    entry.action !== 'rollback' &&
    (recent.length === KEPT.normally || !mayBeRollback(entry));
  const span = run.age(recent.at(-1)?.lastDeployed) - run.age(newest.lastDeployed);
  const pace = span / (recent.length - 1);
  if (!recent.every(isUpgrade) || run.age(newest.lastDeployed) >= limits.churnEnded || span > limits.churnWindow)
    return undefined;

  const revision = newest.version ?? 0;
  const perDay = Math.round(revision / Math.max(1, run.age(newest.firstDeployed) / DAY));
  const inputs = unique(recent.map(({ chartVersion, configDigest }) => `${chartVersion} ${configDigest}`)).length;
  const repeats = recent.length === KEPT.normally && inputs <= 2;
  if (!repeats && (revision < limits.churnRevision || perDay < limits.churnPerDay)) return undefined;
  const writers = unique(
    (release.metadata.managedFields ?? []).flatMap(({ manager, fieldsV1 }) => (fieldsV1?.['f:spec'] && manager) || []),
  );
  return {
    severity: 'warning',
    since: recent.at(-1)?.lastDeployed,
    summary: `Release ${pathOf(release)} is upgraded every ${formatDuration(pace)} although each upgrade succeeds; it is at revision ${revision}.`,
    evidence: [
      `The last ${recent.length} revisions took ${formatDuration(span)} and hold ${count(inputs, 'distinct combination')} of chart and values.`,
      `It has gained about ${perDay} revisions a day since it was installed.`,
      writers.length > 0 && `Its spec is written by ${listOf(writers)}.`,
    ],
    remedy: [
      step(
        `Find the two writers that undo each other's changes to release ${pathOf(release)}, among its field managers or behind its valuesFrom, and stop one.`,
        listWriters(release),
      ),
    ],
  };
}
