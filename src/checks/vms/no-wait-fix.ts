import { isReady, isTrue } from '../../resources/conditions.js';
import { ApplicationDefinition } from '../../resources/kinds/cozystack.js';
import { HelmRelease } from '../../resources/kinds/helm-release.js';
import { VirtualMachine } from '../../resources/kinds/kubevirt.js';
import { Deployment } from '../../resources/kinds/workloads.js';
import { APP_KIND } from '../../resources/labels.js';
import { annotationOf, labelOf, pathOf, refOf } from '../../resources/object.js';
import { waits } from '../../resources/release-state.js';
import { isAtLeast, lineOf } from '../../resources/version.js';
import { restOf } from '../../resources/vm-state.js';
import { definitionOf } from '../../snapshot/installation.js';
import { need } from '../../snapshot/needs.js';
import { releaseOf } from '../../snapshot/relations.js';
import { present, uniqueBy } from '../../support/collections.js';
import { cozy } from '../../support/shell.js';
import { count } from '../../support/words.js';
import type { Group, GroupMember, Run } from '../check.js';
import { invalidAnnotations } from '../platform/api-config.js';
import { API, rollout } from '../platform/components.js';
import { failedOn, failureIn } from '../releases/failure.js';
import { NO_WAIT_PATCH, noWaitStep, patchEach, verifyStep } from '../releases/patches.js';
import { disruptive, mergePatch, on, safe, versionCaveat } from '../remedy.js';
import type { Step } from '../remedy.js';
import { instanceOf } from './machines.js';

const DISABLE_WAIT = 'release.cozystack.io/helm-install-disable-wait';

export const NO_WAIT_FIX_NEEDS = [
  need(ApplicationDefinition),
  need(Deployment, { namespace: API.namespace, name: API.name }),
];

export const isVmRelease = (release: HelmRelease): boolean => labelOf(release, APP_KIND) === 'VMInstance';

export const disablesWait = (definition: ApplicationDefinition | undefined): boolean =>
  annotationOf(definition, DISABLE_WAIT)?.trim().toLowerCase() === 'true';

/** Before 1.5 the controller has only Helm's own wait, which ignores custom resources. */
export const waitsForVm = (release: HelmRelease, { version }: Run): boolean =>
  waits(release) && (!version || isAtLeast(version, '1.5'));

/** The steps that keep the wait off through the next write to an application. */
function lastingSteps(kind: string, run: Run): Step[] {
  const { snapshot } = run;
  const caveat = versionCaveat(run);
  const line = lineOf(run.version);
  if (caveat) return [safe(`${caveat}, so no lasting step is given. Patch again after a write to the application.`)];
  if (line === '1.4' || line === '1.5')
    return [
      safe(`Patch again after each write to the application: Cozystack ${line} has no lasting setting for this.`),
    ];
  const definition = definitionOf(snapshot, kind);
  if (!definition && snapshot.knowsAll(ApplicationDefinition)) return [];
  const annotate = on(
    definition ?? ApplicationDefinition.ref(undefined, 'vm-instance'),
    'annotate',
  )`${DISABLE_WAIT}=true --overwrite`;
  const isSet = disablesWait(definition);
  // An api container that starts now would exit, and the rollout would replace the working ones all the same.
  if (invalidAnnotations(snapshot.all(ApplicationDefinition), run.version).length > 0) {
    return [
      safe('Correct the invalid annotation that config-stale reports, and run this again for the lasting steps.'),
    ];
  }
  if (line === '1.7')
    return isSet
      ? []
      : [disruptive('Set it for the kind, or the controller reverts the patch. This restarts the apps API.', annotate)];
  const when = isSet
    ? 'If cozystack-api started before the definition got its disable-wait annotation, restart it'
    : 'Restart cozystack-api to load that';
  const restart = snapshot.isMissing(Deployment, API.namespace, API.name) ? undefined : rollout('restart', API);
  return present([
    !isSet && safe('Keep it off through the next write to an application.', annotate),
    disruptive(`${when}: seconds of API errors.`, restart),
  ]);
}

