import { failedOn, failureIn } from '../../facts/releases/failure.js';
import { pendingPins } from '../../facts/vms/address-pins.js';
import { CHART_LABEL } from '../../facts/vms/lag-causes.js';
import { isVmRelease, NO_WAIT_FIX_NEEDS, vmColumns, waitsForVm } from '../../facts/vms/release-wait.js';
import { noWaitFix } from '../../remedies/vms/no-wait-fix.js';
import { isReady } from '../../resources/conditions.js';
import { HelmRelease } from '../../resources/kinds/helm-release.js';
import { IP, VirtualMachine } from '../../resources/kinds/kubevirt.js';
import { pathOf } from '../../resources/object.js';
import { revisionOf } from '../../resources/release-state.js';
import { generationsOf, isLagging } from '../../resources/vm-state.js';
import { need } from '../../snapshot/needs.js';
import { releaseOf, releaseRefOf } from '../../snapshot/relations.js';
import { present } from '../../support/collections.js';
import { severityOf } from '../../verdicts/releases/severity.js';
import { VM_WAIT } from '../../verdicts/vms/wait-incident.js';
import { defineCheck } from '../check.js';

function pendingLabel(vm: VirtualMachine, release: HelmRelease): string | undefined {
  const digestIn = (version: string | undefined) => /[_+]([0-9a-f]{12})$/.exec(version ?? '')?.[1];
  const rendered = digestIn(vm.spec?.template?.metadata?.labels?.[CHART_LABEL]);
  const next = digestIn(release.status?.lastAttemptedRevision);
  return rendered && next && rendered !== next
    ? `The next render changes the label ${CHART_LABEL} from chart ${rendered} to ${next}.`
    : undefined;
}

export const vmAddressPinPending = defineCheck({
  id: 'vm-address-pin-pending',
  area: 'vms',
  advisory: true,
  title: 'The next upgrade of a VM release will loop',
  explanation: {
    detects:
      'A running VM that is in sync, whose release waits, and whose template the next render will change: its address is not pinned yet, or its chart label is out of date.',
    why: 'The chart looks up the address of the VM, which does not exist at install, so the first upgrade after boot adds it and the VM starts to lag. The first write to an application is usually such an upgrade, even for an annotation. Where failed upgrades are rolled back, a looping VM looks like this between attempts.',
    lookAlikes:
      'A release that does not wait, a VM that has no address yet, and a VM pinned under the current chart are quiet.',
    remedy: 'Turn off the wait before any other edit. Nothing reboots.',
    never: 'Do not edit the application first, and do not reboot the VM.',
  },
  examines: [need(VirtualMachine)],
  requires: [need(HelmRelease), need(IP)],
  consults: NO_WAIT_FIX_NEEDS,
  subjects: ({ snapshot }) => snapshot.all(VirtualMachine).filter(releaseRefOf),
  examine(vm, context) {
    const release = releaseOf(context.snapshot, vm);
    if (!release || !isVmRelease(release) || !waitsForVm(release, context) || !isReady(vm) || isLagging(vm))
      return undefined;
    const failure = failureIn(release, context);
    const rolledBack =
      failure?.undoneBy === 'rollback' && failedOn(failure, vm.kind, vm.metadata.name) ? failure : undefined;
    const pins = pendingPins(context.snapshot, vm);
    const label = pendingLabel(vm, release);
    if (pins.length === 0 && !label && !rolledBack) return undefined;
    const Cause = present([pins.length > 0 && 'address pin', label && 'chart label', rolledBack && 'rolled back']).join(
      ', ',
    );
    return {
      // The same as when the VM lags during an attempt, so that the incident holds steady.
      severity: rolledBack ? severityOf(rolledBack, context) : 'warning',
      summary: rolledBack
        ? `VM ${pathOf(vm)} runs fine, but each upgrade changes its template, times out and is rolled back.`
        : `VM ${pathOf(vm)} runs fine, but the next upgrade of its release will change its template and loop.`,
      since: rolledBack?.since,
      evidence: [
        ...pins,
        label,
        rolledBack
          ? 'It is in sync only because the last rollback restored the old template, and dropped the requested change.'
          : 'Any write to the application can start that upgrade, even of an annotation.',
        rolledBack &&
          release.spec?.values?.runStrategy === 'Halted' &&
          'That change stops the VM, and each rollback boots it again. After the fix it stays stopped.',
        `Release ${release.metadata.name} waits for observedGeneration, which stays behind once the template changes. The guest needs no reboot.`,
      ],
      remedy: noWaitFix(release, context),
      group: VM_WAIT,
      columns: vmColumns(release, {
        Revision: rolledBack && String(revisionOf(release) ?? '?'),
        Generation: generationsOf(vm),
        Cause,
      }),
    };
  },
});
