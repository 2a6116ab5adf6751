import { blockerName, unreadyPodsOf } from '../../facts/releases/blockers.js';
import type { Blocker } from '../../facts/releases/blockers.js';
import type { Failure } from '../../facts/releases/failure.js';
import { isSuspect } from '../../facts/vms/disk-faults.js';
import { disksOf, instanceOf } from '../../facts/vms/machines.js';
import { isVmRelease, vmColumns } from '../../facts/vms/release-wait.js';
import { describe, get } from '../../remedies/reads.js';
import { adviceFor } from '../../remedies/releases/error-advice.js';
import { moreTimeStep, noWaitStep, retryStep, suspendStep } from '../../remedies/releases/patches.js';
import { step } from '../../remedies/step.js';
import type { Step } from '../../remedies/step.js';
import { noWaitFixForAll, noWaitSteps } from '../../remedies/vms/no-wait-fix.js';
import { isReady } from '../../resources/conditions.js';
import { diskStateOf } from '../../resources/disk-state.js';
import { isRemote } from '../../resources/inventory.js';
import { PersistentVolumeClaim } from '../../resources/kinds/storage.js';
import { HelmRelease } from '../../resources/kinds/helm-release.js';
import { DataVolume, VirtualMachine } from '../../resources/kinds/kubevirt.js';
import { Job } from '../../resources/kinds/workloads.js';
import { claimNamesOf, podState } from '../../resources/pods.js';
import { revisionOf, stateOf, waits } from '../../resources/release-state.js';
import { generationsOf, restOf } from '../../resources/vm-state.js';
import { present } from '../../support/collections.js';
import { kubectl } from '../../support/shell.js';
import { count, listOf } from '../../support/words.js';
import { isLoud } from '../verdict.js';
import type { CheckRun, Group, Verdict } from '../verdict.js';
import { VM_WAIT } from '../vms/wait-incident.js';

const MOST_INSPECTED = 3;
const IF_HEALTHY = 'If they are Ready, or stopped on purpose, ';
const VM_COLUMNS =
  ':.metadata.namespace,:.metadata.name,:.status.printableStatus,:.status.observedGeneration,:.metadata.generation';

/** A cozyreport archive shows these: it leaves out the healthy VMs behind the loops. */
const UNSEEN_VMS: Group = {
  key: 'vm-release-wait-unseen',
  describe: (members, run) => ({
    title: `${count(members.length, 'VM release')} keep timing out on VirtualMachines that were not read`,
    explanation:
      'The usual cause is a healthy VM whose observedGeneration trails its generation, which the wait never accepts.',
    remedy: [
      step('Look at the VMs.', kubectl`get virtualmachines.kubevirt.io -A -o custom-columns=${VM_COLUMNS}`),
      ...noWaitFixForAll(run, IF_HEALTHY),
    ],
  }),
};

function inspect(
  { ref, object, kind, verdict }: Blocker,
  { undoneBy }: Failure,
  { snapshot }: CheckRun,
): Step | undefined {
  if (!ref) return undefined;
  if (undoneBy === 'uninstall' && !object && ref.namespace) {
    return step(
      `Find out why ${kind} ${ref.name} was not ready. It is uninstalled between attempts, but its events stay.`,
      kubectl`-n ${ref.namespace} get events --field-selector type=Warning`,
    );
  }
  if (kind === 'Job' || kind === 'Pod') {
    return step(
      `Read the log of ${kind} ${ref.name}, and fix what it names.`,
      kubectl`-n ${ref.namespace} logs ${kind.toLowerCase()}/${ref.name} --all-containers --tail=100`,
    );
  }
  const isGone =
    !object &&
    [...snapshot.kinds.values()].some((one) => one.kind === kind && snapshot.isMissing(one, ref.namespace, ref.name));
  if (isGone)
    return step(
      `Find out what removed ${kind} ${ref.name}.`,
      ref.namespace
        ? kubectl`-n ${ref.namespace} get events --field-selector involvedObject.name=${ref.name}`
        : undefined,
    );
  const what =
    verdict?.status === 'Current'
      ? `Find out why ${kind} ${ref.name} was not ready during the attempt.`
      : `Find out why ${kind} ${ref.name} is not ready, and fix that.`;
  return step(what, object ? describe(ref) : get(ref)`--ignore-not-found -o yaml`);
}

function isHealthy({ object }: Blocker, run: CheckRun): boolean {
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

const STUCK_POD =
  /^(Unschedulable|CrashLoopBackOff|ErrImage|ImagePullBackOff|InvalidImageName|CreateContainer\w*Error)/;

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
  return (
    !pods.some((pod) => STUCK_POD.test(podState(pod))) &&
    !claims.some((claim) => isLoud(run.verdictOf('volume-pending', claim)))
  );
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
    const [patch, ...more] = noWaitSteps(release, run);
    const conditional = patch && {
      ...patch,
      description: 'If it is Ready, or stopped on purpose, turn off the wait. No VM restarts.',
    };
    const columns = {
      Release: release.metadata.name,
      Revision,
      Attempts: String(failure.attempts),
      For: run.ago(failure.since),
    };
    return { remedy: [inspect(first, failure, run), conditional, ...more], group: UNSEEN_VMS, columns };
  }
  if (!blockers.every((blocker) => isHealthy(blocker, run))) return undefined;
  const fix = !waits(release) ? [] : onlyVms ? noWaitSteps(release, run) : [noWaitStep(release)];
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
  const namespace = release.spec?.targetNamespace ?? release.metadata.namespace;
  const inspections = present(blockers.slice(0, MOST_INSPECTED).map((blocker) => inspect(blocker, failure, run)));
  const lookAround = isRemote(release)
    ? step(
        `Look at ${listOf(blockers.map(blockerName), 2) || 'its workloads'} with the tenant cluster's own kubeconfig.`,
      )
    : failure.wait?.hook
      ? step('Find the hook that does not finish, and read its logs.', kubectl`-n ${namespace} get jobs,pods`)
      : step('Look for what is not ready.', kubectl`-n ${namespace} get events --field-selector type=Warning`);
  const whatToInspect = inspections.length > 0 ? inspections : [lookAround];
  const mayBeSlow =
    failure.check === 'release-timeout' &&
    failure.wait?.ended !== 'early' &&
    blockers.length > 0 &&
    blockers.every((blocker) => mayProgress(blocker, run));
  return present([
    ...(failure.wait ? whatToInspect : adviceFor(release, failure.message, run)),
    mayBeSlow && moreTimeStep(release, failure.action),
    failure.undoneBy && retryStep(release),
    failure.check === 'release-loop' && suspendStep(release, failure.undoneBy === 'uninstall'),
  ]);
}

/** What ends a failed Helm action: turning off a wait that misjudges, or else mending what it failed on. Each check adds its own last step, which verifies. */
export const remedyFor = (release: HelmRelease, failure: Failure, blockers: readonly Blocker[], run: CheckRun) =>
  waitIsTheFault(release, failure, blockers, run) ?? { remedy: generalRemedy(release, failure, blockers, run) };
