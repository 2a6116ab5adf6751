import { describe, expect, it } from 'vitest';
import { cronjobStalled } from '../../../src/checks/pods/cronjob-stalled.js';
import { podsFailing } from '../../../src/checks/pods/pods-failing.js';
import { dueAfter } from '../../../src/facts/pods/cron-runs.js';
import { CronJob, Job } from '../../../src/resources/kinds/workloads.js';
import { waiting } from '../../support/builders/cluster.js';
import { ago, condition, conditions, created, object, ownedBy } from '../../support/builders/object.js';
import { pod } from '../../support/builders/workloads.js';
import { findingOf, findingsOf, reportOf, said } from '../../support/diagnose.js';

// It is 14:00, so the nightly run was last due 12 hours ago.
const nightly = (scheduled, succeeded, spec = {}) =>
  object(CronJob, 'tenant-a/backup', {
    spec: { schedule: '0 2 * * *', concurrencyPolicy: 'Forbid', ...spec },
    status: { lastScheduleTime: scheduled && ago(scheduled), lastSuccessfulTime: succeeded && ago(succeeded) },
  });
const run = (since, outcome?) =>
  object(
    Job,
    `tenant-a/backup-${since}`,
    ownedBy(nightly('12h', '11h')),
    created(since),
    outcome ? conditions(condition(outcome, 'True', since)) : { status: { active: 1 } },
  );
const both = { checks: [cronjobStalled, podsFailing] };

describe('cronjob-stalled', () => {
  it.each([
    ['a run last night', [nightly('12h', '11h')]],
    ['a success that only its Job records', [nightly('12h', undefined), run('12h', 'Complete')]],
    ['a long run that the next has not caught up with', [nightly('12h', '35h'), run('12h')]],
    ['a run of an hour on a schedule of minutes', [nightly('1h', '61m', { schedule: '* * * * *' }), run('1h')]],
    ['a suspended CronJob', [nightly('9d', '9d', { suspend: true })]],
    ['a new CronJob', [{ ...nightly(undefined, undefined), metadata: { name: 'new', creationTimestamp: ago('11h') } }]],
    ['one lost turn under a deadline', [nightly('36h', '35h', { startingDeadlineSeconds: 60 })]],
    [
      'a turn that has yet to come in its zone',
      [nightly('19h', '18h', { schedule: '0 12 * * *', timeZone: 'America/Los_Angeles' })],
    ],
    ['a hung run beside later successes', [nightly('12h', '11h', { concurrencyPolicy: 'Allow' }), run('9d')]],
    ['a failed run that is kept', [nightly('12h', '35h'), run('12h', 'Failed')]],
    ['a schedule that cannot be read', [nightly('9d', '9d', { schedule: 'often' })]],
  ])('is quiet about %s', (_, objects) => {
    expect(findingsOf(cronjobStalled, objects)).toEqual([]);
  });

  it('reports a run that holds back the next, and deletes it only after a question', () => {
    const finding = findingOf(cronjobStalled, [nightly('36h', '59h'), run('36h')]);
    expect(finding).toMatchObject({ severity: 'warning', since: ago('12h'), resource: { kind: 'CronJob' } });
    expect(said(finding)).toMatch(
      /not ended in 1d12h, and no other run may start.*last successful run ended 2d11h ago/s,
    );
    expect(finding.remediation[1]).toMatchObject({
      command: expect.stringContaining('delete job backup-36h'),
      onlyIf: expect.any(String),
    });
  });

  it.each([
    [/starts no runs: one was due 12h ago/, nightly('36h', '35h')],
    [/starts no runs.*No successful run/s, nightly(undefined, undefined)],
    [/due 12h ago is gone, and no success/, nightly('12h', '9d')],
  ])('says %s', (words, cronJob) => {
    expect(said(findingOf(cronjobStalled, [cronJob]))).toMatch(words);
  });

  it('lays a hung run to its pod that cannot start', () => {
    const objects = [
      nightly('36h', '59h'),
      run('36h'),
      pod('tenant-a/p', ownedBy(run('36h')), waiting('36h', 'ErrImagePull')),
    ];
    expect(reportOf(objects, both).incidents).toMatchObject([
      { roots: ['pods-failing:CronJob.batch/tenant-a/backup'] },
    ]);
  });

  it('keeps one incident while run after run fails', () => {
    const idWith = (job) => reportOf([nightly('12h', '9d'), job], both).incidents.map(({ id }) => id);
    expect(idWith(run('12h', 'Failed'))).toHaveLength(1);
    expect(idWith(run('11h', 'Failed'))).toEqual(idWith(run('12h', 'Failed')));
  });

  it.each([
    ['@hourly', '2026-08-28T15:00:00Z'],
    ['@every 90m', '2026-08-28T15:30:00Z'],
    ['CRON_TZ=Asia/Tokyo 0 9 * * *', '2026-08-29T00:00:00Z'],
    ['0 0 ? * MON', '2026-08-31T00:00:00Z'],
    ['5/20 * * * *', '2026-08-28T14:05:00Z'],
    ['0 0 30 2 *', undefined],
  ])('reads the schedule %s', (schedule, due) => {
    expect(dueAfter(nightly('1h', '1h', { schedule }), ago('0s'))).toBe(due);
  });
});
