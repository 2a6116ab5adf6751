import { failedOn, failureIn } from '../../facts/releases/failure.js';
import { VIRT_CONTROLLER } from '../../facts/vms/controllers.js';
import { explainLag } from '../../facts/vms/lag-causes.js';
import { START_REVISIONS } from '../../facts/vms/machines.js';
import { isHalfFixed, isVmRelease, NO_WAIT_FIX_NEEDS, vmColumns, waitsForVm } from '../../facts/vms/release-wait.js';
import { list } from '../../remedies/reads.js';
import { step } from '../../remedies/step.js';
import { noWaitFix } from '../../remedies/vms/no-wait-fix.js';
import { restartVm } from '../../remedies/vms/virtctl.js';
import { isReady } from '../../resources/conditions.js';
import { HelmRelease } from '../../resources/kinds/helm-release.js';
import { VirtualMachine } from '../../resources/kinds/kubevirt.js';
import { pathOf } from '../../resources/object.js';
import { revisionOf, runningAttempt, waits } from '../../resources/release-state.js';
import { describeChange } from '../../resources/template-diff.js';
import { generationsOf, isLagging } from '../../resources/vm-state.js';
import { need } from '../../snapshot/needs.js';
import { releaseOf, releaseRefOf } from '../../snapshot/relations.js';
import { present } from '../../support/collections.js';
import { count, listOf } from '../../support/words.js';
import type { Group } from '../../verdicts/verdict.js';
import { severityOf } from '../../verdicts/releases/severity.js';
import { VM_WAIT } from '../../verdicts/vms/wait-incident.js';
import { defineCheck } from '../check.js';

const MOST_CHANGES = 12;

const HARMLESS: Group = {
  key: 'vm-generation-lag/harmless',
  describe(members) {
    const pending = members.filter(({ columns }) => columns?.Cause?.includes('pending change')).length;
    const restarts = pending > 0 ? `; ${count(pending, 'has', 'have')} a change that waits for a restart` : '';
    return {
      title: `${count(members.length, 'VM')} lag in observedGeneration, which holds nothing up${restarts}`,
      remedy: [],
    };
  },
};

