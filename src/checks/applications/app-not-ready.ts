import {
  describePod,
  describeShortfall,
  isBlindMonitor,
  isFailingMonitor,
  MONITOR_THRESHOLDS,
  readyPodsText,
  shortfallsOf,
} from '../../facts/applications/monitors.js';
import type { Shortfall } from '../../facts/applications/monitors.js';
import {
  applicationGaps,
  errorOf,
  isPausedLauncher,
  partsOf,
  repeatsOf,
  runStrategyOf,
  TENANT_NEEDS,
  tenantApplications,
  warningsOf,
} from '../../facts/applications/tenant-sight.js';
import { errorText } from '../../facts/releases/failure.js';
import { isAboutInput, isAboutOwnValues } from '../../facts/releases/faulty-input.js';
import { correctValues } from '../../remedies/applications/tenant-steps.js';
import { describe } from '../../remedies/reads.js';
import { step } from '../../remedies/step.js';
import { untilResolved } from '../../remedies/waits.js';
import { conditionOf, describeCondition, isReady } from '../../resources/conditions.js';
import type { Event } from '../../resources/kinds/core.js';
import { HelmRelease } from '../../resources/kinds/helm-release.js';
import { Pod } from '../../resources/kinds/workloads.js';
import { keyOf, nameOf } from '../../resources/object.js';
import type { Condition } from '../../resources/object.js';
import { isFinished, unreadySince } from '../../resources/pods.js';
import { releaseNameOf } from '../../resources/tenant-applications.js';
import type { TenantApplication } from '../../resources/tenant-applications.js';
import { parseWaitError } from '../../resources/wait-error.js';
import { lastSeen } from '../../snapshot/events.js';
import { unique } from '../../support/collections.js';
import { earliest } from '../../support/time.js';
import { listOf, shortenMiddle } from '../../support/words.js';
import { findingsOn } from '../../verdicts/verdict.js';
import type { Context, Verdict } from '../../verdicts/verdict.js';
import { defineCheck } from '../check.js';

const thresholds = {
  ...MONITOR_THRESHOLDS,
  grace: { default: '2m', meaning: 'A younger error is an early finding.' },
  progress: { default: '30m', meaning: 'How long an application may install, wait for another or be deleted.' },
  recent: { default: '15m', meaning: 'An older warning is history.' },
};
type Scene = Context<keyof typeof thresholds>;
/** `what` completes a sentence that begins with the application. */
type Fault = Pick<Verdict, 'since' | 'grace' | 'isTenantsMove'> & Partial<Verdict> & { readonly what: string };

const WITHOUT_PODS = new Set(['VirtualMachine', 'VirtualMachineInstance', 'DataVolume', 'PersistentVolumeClaim']);
const MOST_WARNINGS = 3;
const LEAST_REPEATS = 3;

function failing(application: TenantApplication, error: Condition, { limits }: Scene): Fault {
  const { reason = 'an error', message = '', lastTransitionTime: since } = error;
  const wait = parseWaitError(message);
  const awaited = listOf(wait?.entries.map(({ kind, name }) => `${kind} ${name}`) ?? [], 1);
  const isTenantsMove = isAboutOwnValues(message);
  const action = reason === 'InstallFailed' ? 'installed' : 'upgraded';
  return {
    what: wait
      ? `cannot be ${action}: Helm gives up waiting${awaited && ` for ${awaited}`}`
      : `fails with ${reason}: ${shortenMiddle(errorText(message), 160).replace(/\.$/, '')}`,
    since,
    grace: since && !wait ? limits.grace : undefined,
    isTenantsMove,
    evidence: [describeCondition({ ...error, message: errorText(message) })],
    remedy: [
      isTenantsMove
        ? correctValues(application, 'Correct what the error names')
        : isAboutInput(message) &&
          correctValues(application, 'Undo your last change', { onlyIf: 'the error began with a change of yours' }),
    ],
  };
}

/** What the release is up against, from the two conditions that the apps API passes on. */
function releaseFault(application: TenantApplication, scene: Scene): Fault | undefined {
  const { creationTimestamp, deletionTimestamp } = application.metadata;
  const [error, ready] = [errorOf(application), conditionOf(application, 'Ready')];
  if (error && !['DependencyNotReady', 'HealthCheckCanceled'].includes(error.reason ?? ''))
    return failing(application, error, scene);
  if (isReady(application) && !deletionTimestamp) return undefined;
  const since = deletionTimestamp ?? ready?.lastTransitionTime ?? creationTimestamp;
  if (scene.age(since) < scene.limits.progress) return undefined;
  const state = deletionTimestamp ? 'being deleted' : error ? 'waiting' : ready ? 'in progress' : 'left untouched';
  return { what: `has been ${state} for ${scene.ago(since)}`, since, evidence: [ready && describeCondition(ready)] };
}

function shortfallsIn(application: TenantApplication, scene: Scene): Shortfall[] {
  const { kind, metadata } = application;
  const { monitors, machines } = partsOf(scene.snapshot, application);
  const isVm = kind === 'VMInstance';
  // A VM that can be read has its own checks.
  if ((isVm && machines.length > 0) || !scene.snapshot.knowsAll(Pod, { namespace: metadata.namespace })) return [];
  const release = releaseNameOf(application);
  const troubled = monitors.filter((one) => isFailingMonitor(one) && !isBlindMonitor(one, kind, release));
  // The power button stops a VM without a change to its values, so a VM without a pod proves nothing.
  return shortfallsOf(troubled, scene).filter(({ unready }) => !isVm || !unready.every(isPausedLauncher));
}

