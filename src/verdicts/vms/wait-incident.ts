import { failedOn, failureIn } from '../../facts/releases/failure.js';
import type { Run } from '../../facts/run.js';
import { instanceOf } from '../../facts/vms/machines.js';
import { noWaitFixForAll } from '../../remedies/vms/no-wait-fix.js';
import { isReady, isTrue } from '../../resources/conditions.js';
import { HelmRelease } from '../../resources/kinds/helm-release.js';
import { VirtualMachine } from '../../resources/kinds/kubevirt.js';
import { pathOf, refOf } from '../../resources/object.js';
import { waits } from '../../resources/release-state.js';
import { restOf } from '../../resources/vm-state.js';
import { releaseOf } from '../../snapshot/relations.js';
import { uniqueBy } from '../../support/collections.js';
import { count } from '../../support/words.js';
import type { Group, GroupMember } from '../verdict.js';

/** A member is a VM or its release, which share their name. */
function factsOf({ resource }: GroupMember, run: Run) {
  const { snapshot } = run;
  const { namespace, name } = refOf(resource);
  const vm = snapshot.get(VirtualMachine, namespace, name);
  const release = (vm && releaseOf(snapshot, vm)) ?? snapshot.get(HelmRelease, namespace, name);
  const failure = release && failureIn(release, run);
  const fails = failedOn(failure, VirtualMachine.kind, name);
  const rest = vm && restOf(vm, instanceOf(snapshot, vm));
  return {
    path: pathOf(resource),
    fails,
    isPatched: release !== undefined && !waits(release),
    isRolledBack: fails && failure?.undoneBy === 'rollback',
    awaitsRestart: rest !== 'stopped' && isTrue(vm, 'RestartRequired'),
    isDown: vm !== undefined && !rest && !isReady(vm),
  };
}

function titleOf(failing: number, next: number, all: number): string {
  const wait = 'on a readiness wait that cannot pass';
  const others = next > 0 ? `; ${count(next, 'other release')} will loop at the next upgrade` : '';
  if (failing > 0) return `${count(failing, 'VM release loops', 'VM releases loop')} ${wait}${others}`;
  if (next > 0) return `${count(next, 'VM release')} will loop at the next upgrade, ${wait}`;
  return `${count(all, 'VM release is', 'VM releases are')} patched, but editing a VM turns Helm's wait back on`;
}

/**
 * One key for lag, pending pins and drift. Under remediation a VM passes from one to another
 * in every cycle, and the incident must not change with it.
 */
export const VM_WAIT: Group = {
  key: 'vm-release-wait',
  describe(members, run) {
    const facts = uniqueBy(
      members.map((member) => factsOf(member, run)),
      ({ path }) => path,
    );
    const failing = facts.filter(({ fails }) => fails).length;
    const next = facts.filter(({ fails, isPatched }) => !fails && !isPatched).length;
    const pending = facts.filter(({ awaitsRestart }) => awaitsRestart).length;
    const rolledBack = facts.filter(({ isRolledBack }) => isRolledBack).length;
    const down = facts.filter(({ isDown }) => isDown).length;
    return {
      title: titleOf(failing, next, facts.length),
      explanation:
        (down > 0
          ? `${count(down, 'VM is', 'VMs are')} not running, which this fix does not cure. Helm's wait also never accepts a VM`
          : "The VMs are fine, but Helm's wait never accepts one") +
        ' that is stopped or whose template changed since it started, so each upgrade times out and is retried.' +
        (rolledBack > 0
          ? ` The upgrade of ${count(rolledBack, 'release')} is also rolled back, which drops the requested change.`
          : '') +
        (pending > 0
          ? ` ${count(pending, 'VM has', 'VMs have')} a change that waits for the owner's restart; the fix needs none.`
          : ''),
      remedy: noWaitFixForAll(run),
    };
  },
};
