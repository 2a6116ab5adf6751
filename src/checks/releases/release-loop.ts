import { failureIn, LOOP } from '../../facts/releases/failure.js';
import { verifyStep } from '../../remedies/releases/patches.js';
import { HelmRelease } from '../../resources/kinds/helm-release.js';
import { pathOf } from '../../resources/object.js';
import { revisionOf } from '../../resources/release-state.js';
import { need } from '../../snapshot/needs.js';
import { count } from '../../support/words.js';
import { churnIn } from '../../verdicts/releases/churn.js';
import {
  describeFailedAction,
  FAILED_ACTION_ASKS,
  FAILED_ACTION_NEEDS,
} from '../../verdicts/releases/failed-action.js';
import { severityOf } from '../../verdicts/releases/severity.js';
import { defineCheck } from '../check.js';

const UNDONE = { rollback: ' and is rolled back', uninstall: ' and is uninstalled' };

export const releaseLoop = defineCheck({
  ...LOOP,
  area: 'releases',
  title: 'A release is upgraded over and over',
  explanation: {
    detects:
      'A HelmRelease whose attempts keep failing: retried in place, rolled back, reinstalled, or failing within seconds. Also one whose upgrades all succeed but never stop. For each object that the wait failed on, it replays kstatus to say which rule holds it and whether waiting can help.',
    why: 'Cozystack retries failed releases without end. A timeout loop reads Ready=Unknown for most of each cycle, so it hides from a search for False; the error stays in the Released condition. Each attempt holds one of the few workers of its shard.',
    lookAlikes:
      'A high revision, failure counters left over under Ready=True, and a burst of different edits are all quiet.',
    remedy:
      'Fix the object that blocks the wait; the release then settles by itself. Turn the wait off only where that object is healthy and misjudged, as VMs and disks are. An error from rendering or from the API server has the remedy of its class, as in release-failed. Suspending frees the worker meanwhile.',
    never:
      'Do not delete the HelmRelease or the application: that uninstalls the workload and its volumes. Do not delete Helm storage Secrets, run helm rollback, set upgrade.force or restart the shard: the loop resumes, and the next action can be an uninstall.',
  },
  examines: [need(HelmRelease)],
  consults: FAILED_ACTION_NEEDS,
  asks: FAILED_ACTION_ASKS,
  subjects: ({ snapshot }) => snapshot.all(HelmRelease),
  observe: (release, run) => ((failureIn(release, run) ?? churnIn(release, run)) ? revisionOf(release) : undefined),
  examine(release, context) {
    const revision = revisionOf(release);
    const before = context.previous(release);
    const gained = before && revision !== undefined ? revision - Number(before.value) : 0;
    const growth =
      before &&
      gained > 0 &&
      `It has gained ${count(gained, 'revision')} since the previous run, ${context.ago(before.at)} ago.`;
    const failure = failureIn(release, context);
    if (failure?.check !== 'release-loop') {
      const churn = churnIn(release, context);
      return churn && { ...churn, evidence: [...churn.evidence, growth] };
    }
    const { how, evidence, remedy, ...rest } = describeFailedAction(release, failure, context);
    const { action, attempts, since, undoneBy } = failure;
    return {
      ...rest,
      remedy: [...remedy, verifyStep(release)],
      severity: severityOf(failure, context),
      summary: `Release ${pathOf(release)} loops: every ${action} ${how}${undoneBy ? UNDONE[undoneBy] : ''}.`,
      evidence: [
        `Revision ${revision ?? 'unknown'}, ${attempts} failed attempts in a row, for at least ${context.ago(since)}.`,
        ...evidence,
        growth,
      ],
    };
  },
});
