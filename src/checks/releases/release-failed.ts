import { mayHaveSkippedCrds } from '../../facts/releases/error-advice.js';
import { newerError } from '../../facts/releases/failed-action.js';
import { errorText, failureIn } from '../../facts/releases/failure.js';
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
import { count, shorten } from '../../support/words.js';
import {
  describeFailedAction,
  FAILED_ACTION_ASKS,
  FAILED_ACTION_NEEDS,
} from '../../verdicts/releases/failed-action.js';
import type { Context } from '../../verdicts/verdict.js';
import { defineCheck } from '../check.js';

const thresholds = {
  grace: { default: '2m', meaning: 'A younger failure is only a notice.' },
  graceFailures: { default: 3, meaning: 'With this many failures there is no grace.' },
  kubeconfigGrace: {
    default: '20m',
    meaning: 'How long a new release may wait for the kubeconfig of its tenant cluster.',
  },
};

/** Stalled for these reasons, a release tries again only when told to. */
const OUT_OF_RETRIES = new Set(['RetriesExceeded', 'MissingRollbackTarget']);
const REFUSED_SPECS = new Set(['InvalidCELExpression', 'AccessDenied']);

function isPassing(release: HelmRelease, error: Condition, context: Context<keyof typeof thresholds>): boolean {
  const { limits } = context;
  if (error.reason === 'HealthCheckCanceled' || (error.reason === 'PendingRelease' && runningAttempt(release)))
    return true;
  if (
    error.message?.includes('could not get KubeConfig secret') &&
    context.age(release.metadata.creationTimestamp) < limits.kubeconfigGrace
  )
    return true;
  return context.age(error.lastTransitionTime) < limits.grace && (release.status?.failures ?? 0) < limits.graceFailures;
}

export const releaseFailed = defineCheck({
  id: 'release-failed',
  area: 'releases',
  title: 'A release fails, or has stopped trying',
  explanation: {
    detects:
      'A HelmRelease that fails for a reason other than its wait: a render or schema error, a kind that the server does not know, unreadable values, an unreachable cluster, a failed uninstall. A Stalled release is critical, since nothing will retry it.',
    why: 'An error before Helm stores anything leaves the history ending in a deployed revision, so the release looks settled while no change reaches it. Helm does not update the crds/ folder of a chart on upgrade unless told to, so a new chart can use a field that the server lacks.',
    lookAlikes:
      'A young failure, a new tenant cluster whose kubeconfig is not there yet, and a stale lock that the controller has just released are notices.',
    remedy:
      'Correct what the message names at its origin: the application, the Package or the parent release. A Stalled release then needs a reset; a plain reconcile does nothing.',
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
    const what = action && failure.wait.ended === 'unnamed' ? `it ${action.how}.` : shorten(errorText(message), 110);
    const reset =
      OUT_OF_RETRIES.has(stalled?.reason ?? '') &&
      disruptive(
        `Once that is fixed, let release ${pathOf(release)} try again. This renders the chart and runs its hooks.`,
        requestReconcile(release, context, 'forceAt', 'resetAt'),
      );
    return {
      severity: stalled ? 'critical' : isPassing(release, error, context) ? 'info' : 'warning',
      summary: `Release ${pathOf(release)} ${stalled ? 'has stopped trying after' : 'fails with'} ${reason}: ${what}`,
      evidence: [
        describeCondition({ ...error, message: errorText(message) }),
        `It has been so for ${context.ago(error.lastTransitionTime)}${failures > 0 ? `, with ${count(failures, 'failure')}` : ''}.`,
        stalled && stalled !== error && describeCondition(stalled),
        mayHaveSkippedCrds(release, message) &&
          `upgrade.crds is ${release.spec?.upgrade?.crds ?? 'unset, which means Skip'}, so CRDs in the crds/ folder of the chart were not updated.`,
        ...(action ? action.evidence : [failure && newerError(release)]),
      ],
      causes: action ? action.causes : [],
      remedy: [
        ...(action ? action.remedy : adviceFor(release, `${reason}: ${message}`, context)),
        reset,
        !release.metadata.deletionTimestamp && verifyStep(release),
      ],
      afterCauses: reset,
    };
  },
});
