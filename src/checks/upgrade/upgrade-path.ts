import { stampDueAt, stampOf, unknownsOf, upgradePath } from '../../facts/upgrade/path.js';
import { list, showLog } from '../../remedies/reads.js';
import { step } from '../../remedies/step.js';
import { Job } from '../../resources/kinds/workloads.js';
import { SYSTEM_NAMESPACE } from '../../resources/labels.js';
import { migrationStamp, STAMP_NEED } from '../../snapshot/installation.js';
import { present } from '../../support/collections.js';
import { findingsOn } from '../../verdicts/verdict.js';
import { defineCheck } from '../check.js';

const MIGRATION_JOB = Job.ref(SYSTEM_NAMESPACE, 'cozystack-migration-hook');

export const upgradePathCheck = defineCheck({
  id: 'upgrade-path',
  area: 'upgrade',
  title: 'An unfinished upgrade, or unknown hazards',
  explanation: {
    detects:
      "The migration stamp is behind the operator's version. It also lists the upgrade as not checked when the installed version is unknown, or the path leaves the releases that this build knows. --check and --skip do not turn it off.",
    why: 'The operator is upgraded first, and the migrations run later, in a hook of the platform release. Until the stamp has caught up, the cluster is between two versions, and the hazards of that step still apply.',
    lookAlikes:
      'An upgrade that is running shows the same until its migrations end. A release candidate may ship fewer migrations than its release, so it gets a notice only.',
    remedy: 'Let the upgrade finish. If the stamp does not move, read the log of Job cozystack-migration-hook.',
    never: 'Do not raise the stamp by hand: the migrations below it would never run.',
  },
  examines: [],
  consults: [STAMP_NEED],
  advisory: true,
  subjects(context) {
    if (!context.upgradeTo) return [];
    const path = upgradePath(context.snapshot, context.upgradeTo);
    for (const unknown of unknownsOf(path)) context.notChecked(unknown);
    if (stampOf(context.snapshot) === undefined && path.installed)
      context.note('No migration stamp was read, so the last upgrade is taken as finished.');
    return path.unfinished ? present([migrationStamp(context.snapshot)]) : [];
  },
  examine(_stamp, { snapshot, version }) {
    if (!version) return undefined;
    return {
      severity: version.text.includes('-') ? 'info' : 'warning',
      summary: `The upgrade to Cozystack ${version.text} is unfinished: the migration stamp is ${stampOf(snapshot)}, not ${stampDueAt(version)}.`,
      evidence: ['The operator is upgraded first; the platform release runs the migrations afterwards.'],
      causes: [findingsOn(MIGRATION_JOB)],
      remedy: [
        step(
          `Let the upgrade to ${version.text} finish before you start another, and see what holds the platform release.`,
          list('helmreleases,jobs', SYSTEM_NAMESPACE)``,
        ),
        step(`Read the log of the migrations, in Job ${MIGRATION_JOB.name}.`, showLog(MIGRATION_JOB, { tail: 200 })),
      ],
    };
  },
});
