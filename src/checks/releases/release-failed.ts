import { errorText, failureIn, newerError } from '../../facts/releases/failure.js';
import { uninstallHooksOf } from '../../facts/releases/hooks.js';
import { mayHaveSkippedCrds, rejectionIn } from '../../facts/releases/rejections.js';
import { requestReconcile } from '../../remedies/changes.js';
import { adviceFor } from '../../remedies/releases/error-advice.js';
import { verifyStep } from '../../remedies/releases/patches.js';
import { disruptive } from '../../remedies/step.js';
import { conditionIf, describeCondition } from '../../resources/conditions.js';
import { HelmRelease } from '../../resources/kinds/helm-release.js';
import { pathOf } from '../../resources/object.js';
import type { Condition } from '../../resources/object.js';
import { failureOf, lacksPlatformValues, runningAttempt, stallOf, stateOf } from '../../resources/release-state.js';
import { need } from '../../snapshot/needs.js';
import { count, shortenMiddle } from '../../support/words.js';
import {
  blameFor,
  describeFailedAction,
  FAILED_ACTION_ASKS,
  FAILED_ACTION_NEEDS,
} from '../../verdicts/releases/failed-action.js';
import { helmLogAbout, hookLog } from '../../verdicts/releases/logs.js';
import { findingsOn } from '../../verdicts/verdict.js';
import type { Context } from '../../verdicts/verdict.js';
import { defineCheck } from '../check.js';

const thresholds = {
  grace: { default: '2m', meaning: 'A younger failure is an early finding.' },
  graceFailures: { default: 3, meaning: 'With this many failures there is no grace.' },
  kubeconfigGrace: {
    default: '20m',
    meaning: 'How long a new release may wait for the kubeconfig of its tenant cluster.',
  },
};

/** Stalled for these reasons, a release tries again only when told to. */
const OUT_OF_RETRIES = new Set(['RetriesExceeded', 'MissingRollbackTarget']);
const REFUSED_SPECS = new Set(['InvalidCELExpression', 'AccessDenied']);

/** Errors that every healthy release may pass through. */
function isRoutine(release: HelmRelease, error: Condition, { age, limits }: Context<keyof typeof thresholds>): boolean {
  if (error.message?.includes('could not get KubeConfig secret'))
    return age(release.metadata.creationTimestamp) < limits.kubeconfigGrace;
  return (
    error.reason === 'HealthCheckCanceled' || (error.reason === 'PendingRelease' && Boolean(runningAttempt(release)))
  );
}

const isOpaque = ({ reason, message = '' }: Condition) =>
  reason !== 'ValuesError' && !REFUSED_SPECS.has(reason ?? '') && !rejectionIn(message);

export const releaseFailed = defineCheck({
  id: 'release-failed',
  area: 'releases',
  title: 'A release fails, or has stopped trying',
  explanation: {
    detects:
      'A HelmRelease that fails for a reason other than its wait: a render or schema error, unreadable values, an unreachable cluster, a failed uninstall, or a refusal by the API server (an unknown kind, an immutable or invalid field, a webhook, a quota, a missing permission, an object of another owner). A Stalled release is critical, since nothing will retry it.',
    why: 'An error before Helm stores anything leaves the history ending in a deployed revision, so the release looks settled while no change reaches it. Helm does not update the crds/ folder of a chart on upgrade unless told to, so a new chart can use a field that the server lacks.',
    lookAlikes:
      'A young failure is an early finding. A new tenant cluster whose kubeconfig is not there yet and a stale lock that the controller has just released are notices.',
    remedy:
      "Each class of error has its own. The error, and what changed since the last good revision, tell whether to correct the release's values, the platform's or the chart. A Stalled release then needs a reset; a plain reconcile does nothing.",
    never:
      'Do not delete the release, and do not change its releaseName, targetNamespace or storageNamespace: each uninstalls the workload.',
  },
  examines: [need(HelmRelease)],
  consults: FAILED_ACTION_NEEDS,
  asks: FAILED_ACTION_ASKS,
  thresholds,
  subjects: ({ snapshot }) => snapshot.all(HelmRelease),
  examine(release, context) {
    const state = stateOf(release);
    const stalled = state === 'stalled' ? stallOf(release) : undefined;
    // A refused spec stops the release before any action, so the error of an earlier one is beside the point.
    const failure = REFUSED_SPECS.has(stalled?.reason ?? '') ? undefined : failureIn(release, context);
    const isOurs = failure
      ? failure.check === 'release-failed'
      : ['error', 'stalled', 'values'].includes(state) && !lacksPlatformValues(release);
    const error = (failure && failureOf(release)) ?? conditionIf(release, 'Ready', 'False') ?? stalled;
    if (!isOurs || !error) return undefined;
    const { reason = 'Failed', message = '' } = error;
    const action = failure?.wait && describeFailedAction(release, failure, context);
    const failures = release.status?.failures ?? 0;
    const what =
      action && failure.wait.ended === 'unnamed' ? `it ${action.how}.` : shortenMiddle(errorText(message), 160);
    const reset =
      OUT_OF_RETRIES.has(stalled?.reason ?? '') &&
      disruptive(
        `Let release ${pathOf(release)} try again. This renders the chart and runs its hooks.`,
        requestReconcile(release, context, 'forceAt', 'resetAt'),
        { onlyIf: 'what made it fail is mended' },
      );
    const hooks = uninstallHooksOf(release, message);
    const { snapshot, limits } = context;
    const { because, isTenantsMove } = blameFor(release, message, snapshot);
    const isRoutineError = !stalled && isRoutine(release, error, context);
    const mayPass = !stalled && !isRoutineError && failures < limits.graceFailures;
    return {
      severity: stalled ? 'critical' : isRoutineError ? 'info' : 'warning',
      since: error.lastTransitionTime,
      grace: mayPass && error.lastTransitionTime ? limits.grace : undefined,
      summary: `Release ${pathOf(release)} ${stalled ? 'has stopped trying after' : 'fails with'} ${reason}: ${what}`,
      evidence: [
        describeCondition({ ...error, message: errorText(message) }),
        `It has been so for ${context.ago(error.lastTransitionTime)}${failures > 0 ? `, with ${count(failures, 'failure')}` : ''}.`,
        stalled && stalled !== error && describeCondition(stalled),
        mayHaveSkippedCrds(release, message) &&
          `upgrade.crds is ${release.spec?.upgrade?.crds ?? 'unset, which means Skip'}, so CRDs in the crds/ folder of the chart were not updated.`,
        ...(action ? action.evidence : [because, failure && newerError(release)]),
      ],
      causes: action ? action.causes : hooks.map((hook) => findingsOn(hook)),
      logs: action
        ? action.logs
        : [
            ...hooks.map((hook) => hookLog(snapshot, hook)),
            isOpaque(error) && !isRoutineError && helmLogAbout(snapshot, release),
          ],
      remedy: [
        ...(action ? action.remedy : adviceFor(release, `${reason}: ${message}`, context)),
        reset,
        !release.metadata.deletionTimestamp && verifyStep(release),
      ],
      afterCauses: reset,
      isTenantsMove,
    };
  },
});
