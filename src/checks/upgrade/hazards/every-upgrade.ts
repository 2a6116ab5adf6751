import { applications, every, isKept, isOutsideHelm } from '../../../facts/upgrade/subjects.js';
import { pendingPins } from '../../../facts/vms/address-pins.js';
import { CHART_LABEL } from '../../../facts/vms/lag-causes.js';
import { instanceOf } from '../../../facts/vms/machines.js';
import { isVmRelease } from '../../../facts/vms/release-wait.js';
import { retryStep } from '../../../remedies/releases/patches.js';
import { keepStep } from '../../../remedies/upgrade/keep.js';
import { noWaitFix, noWaitStepsForAll } from '../../../remedies/vms/no-wait-fix.js';
import { Namespace } from '../../../resources/kinds/core.js';
import { HelmRelease } from '../../../resources/kinds/helm-release.js';
import { IP, VirtualMachine } from '../../../resources/kinds/kubevirt.js';
import { SYSTEM_NAMESPACE } from '../../../resources/labels.js';
import { nameOf, pathOf } from '../../../resources/object.js';
import type { KubeObject } from '../../../resources/object.js';
import { waits } from '../../../resources/release-state.js';
import { isAtLeast } from '../../../resources/version.js';
import { isLagging, restOf } from '../../../resources/vm-state.js';
import { migrationStamp, STAMP_NEED } from '../../../snapshot/installation.js';
import { need } from '../../../snapshot/needs.js';
import { releaseOf } from '../../../snapshot/relations.js';
import type { Snapshot } from '../../../snapshot/snapshot.js';
import { present } from '../../../support/collections.js';
import { OLD_APPLICATIONS } from '../../../verdicts/releases/old-applications.js';
import { findingsOn, isLoud } from '../../../verdicts/verdict.js';
import { hazard } from '../../hazard.js';

/** Why Helm's wait cannot accept a VM once its release upgrades. */
function obstacleOf(snapshot: Snapshot, vm: VirtualMachine): string | undefined {
  const rest = restOf(vm, instanceOf(snapshot, vm));
  if (rest) return `is ${rest}`;
  if (isLagging(vm)) return 'is behind in generation';
  return pendingPins(snapshot, vm).length > 0 ? 'awaits its address pin' : undefined;
}

export const EVERY_UPGRADE = [
  hazard<KubeObject>({
    id: 'upgrade-keep-annotation',
    title: 'Helm may delete the system namespace or stamp',
    steps: 'every',
    severity: 'warning',
    detects: 'namespace cozy-system or ConfigMap cozystack-version lacks the annotation helm.sh/resource-policy=keep.',
    consequence: 'Helm deletes what a chart no longer renders, unless the object has helm.sh/resource-policy=keep.',
    lookAlikes:
      'Recent installers set the annotation themselves. Other namespaces do not need it. A cozy-system that no release holds, as after helm install --create-namespace, is only a note.',
    first: 'Annotate the namespace and the ConfigMap with helm.sh/resource-policy=keep.',
    never: 'Do not upgrade without it: the namespace holds the platform, and the stamp says which migrations have run.',
    on: {
      examines: [need(Namespace, { name: SYSTEM_NAMESPACE }), STAMP_NEED],
      list: ({ snapshot }) => present([snapshot.get(Namespace, undefined, SYSTEM_NAMESPACE), migrationStamp(snapshot)]),
    },
    find: (object) =>
      !isKept(object) && {
        summary: `${nameOf(object)} lacks helm.sh/resource-policy=keep, so the upgrade may delete it.`,
        ...(isOutsideHelm(object) && {
          severity: 'info',
          summary: `${nameOf(object)} lacks helm.sh/resource-policy=keep, which the upgrade guide asks for. No Helm release holds it.`,
        }),
        remedy: [keepStep(object)],
      },
  }),
  hazard({
    id: 'upgrade-vm-rolled-back',
    title: 'VM releases will be rolled back on a timeout',
    steps: 'every',
    severity: 'warning',
    detects: "release-rollback-risk holds for a VMInstance's release. Other releases keep that check's own severity.",
    consequence:
      "The upgrade renders every release again, and a VM's is the likeliest to time out. It is then rolled back, which drops its changes.",
    lookAlikes: 'Releases with the RetryOnFailure strategy, and those that do not wait, are safe.',
    first: 'Add the RetryOnFailure strategy to the release. That starts no Helm action.',
    never: 'Do not rewrite the application to get the new settings: the write can start the upgrade that loops.',
    on: applications('VMInstance'),
    asks: ['release-rollback-risk'],
    together: (members, run) => OLD_APPLICATIONS.describe(members, run).remedy,
    find(release, run) {
      const risk = run.verdictOf('release-rollback-risk', release);
      const ordinary = [findingsOn(release, 'release-rollback-risk')];
      return (
        risk && {
          summary: `If VM release ${pathOf(release)} times out during the upgrade, it is rolled back without end.`,
          evidence: risk.evidence,
          remedy: [retryStep(release)],
          ...(isLoud(risk) ? { causes: ordinary } : { symptoms: ordinary }),
        }
      );
    },
  }),
  hazard({
    id: 'upgrade-vm-wait-loop',
    title: 'VM releases will wait for what cannot happen',
    steps: 'every',
    severity: 'warning',
    detects:
      "a VMInstance's release waits, and its VM is stopped, paused, behind in generation or awaiting its address pin.",
    consequence:
      "From 1.5 Helm's wait never accepts a VM that is stopped or whose template changed since it started, so the release upgrades and times out in a loop.",
    lookAlikes:
      "For a target of 1.7 it is a notice: 1.7 turns the wait off, though perhaps after the first attempt. So is a VM in sync whose template names its chart's version, which loops only if the chart changes.",
    first: 'Turn off the wait of the release. No VM restarts.',
    never: 'Do not start or restart a VM to make the wait pass.',
    on: every(VirtualMachine),
    requires: [need(HelmRelease), need(IP)],
    asks: ['vm-generation-lag', 'vm-address-pin-pending'],
    together: (_members, run) => noWaitStepsForAll(run),
    find(vm, run) {
      const { snapshot, upgradeTo } = run;
      const release = releaseOf(snapshot, vm);
      if (!release || !isVmRelease(release) || !waits(release) || !upgradeTo || !isAtLeast(upgradeTo, '1.5'))
        return undefined;
      const obstacle = obstacleOf(snapshot, vm);
      const detail = obstacle ?? (vm.spec?.template?.metadata?.labels?.[CHART_LABEL] && 'lags if its chart changes');
      if (!detail) return undefined;
      const loops = obstacle !== undefined && !isAtLeast(upgradeTo, '1.7');
      const isTold = (['vm-generation-lag', 'vm-address-pin-pending'] as const).some((check) =>
        isLoud(run.verdictOf(check, vm)),
      );
      return {
        resource: release,
        severity: loops ? 'warning' : 'info',
        summary: `VM ${pathOf(vm)} ${detail}, so its release ${loops ? 'will loop on' : 'may hit'} a timeout during the upgrade.`,
        detail,
        causes: [isTold && findingsOn(vm, 'vm-generation-lag', 'vm-address-pin-pending')],
        remedy: noWaitFix(release, run),
      };
    },
  }),
];
