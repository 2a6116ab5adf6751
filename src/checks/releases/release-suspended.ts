import { lastWriteOf } from '../../facts/releases/shards.js';
import { resumeStep, verifyStep } from '../../remedies/releases/patches.js';
import { listWriters } from '../../remedies/releases/reads.js';
import { step } from '../../remedies/step.js';
import { conditionOf, describeCondition, isReady } from '../../resources/conditions.js';
import { ExternalArtifact } from '../../resources/kinds/flux-sources.js';
import { HelmRelease } from '../../resources/kinds/helm-release.js';
import { SYSTEM_NAMESPACE } from '../../resources/labels.js';
import { pathOf } from '../../resources/object.js';
import { chartSourceOf, isSuspended } from '../../resources/release-state.js';
import { need } from '../../snapshot/needs.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { present } from '../../support/collections.js';
import { count, listOf } from '../../support/words.js';
import { defineCheck } from '../check.js';

const digestIn = (revision: string | undefined) => /sha256:([0-9a-f]{12})/.exec(revision ?? '')?.[1];

function missedChart(release: HelmRelease, snapshot: Snapshot): string | undefined {
  const ref = chartSourceOf(release);
  const source = ref && snapshot.find(ref);
  const offered = ExternalArtifact.is(source) ? digestIn(source.status?.artifact?.revision) : undefined;
  const attempted = digestIn(release.status?.lastAttemptedRevisionDigest);
  return offered && attempted && offered !== attempted
    ? `It last ran chart ${attempted}; its source now offers ${offered}.`
    : undefined;
}

export const releaseSuspended = defineCheck({
  id: 'release-suspended',
  area: 'releases',
  title: 'A suspended release holds back changes',
  explanation: {
    detects:
      'A HelmRelease with spec.suspend. It is a warning when the release is not Ready, has missed a chart update, or has edits waiting.',
    why: 'helm-controller leaves a suspended release alone, so its conditions freeze: it can read Ready for months while upgrades and edits pile up.',
    lookAlikes:
      'Restores, migrations and the deletion of a tenant cluster suspend releases for a while. With nothing held back, this is only a notice.',
    remedy: 'Learn who suspended it and why, then resume it. All that was held back is applied at once.',
    never: 'Do not delete a suspended release: all that it installed is orphaned.',
  },
  examines: [need(HelmRelease)],
  consults: [need(ExternalArtifact), need(ExternalArtifact, { namespace: SYSTEM_NAMESPACE })],
  subjects: ({ snapshot }) => snapshot.all(HelmRelease),
  examine(release, { snapshot }) {
    if (!isSuspended(release)) return undefined;
    const { generation = 0 } = release.metadata;
    // Suspending is itself one generation.
    const edits = generation - (release.status?.lastAttemptedGeneration ?? generation) - 1;
    const chart = missedChart(release, snapshot);
    const ready = conditionOf(release, 'Ready');
    const costs = present([
      !isReady(release) && 'is not Ready',
      chart && 'has missed a chart update',
      edits > 0 && `holds back ${count(edits, 'edit')}`,
    ]);
    return {
      severity: costs.length > 0 ? 'warning' : 'info',
      summary: `Release ${pathOf(release)} ${listOf(['is suspended', ...costs])}.`,
      // With no edit since, the last write was the suspension.
      since: edits === 0 ? lastWriteOf(release) : undefined,
      evidence: [
        'spec.suspend is true, so its conditions are frozen.',
        chart,
        ready && !isReady(release) && describeCondition(ready),
      ],
      remedy: [
        step(`Find out who suspended release ${pathOf(release)}, from the last writes to it.`, listWriters(release)),
        resumeStep(release, 'no restore, migration or unmended fault still needs it suspended'),
        verifyStep(release),
      ],
    };
  },
});
