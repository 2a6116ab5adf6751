import { failureIn } from '../../facts/releases/failure.js';
import { verifyStep } from '../../remedies/releases/patches.js';
import { HelmRelease } from '../../resources/kinds/helm-release.js';
import { pathOf } from '../../resources/object.js';
import { revisionOf } from '../../resources/release-state.js';
import { need } from '../../snapshot/needs.js';
import { count } from '../../support/words.js';
import {
  describeFailedAction,
  FAILED_ACTION_ASKS,
  FAILED_ACTION_NEEDS,
} from '../../verdicts/releases/failed-action.js';
import { severityOf } from '../../verdicts/releases/severity.js';
import { defineCheck } from '../check.js';

export const releaseTimeout = defineCheck({
  id: 'release-timeout',
  area: 'releases',
  title: 'A release gave up waiting for its objects',
  explanation: {
    detects:
      'A Helm action that was applied and then failed while waiting for its objects or hooks, too few times yet to be a loop.',
    why: 'After it applies a chart, helm-controller waits until kstatus reads every object as Current. An object that is late, Failed or misjudged fails the action, and the action is retried. A timeout can also read "client rate limiter Wait returned an error"; no rate limit is at fault then.',
    lookAlikes: 'A first attempt that is still within its timeout is quiet.',
    remedy:
      'Look at the objects named, or at the log of a hook Job. A longer timeout helps only an object that is making progress.',
    never: 'Do not turn off the wait to hide a broken workload. It does nothing for hooks, which are always awaited.',
  },
  examines: [need(HelmRelease)],
  consults: FAILED_ACTION_NEEDS,
  asks: FAILED_ACTION_ASKS,
  subjects: ({ snapshot }) => snapshot.all(HelmRelease),
  examine(release, context) {
    const failure = failureIn(release, context);
    if (failure?.check !== 'release-timeout') return undefined;
    const { how, evidence, remedy, ...rest } = describeFailedAction(release, failure, context);
    const attempts = count(Math.max(1, failure.attempts), 'failed attempt');
    return {
      ...rest,
      remedy: [...remedy, verifyStep(release)],
      severity: severityOf(failure, context),
      summary: `The ${failure.action} of release ${pathOf(release)} ${how}.`,
      evidence: [
        `Revision ${revisionOf(release) ?? 'unknown'}, ${attempts}, for at least ${context.ago(failure.since)}.`,
        ...evidence,
      ],
    };
  },
});