export function noWaitSteps(release: HelmRelease, run: Run): Step[] {
  if (!isVmRelease(release)) return [noWaitStep(release)];
  return [
    safe('Turn off the wait. No VM restarts.', mergePatch(release, NO_WAIT_PATCH)),
    ...run.once(lastingSteps, 'VMInstance'),
  ];
}

/** An edit of the application rebuilds its release, so a patch of the release alone does not outlast it. */
export function noWaitAroundEdit(release: HelmRelease, run: Run): { before?: Step[]; after?: Step } {
  const line = lineOf(run.version);
  const definition = definitionOf(run.snapshot, 'VMInstance');
  const isPatchedOnly =
    release.spec?.upgrade?.disableWait &&
    (line === '1.5' || (line === '1.6' && definition && !disablesWait(definition)));
  if (!waitsForVm(release, run) && !isPatchedOnly) return {};
  if (line === '1.6' || line === '1.7')
    return { before: isPatchedOnly ? run.once(lastingSteps, 'VMInstance') : noWaitSteps(release, run) };
  return {
    after: safe(
      'Then turn off the wait, or that edit starts a loop. The upgrade that it began may time out once.',
      mergePatch(release, NO_WAIT_PATCH),
    ),
  };
}

/** Ends the loop of one release, and reboots nothing. */
export const noWaitFix = (release: HelmRelease, run: Run): Step[] => [
  ...noWaitSteps(release, run),
  verifyStep(release),
];

/** The same for every VMInstance release that still waits. */
export function noWaitFixForAll(run: Run, condition = ''): Step[] {
  const patch = patchEach(run, {
    selector: `${APP_KIND}=VMInstance`,
    fields: ['.spec.upgrade.disableWait', '.spec.waitStrategy.name'],
    where: '$3!="true" && $4!="legacy"',
    patch: NO_WAIT_PATCH,
  });
  const verify = run.namespace
    ? cozy`doctor releases -n ${run.namespace} --wait 15m`
    : cozy`doctor releases --wait 15m`;
  return [
    safe(`${condition}${condition ? 'turn' : 'Turn'} off the wait of every VMInstance release. No VM restarts.`, patch),
    ...run.once(lastingSteps, 'VMInstance'),
    safe('Verify. Attempts that are running must time out first.', verify),
  ];
}

/** A member's row. `Revision` is set only for a release that already fails. */
export const vmColumns = (release: HelmRelease, more: { Revision?: string; Generation?: string; Cause: string }) => ({
  Release: release.metadata.name,
  Revision: more.Revision ?? '-',
  Generation: more.Generation ?? '-',
  Cause: more.Cause,
});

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
    isRolledBack: fails && failure?.undoneBy === 'rollback',
    awaitsRestart: rest !== 'stopped' && isTrue(vm, 'RestartRequired'),
    isDown: vm !== undefined && !rest && !isReady(vm),
  };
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
    const all = facts.length;
    const failing = facts.filter(({ fails }) => fails).length;
    const pending = facts.filter(({ awaitsRestart }) => awaitsRestart).length;
    const rolledBack = facts.filter(({ isRolledBack }) => isRolledBack).length;
    const down = facts.filter(({ isDown }) => isDown).length;
    const releases = (n: number, one: string, many: string) => `${count(n, 'VM release')} ${n === 1 ? one : many}`;
    return {
      title:
        failing > 0
          ? `${releases(failing, 'loops', 'loop')} on a readiness wait that cannot pass${all > failing ? `, and ${all - failing} more will` : ''}`
          : `${releases(all, 'is', 'are')} set to loop at the next upgrade, on a wait that cannot pass`,
      explanation:
        (down > 0
          ? `${count(down, 'VM is', 'VMs are')} not running, which this fix does not cure. Helm's wait also never accepts a VM`
          : "The VMs are fine, but Helm's wait never accepts one") +
        ' that is stopped or whose template changed since it started, so each upgrade times out and is retried.' +
        (rolledBack > 0 ? ` For ${rolledBack} it is also rolled back, which drops the requested change.` : '') +
        (pending > 0
          ? ` ${count(pending, 'VM has', 'VMs have')} a change that waits for the owner's restart; the fix needs none.`
          : ''),
      remedy: noWaitFixForAll(run),
    };
  },
};
