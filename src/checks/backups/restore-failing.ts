import { isUnfinished, restores } from '../../facts/backups/attempts.js';
import { STALL_THRESHOLDS, stallOf } from '../../facts/backups/stalls.js';
import { endHungWork, lookInto } from '../../remedies/backups/backups.js';
import { destructive } from '../../remedies/step.js';
import { RestoreJob, StoredBackup } from '../../resources/kinds/backups.js';
import { VeleroBackup, VeleroRestore } from '../../resources/kinds/velero.js';
import { need } from '../../snapshot/needs.js';
import { aboutAttempt } from '../../verdicts/backups/attempts.js';
import { POD_CAUSE_NEEDS } from '../../verdicts/pods/pod-causes.js';
import { defineCheck } from '../check.js';

export const restoreFailing = defineCheck({
  id: 'restore-failing',
  area: 'cluster',
  title: 'A restore has failed or never ends',
  explanation: {
    detects:
      'The newest RestoreJob of an application, or the newest Velero Restore of a backup, if it has failed lately, does not start or does not end.',
    why: 'A restore in place stops the application first, so one that breaks off can leave it stopped or half restored.',
    lookAlikes: 'A long restore within its time, a failure that another restore has followed, and an old failure.',
    remedy:
      'Fix what the error or the log of the controller names, then restore again: a failed restore is not retried.',
    never: 'Do not delete the backup, or the claims that the restore set aside, before a restore has succeeded.',
  },
  examines: [need(RestoreJob), need(VeleroRestore)],
  consults: [need(StoredBackup), need(VeleroBackup), ...POD_CAUSE_NEEDS],
  thresholds: { ...STALL_THRESHOLDS, recent: { default: '3d', meaning: 'For how long a failed restore is reported.' } },
  subjects: ({ snapshot }) => restores(snapshot).newest(),
  examine(restore, context) {
    const { snapshot, age, ago, limits } = context;
    const [attempt] = restores(snapshot).around(restore);
    if (!attempt) return undefined;
    const { of, state, began, ended = began } = attempt;
    const stall = isUnfinished(attempt) ? stallOf(attempt, context) : undefined;
    if (!stall && (state !== 'failed' || age(ended) >= limits.recent)) return undefined;
    return {
      ...aboutAttempt(attempt, snapshot),
      severity: 'warning',
      summary: `The restore of ${of} ${stall?.what ?? `failed, ${ago(ended)} ago`}.`,
      since: stall ? began : ended,
      grace: stall?.grace,
      remedy: [
        ...lookInto(attempt),
        ...endHungWork(attempt),
        destructive(`Start a new restore of ${of}. It replaces the data that the target holds now.`, undefined, {
          onlyIf: 'the cause is fixed, and this restore is no longer running',
        }),
      ],
    };
  },
});
