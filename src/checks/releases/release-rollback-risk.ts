import { HelmRelease } from '../../resources/kinds/helm-release.js';
import { VirtualMachine } from '../../resources/kinds/kubevirt.js';
import { APP_KIND, RELEASE_NAME } from '../../resources/labels.js';
import { pathOf } from '../../resources/object.js';
import { remediationOf, rollsBackForever, specOwnerOf, waits } from '../../resources/release-state.js';
import { need } from '../../snapshot/needs.js';
import { labelledFor } from '../../snapshot/relations.js';
import { count } from '../../support/words.js';
import { defineCheck, findingsOn, isLoud, needsOf } from '../check.js';
import type { Group } from '../check.js';
import { safe } from '../remedy.js';
import { vmAddressPinPending } from '../vms/vm-address-pin-pending.js';
import { vmGenerationLag } from '../vms/vm-generation-lag.js';
import { FAILURE_CHECKS, failureIn } from './failure.js';
import { patchEach, RETRY_PATCH, retryStep } from './patches.js';
import { releaseFailed } from './release-failed.js';

export const OLD_APPLICATIONS: Group = {
  key: 'release-rollback-risk',
  describe: (members, run) => ({
    title: `${count(members.length, 'release')} last written before Cozystack 1.5 will roll back a failed upgrade`,
    explanation:
      'With remediation.retries -1, an upgrade that times out is undone without end, and the change is lost while the workload looks fine.',
    remedy: [
      safe(
        'Retry failed changes in place, as Cozystack now does. This starts no Helm action on a healthy release.',
        patchEach(run, {
          selector: `${APP_KIND},!${RELEASE_NAME}`,
          fields: ['.spec.upgrade.remediation.retries', '.spec.upgrade.strategy.name'],
          where: '$3=="-1" && $4!="RetryOnFailure"',
          patch: RETRY_PATCH,
        }),
      ),
    ],
  }),
};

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
  consults: [...needsOf(vmGenerationLag), ...needsOf(vmAddressPinPending), ...needsOf(releaseFailed)],
  subjects: ({ snapshot }) => snapshot.all(HelmRelease),
  examine(release, context) {
    if (!rollsBackForever(release)) return undefined;
    const failure = failureIn(release, context);
    // An error before Helm stores a revision, as in rendering, leaves nothing to undo.
    const isFailing =
      failure !== undefined &&
      (failure.wait !== undefined ||
        (failure.attempts > 0 && context.verdictOf(releaseFailed, release)?.severity !== 'info'));
    const undoing =
      failure?.undoneBy === 'uninstall' ? 'uninstalls each failed install' : 'rolls back each failed upgrade';
    const doomed = labelledFor(context.snapshot, release)
      .filter((object) => VirtualMachine.is(object))
      .find(
        (vm) => isLoud(context.verdictOf(vmGenerationLag, vm)) || isLoud(context.verdictOf(vmAddressPinPending, vm)),
      );
    const owner = specOwnerOf(release);
    if (!isFailing && !doomed && (owner === 'chart' || !waits(release))) return undefined;
    return {
      severity: isFailing || doomed ? 'warning' : 'info',
      summary: `Release ${pathOf(release)} ${isFailing ? undoing : 'will roll back a failed upgrade'}, which drops the requested change.`,
      evidence: [
        'upgrade.remediation.retries is -1, and no RetryOnFailure strategy overrides it.',
        remediationOf(release, 'install') && 'A failed install is uninstalled.',
        doomed && !isFailing && `Its next upgrade will time out on VirtualMachine ${doomed.metadata.name}.`,
      ],
      // The setting does harm only through a failure, so it is told as part of that incident.
      causes: [
        isFailing && findingsOn(release, ...FAILURE_CHECKS),
        findingsOn(doomed, vmGenerationLag.id, vmAddressPinPending.id),
      ],
      remedy: [retryStep(release)],
      group: owner === 'application' ? OLD_APPLICATIONS : undefined,
      columns: { Release: release.metadata.name },
    };
  },
});
