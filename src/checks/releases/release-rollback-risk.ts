import { FAILURE_CHECKS, failureIn } from '../../facts/releases/failure.js';
import { retryStep } from '../../remedies/releases/patches.js';
import { HelmRelease } from '../../resources/kinds/helm-release.js';
import { VirtualMachine } from '../../resources/kinds/kubevirt.js';
import { pathOf } from '../../resources/object.js';
import { remediationOf, rollsBackForever, specOwnerOf, waits } from '../../resources/release-state.js';
import { need } from '../../snapshot/needs.js';
import { labelledFor } from '../../snapshot/relations.js';
import { OLD_APPLICATIONS } from '../../verdicts/releases/old-applications.js';
import { findingsOn, isLoud } from '../../verdicts/verdict.js';
import { defineCheck } from '../check.js';

export const releaseRollbackRisk = defineCheck({
  id: 'release-rollback-risk',
  area: 'releases',
  advisory: true,
  title: 'A failed upgrade will be rolled back for ever',
  explanation: {
    detects:
      'A HelmRelease with upgrade.remediation.retries -1 and no RetryOnFailure strategy. It is a warning when the release fails, or another finding predicts that it will.',
    why: 'Applications last written before Cozystack 1.5 keep that setting. Each failed upgrade is rolled back, so the change vanishes while the workload looks healthy; a failed install is uninstalled.',
    lookAlikes:
      'RetryOnFailure overrides a remediation that stands beside it. Healthy releases that a chart renders this way, or that do not wait, are quiet.',
    remedy:
      'Add the RetryOnFailure strategy and leave the remediation in place. That starts no Helm action on a healthy release.',
    never: 'Do not rewrite a VM application to get the new settings: the write can start the very upgrade that loops.',
  },
  examines: [need(HelmRelease)],
  asks: ['vm-generation-lag', 'vm-address-pin-pending', 'release-failed'],
  subjects: ({ snapshot }) => snapshot.all(HelmRelease),
  examine(release, context) {
    if (!rollsBackForever(release)) return undefined;
    const failure = failureIn(release, context);
    // An error before Helm stores a revision, as in rendering, leaves nothing to undo.
    const isFailing =
      failure !== undefined &&
      (failure.wait !== undefined ||
        (failure.attempts > 0 && context.verdictOf('release-failed', release)?.severity !== 'info'));
    const undoing =
      failure?.undoneBy === 'uninstall' ? 'uninstalls each failed install' : 'rolls back each failed upgrade';
    const doomed = labelledFor(context.snapshot, release)
      .filter((object) => VirtualMachine.is(object))
      .find(
        (vm) =>
          isLoud(context.verdictOf('vm-generation-lag', vm)) || isLoud(context.verdictOf('vm-address-pin-pending', vm)),
      );
    const owner = specOwnerOf(release);
    if (!isFailing && !doomed && (owner === 'chart' || !waits(release))) return undefined;
    return {
      severity: isFailing || doomed ? 'warning' : 'info',
      summary: `Release ${pathOf(release)} ${isFailing ? undoing : 'will roll back a failed upgrade'}, which drops the requested change.`,
      since: isFailing ? failure.since : undefined,
      evidence: [
        'upgrade.remediation.retries is -1, and no RetryOnFailure strategy overrides it.',
        remediationOf(release, 'install') && 'A failed install is uninstalled.',
        doomed && !isFailing && `Its next upgrade will time out on VirtualMachine ${doomed.metadata.name}.`,
      ],
      // The setting does harm only through a failure, so it is told as part of that incident.
      causes: [
        isFailing && findingsOn(release, ...FAILURE_CHECKS),
        findingsOn(doomed, 'vm-generation-lag', 'vm-address-pin-pending'),
      ],
      remedy: [retryStep(release, isFailing && failure.undoneBy === 'rollback' && !doomed)],
      // Each uninstall can delete data, so this does not wait for the cause.
      afterCauses: isFailing && failure.undoneBy === 'uninstall' && retryStep(release),
      group: owner === 'application' ? OLD_APPLICATIONS : undefined,
      columns: { Release: release.metadata.name },
    };
  },
});
