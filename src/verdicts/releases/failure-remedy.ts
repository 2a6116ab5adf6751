import { unreadyPodsOf } from '../../facts/releases/blockers.js';
import type { Blocker } from '../../facts/releases/blockers.js';
import type { Failure } from '../../facts/releases/failure.js';
import { isSuspect } from '../../facts/vms/disk-faults.js';
import { disksOf, instanceOf } from '../../facts/vms/machines.js';
import { isVmRelease, vmColumns } from '../../facts/vms/release-wait.js';
import { list } from '../../remedies/reads.js';
import { inspectBlocker, lookAround } from '../../remedies/releases/blockers.js';
import { adviceFor } from '../../remedies/releases/error-advice.js';
import { moreTimeStep, noWaitStep, retryStep, suspendSteps } from '../../remedies/releases/patches.js';
import { step } from '../../remedies/step.js';
import type { Step } from '../../remedies/step.js';
import { noWaitFixForAll, noWaitSteps } from '../../remedies/vms/no-wait-fix.js';
import { isReady } from '../../resources/conditions.js';
import { diskStateOf } from '../../resources/disk-state.js';
import { isRemote } from '../../resources/inventory.js';
import { HelmRelease } from '../../resources/kinds/helm-release.js';
import { DataVolume, VirtualMachine } from '../../resources/kinds/kubevirt.js';
import { PersistentVolumeClaim } from '../../resources/kinds/storage.js';
import { Job } from '../../resources/kinds/workloads.js';
import { claimNamesOf, isStuck } from '../../resources/pods.js';
import { revisionOf, stateOf, waits } from '../../resources/release-state.js';
import { generationsOf, restOf } from '../../resources/vm-state.js';
import { present } from '../../support/collections.js';
import { count } from '../../support/words.js';
import { isLoud } from '../verdict.js';
import type { CheckRun, Group, Verdict } from '../verdict.js';
import { VM_WAIT } from '../vms/wait-incident.js';

const MOST_INSPECTED = 3;
const VM_COLUMNS =
  ':.metadata.namespace,:.metadata.name,:.status.printableStatus,:.status.observedGeneration,:.metadata.generation';

/** A cozyreport archive shows these: it leaves out the healthy VMs behind the loops. */
const UNSEEN_VMS: Group = {
  key: 'vm-release-wait-unseen',
  describe: (members, run) => ({
    title: `${count(members.length, 'VM release')} keep timing out on their VirtualMachines, which were not read`,
    explanation:
      'The usual cause is a healthy VM whose observedGeneration trails its generation, which the wait never accepts.',
    remedy: [
      step(
        'List the VMs with their state, observedGeneration and generation.',
        run.namespace
          ? list(VirtualMachine.resource, run.namespace)`-o custom-columns=${VM_COLUMNS}`
          : list(VirtualMachine.resource)`-A -o custom-columns=${VM_COLUMNS}`,
      ),
      ...noWaitFixForAll(run, 'the VMs are Ready, or stopped on purpose'),
    ],
  }),
};

/** Whether nothing is wrong with a blocker but the way in which the wait judges it. */
export function isHealthy({ object }: Blocker, run: CheckRun): boolean {
  if (VirtualMachine.is(object)) {
    // A VM that has been down for less than its limit has no finding yet, and is not fine either.
    const { snapshot } = run;
    const awaitsDisk = disksOf(snapshot, object).some(
      ({ disk }) => disk && ['in flight', 'upload'].includes(diskStateOf(disk)),
    );
    const isAccountedFor = isReady(object) || restOf(object, instanceOf(snapshot, object)) !== undefined || awaitsDisk;
    return isAccountedFor && !run.verdictOf('vm-not-running', object);
  }
  return DataVolume.is(object) && !isLoud(run.verdictOf('disk-not-populated', object)) && !isSuspect(object, run);
}