export const vmGenerationLag = defineCheck({
  id: 'vm-generation-lag',
  area: 'vms',
  advisory: true,
  title: 'A healthy VM that its release waits on for ever',
  explanation: {
    detects:
      'A VM of a HelmRelease whose observedGeneration trails its generation, or that is stopped or paused on purpose while its release waits for it. It names the cause from the diff between the template and the revision that the VM started from.',
    why: 'KubeVirt advances observedGeneration only while the whole template, labels included, equals the one that the VM started with. The chart pins the address after the first boot and changes a label with every version. kstatus reads the lag as InProgress, so every upgrade times out while the guest is fine.',
    lookAlikes:
      'Under a release that does not wait, as from Cozystack 1.7, lag is harmless and a notice. So is a VM that was stopped without a loop, though its next upgrade will start one, and on 1.6 a release that is patched while its definition is not. Tenant Kubernetes workers lag all day and are skipped. A VM that is really down is reported by vm-not-running.',
    remedy:
      'Turn off the wait of the release, and on 1.6 also for the kind: annotate its definition, restart cozystack-api, wait for the rollout and patch again. No VM reboots. Only RestartRequired means that the guest needs a restart, at a time that its owner chooses.',
    never:
      'Do not reboot a VM to end the loop: it returns with the next chart. Do not start a VM that its owner stopped, or set the generation annotation by hand. kubectl wait --for=condition=Ready hangs on a lagging VM.',
  },
  examines: [need(VirtualMachine)],
  requires: [need(HelmRelease)],
  consults: [START_REVISIONS, ...NO_WAIT_FIX_NEEDS],
  asks: ['vm-not-running'],
  subjects: ({ snapshot }) => snapshot.all(VirtualMachine).filter(releaseRefOf),
  examine(vm, context) {
    const { snapshot } = context;
    const { name, generation } = vm.metadata;
    const release = releaseOf(snapshot, vm);
    if (!release || vm.metadata.deletionTimestamp) return undefined;
    const failure = failureIn(release, context);
    const hasFailed = failure !== undefined && failedOn(failure, vm.kind, name);
    const blocks = hasFailed && waits(release);
    // The upgrade that stops a VM sometimes ends before the guest does, and then only the next one loops.
    const isHalted =
      !failure &&
      waitsForVm(release, context) &&
      [release.spec?.values?.runStrategy, vm.spec?.runStrategy].every((strategy) => strategy === 'Halted');
    const isStopping = isHalted && runningAttempt(release)?.action === 'upgrade';
    if ((!isLagging(vm) && !blocks && !isHalted) || context.verdictOf('vm-not-running', vm)) return undefined;
    const { causes, meanings, diff, restart, rest } = explainLag(snapshot, vm);
    // A wait on a VM that has yet to come up is right, and turning it off would hide why.
    if (!rest && (!isLagging(vm) || !isReady(vm))) return undefined;

    const isBehind = causes.includes('controller behind');
    // For some seconds after any edit, the status merely trails.
    const willLoop = isStopping || (waitsForVm(release, context) && isReady(vm) && !(isBehind && causes.length === 1));
    const isUnfinished = isHalfFixed(release, context);
    const matters = blocks || willLoop || isHalted || isUnfinished;
    const state = rest ? `is ${rest} on purpose` : 'lags in observedGeneration';
    const upgrade = isStopping
      ? 'the running upgrade of its release, or else the next one,'
      : 'the next upgrade of its release';
    const [effect = 'which holds nothing up'] = present([
      blocks && 'so every upgrade of its release times out',
      isUnfinished && "and the next edit of its application will turn Helm's wait back on and loop",
      matters && `so ${upgrade} will loop`,
    ]);
    const isRolledBack = blocks && failure.undoneBy === 'rollback';
    const Cause = present([...causes, isRolledBack && 'rolled back']).join(', ') || 'unknown';
    const changes = diff?.changes ?? [];
    return {
      severity: blocks ? severityOf(failure, context) : willLoop ? 'warning' : 'info',
      summary: `VM ${pathOf(vm)} ${isReady(vm) ? 'runs fine but ' : ''}${state}, ${effect}.`,
      since: blocks ? failure.since : undefined,
      settling: hasFailed && !blocks,
      isTenantsMove: !matters && restart !== undefined,
      evidence: [
        `observedGeneration is ${vm.status?.observedGeneration ?? 'unset'}, generation is ${generation}. ${meanings.length > 0 ? `Cause: ${listOf(meanings)}.` : 'No difference in its template could be found.'}`,
        restart
          ? `The guest needs a restart to get the change (RestartRequired${restart.message ? `: ${restart.message}` : ''}).`
          : !rest && 'The guest needs no reboot.',
        blocks &&
          `Release ${release.metadata.name} is at revision ${revisionOf(release) ?? 'unknown'} after ${count(failure.attempts, 'failed attempt')} in at least ${context.ago(failure.since)}.`,
        hasFailed &&
          !blocks &&
          'The wait of its release is off. An attempt that began before that has to time out first.',
        isRolledBack && 'Each attempt is rolled back, which drops the requested change.',
        ...changes.slice(0, MOST_CHANGES).map((change) => `Template: ${describeChange(change)}`),
        changes.length > MOST_CHANGES && `Template: ${count(changes.length - MOST_CHANGES, 'more difference')}.`,
        diff?.partial &&
          'The diff is partial: the start revision could not be read, so only labels and annotations were compared.',
      ],
      remedy: [
        isBehind &&
          step(
            'Check that virt-controller runs: a status should trail an edit only for seconds.',
            list('pods', VIRT_CONTROLLER.namespace)`-l ${VIRT_CONTROLLER.labels}`,
          ),
        ...(matters ? noWaitFix(release, context) : []),
        restart && restartVm(vm, 'to apply its pending change', "the VM's owner wants the change now"),
      ],
      group: !matters ? HARMLESS : isVmRelease(release) ? VM_WAIT : undefined,
      columns: matters
        ? vmColumns(release, {
            Revision: blocks ? String(revisionOf(release) ?? '?') : undefined,
            Generation: generationsOf(vm),
            Cause,
          })
        : { VM: name, Generation: generationsOf(vm), Cause },
    };
  },
});