/** The fault of a VM or a disk that no pod shows. */
function unseenFault(application: TenantApplication, warnings: readonly Event[], scene: Scene): Fault | undefined {
  const { pods, machines } = partsOf(scene.snapshot, application);
  const isVm = application.kind === 'VMInstance';
  const running = pods.filter((pod) => !isFinished(pod));
  const isUnseen =
    isVm && machines.length === 0 && running.every(isPausedLauncher) && runStrategyOf(application) !== 'Halted';
  if (!isUnseen && application.kind !== 'VMDisk') return undefined;
  const warning = warnings.find(
    (event) => WITHOUT_PODS.has(event.involvedObject?.kind ?? '') && repeatsOf(event) >= LEAST_REPEATS,
  );
  if (!warning) {
    const state =
      running.length > 0 ? 'is paused: by a user, or by a disk error' : 'has no pod: it was stopped, or cannot start';
    if (isVm) scene.notChecked(`${nameOf(application)} ${state}`);
    return undefined;
  }
  const what = `reads Ready, but its ${isVm ? 'VM' : 'disk'} keeps reporting ${warning.reason}`;
  return { what, since: warning.firstTimestamp, grace: warning.firstTimestamp ? scene.limits.starting : undefined };
}

function describeWarning(event: Event, { ago }: Scene): string {
  const { involvedObject, reason, message = '' } = event;
  const times = repeatsOf(event) > 1 ? `${repeatsOf(event)} times, last ` : '';
  const said = involvedObject?.kind === HelmRelease.kind ? '.' : `: ${message}`;
  return `Its ${involvedObject?.kind} reported ${reason} ${times}${ago(lastSeen(event))} ago${said}`;
}

export const appNotReady = defineCheck({
  id: 'app-not-ready',
  area: 'applications',
  title: 'An application fails, as its tenant sees it',
  explanation: {
    detects:
      'Where HelmReleases cannot be read: an apps.cozystack.io object whose release fails or never finishes, whose WorkloadMonitor lacks pods, or whose VM or disk keeps reporting a warning. It is critical when no pod is Ready.',
    why: "No tenant role can list HelmReleases. The apps API passes on a release's Ready and Released, and while a failed upgrade is retried only Released shows it.",
    lookAlikes:
      'An install or an upgrade under way, pods that are starting, and a stopped VM. Where the release can be read, the release checks speak instead.',
    remedy: "Correct a value that the chart refuses. All else is the operator's move: send them the incident.",
    never: 'Do not delete the application to start afresh: that deletes its data.',
  },
  examines: [],
  consults: TENANT_NEEDS,
  thresholds,
  subjects({ snapshot, notChecked }) {
    for (const gap of applicationGaps(snapshot)) notChecked(gap);
    return tenantApplications(snapshot);
  },
  examine(application, scene) {
    const { snapshot, age, limits } = scene;
    const { pods, machines } = partsOf(snapshot, application);
    const warnings = warningsOf(snapshot, application).filter((event) => age(lastSeen(event)) < limits.recent);
    const short = shortfallsIn(application, scene);
    const [worst] = short;
    const unready = unique(short.flatMap((one) => one.unready));
    const ownFault = releaseFault(application, scene);
    const isSettled =
      isReady(application) &&
      !application.metadata.deletionTimestamp &&
      age(conditionOf(application, 'Ready')?.lastTransitionTime) >= limits.settled;
    const workloadFault = (): Fault | undefined =>
      worst
        ? { what: `reads Ready, but has ${readyPodsText(worst)}`, since: earliest(unready.map(unreadySince)) }
        : unseenFault(application, warnings, scene);
    const fault = ownFault ?? (isSettled ? workloadFault() : undefined);
    if (!fault) return undefined;
    const { what, evidence = [], remedy = [], ...timing } = fault;
    const summary = `${nameOf(application)} ${what}.`;
    // Pods explain a release only if it waited for them.
    const restsOnPods = !ownFault || parseWaitError(errorOf(application)?.message) !== undefined;
    const steps = [
      unready[0] && restsOnPods && step(`Learn why ${nameOf(unready[0])} is not Ready.`, describe(unready[0])),
      ...remedy,
      step(`Wait until ${nameOf(application)} is well.`, untilResolved(15)),
    ];
    return {
      ...timing,
      severity: worst?.ready === 0 ? 'critical' : 'warning',
      summary,
      evidence: [
        ...evidence,
        ...warnings.slice(0, MOST_WARNINGS).map((event) => describeWarning(event, scene)),
        ...short.map(describeShortfall),
        ...unready.map(describePod),
        ownFault && pods.length > 0 && pods.every(isReady) && 'Its pods are Ready, so it runs meanwhile.',
      ],
      remedy: steps,
      causes: restsOnPods ? [...pods, ...machines].map((part) => findingsOn(part)) : [],
      // Keyed as the release, the incident has the id that the operator sees where the release is the root cause.
      group: {
        key: keyOf(HelmRelease.ref(application.metadata.namespace, releaseNameOf(application))),
        describe: () => ({ title: summary, remedy: steps }),
      },
    };
  },
});