/** Whether nothing shows that it is broken, so that it may only be slow. */
function mayProgress({ object, verdict, hopeless }: Blocker, run: CheckRun): boolean {
  if (!object || verdict?.status !== 'InProgress' || hopeless) return false;
  if (VirtualMachine.is(object)) return !run.verdictOf('vm-not-running', object);
  if (DataVolume.is(object)) return !isLoud(run.verdictOf('disk-not-populated', object));
  if (HelmRelease.is(object)) return stateOf(object) === 'pending';
  if (Job.is(object) && object.status?.failed) return false;
  const { snapshot } = run;
  const pods = unreadyPodsOf(snapshot, object);
  const claims = PersistentVolumeClaim.is(object)
    ? [object]
    : pods
        .flatMap(claimNamesOf)
        .flatMap((name) => snapshot.get(PersistentVolumeClaim, object.metadata.namespace, name) ?? []);
  return !pods.some(isStuck) && !claims.some((claim) => isLoud(run.verdictOf('volume-pending', claim)));
}

/** Where the blocker is healthy and misjudged, the wait itself is the fault. */
function waitIsTheFault(
  release: HelmRelease,
  failure: Failure,
  blockers: readonly Blocker[],
  run: CheckRun,
): Pick<Verdict, 'remedy' | 'group' | 'columns'> | undefined {
  const [first] = blockers;
  if (!first || failure.wait?.hook || isRemote(release)) return undefined;
  const onlyVms = isVmRelease(release) && blockers.every(({ kind }) => kind === 'VirtualMachine');
  const Revision = String(revisionOf(release) ?? '?');
  if (onlyVms && !first.object) {
    if (run.snapshot.isMissing(VirtualMachine, first.namespace, first.name)) return undefined;
    const steps = noWaitSteps(release, run, `VM ${first.name} is Ready, or stopped on purpose`);
    const columns = {
      Release: release.metadata.name,
      Revision,
      Attempts: String(failure.attempts),
      For: run.ago(failure.since),
    };
    return { remedy: [inspectBlocker(first, failure, run), ...steps], group: UNSEEN_VMS, columns };
  }
  if (!blockers.every((blocker) => isHealthy(blocker, run))) return undefined;
  const fix = onlyVms ? noWaitSteps(release, run) : [waits(release) && noWaitStep(release)];
  const remedy = [...fix, failure.undoneBy && retryStep(release)];
  if (!onlyVms || !VirtualMachine.is(first.object)) return { remedy };
  const Cause = waits(release) ? 'not Ready in time' : 'fixed; last attempt ending';
  return {
    remedy,
    group: VM_WAIT,
    columns: vmColumns(release, { Revision, Generation: generationsOf(first.object), Cause }),
  };
}

function generalRemedy(release: HelmRelease, failure: Failure, blockers: readonly Blocker[], run: CheckRun): Step[] {
  const inspections = present(blockers.slice(0, MOST_INSPECTED).map((one) => inspectBlocker(one, failure, run)));
  const whatToInspect = inspections.length > 0 ? inspections : lookAround(release, failure, blockers);
  const mayBeSlow =
    failure.check === 'release-timeout' &&
    failure.wait?.ended !== 'early' &&
    blockers.length > 0 &&
    blockers.every((blocker) => mayProgress(blocker, run));
  return present([
    ...(failure.wait ? whatToInspect : adviceFor(release, failure.message, run)),
    mayBeSlow && moreTimeStep(release, failure.action),
    failure.undoneBy && retryStep(release, failure.undoneBy === 'rollback'),
    ...(failure.check === 'release-loop' ? suspendSteps(release, failure.undoneBy === 'uninstall') : []),
  ]);
}

/**
 * What ends a failed Helm action: turning off a wait that misjudges, or else mending what it failed on.
 * Each check adds its own last step, which verifies.
 */
export const remedyFor = (release: HelmRelease, failure: Failure, blockers: readonly Blocker[], run: CheckRun) =>
  waitIsTheFault(release, failure, blockers, run) ?? { remedy: generalRemedy(release, failure, blockers, run) };
