import { describe, expect, it } from 'vitest';
import { migrationFailed } from '../../../src/checks/platform/migration-failed.js';
import { ConfigMap } from '../../../src/resources/kinds/core.js';
import { Job } from '../../../src/resources/kinds/workloads.js';
import { condition, conditions, created, object, patched } from '../../support/builders/object.js';
import { failing, release } from '../../support/builders/releases.js';
import { commandsOf, findingOf, findingsOf, reportOf } from '../../support/diagnose.js';

const env = [
  { name: 'CURRENT_VERSION', value: '48' },
  { name: 'TARGET_VERSION', value: '54' },
];
const hook = (...patches) =>
  object(
    Job,
    'cozy-system/cozystack-migration-hook',
    { spec: { template: { spec: { containers: [{ name: 'migration', env }] } } } },
    created('1m'),
    ...patches,
  );
const FAILED = patched(
  { status: { failed: 4 } },
  conditions(condition('Failed', 'True', '10s', 'BackoffLimitExceeded')),
);
const RETRYING = { status: { failed: 1, active: 1 } };
const stamp = (version) => object(ConfigMap, 'cozy-system/cozystack-version', { data: { version } });
const platform = (...patches) => release('cozy-system/cozystack-platform', ...patches);
const blocked = platform(
  failing(
    "pre-upgrade hooks failed: timeout waiting for: [Job/cozy-system/cozystack-migration-hook status: 'Failed']",
    6,
  ),
);

describe('migration-failed', () => {
  it.each([
    ['a Job without failures', [hook({ status: { active: 1 } }), blocked]],
    ['a first failed pod', [hook(RETRYING), platform()]],
    ['a Job that completed after a failure', [hook(RETRYING, conditions(condition('Complete', 'True'))), blocked]],
  ])('is quiet about %s', (_, objects) => {
    expect(findingsOf(migrationFailed, objects)).toEqual([]);
  });

  it.each([FAILED, RETRYING])('names the migration of the stamp, however young the Job (%#)', (state) => {
    const finding = findingOf(migrationFailed, [hook(state), blocked, stamp('51')]);
    expect(finding).toMatchObject({
      severity: 'critical',
      summary: 'Platform migration 51 fails and blocks the Cozystack upgrade.',
    });
    expect(commandsOf(finding)).toEqual([
      'kubectl -n cozy-system logs -l job-name=cozystack-migration-hook --all-containers --tail=40',
      'kubectl -n cozy-system wait helmrelease/cozystack-platform --for=condition=Ready --timeout=30m',
    ]);
  });

  it('does not claim to know the number without the stamp', () => {
    expect(findingOf(migrationFailed, [hook(FAILED)]).summary).toContain('48 or a later one');
  });

  it('offers to skip the snapshot only for migration 50, as destructive, on a condition and with its undo', () => {
    const skips = (version) =>
      findingOf(migrationFailed, [hook(FAILED), blocked, stamp(version)]).remediation.filter(({ command }) =>
        command?.includes('etcdAdoptSkipBackup'),
      );
    expect(skips('50')).toMatchObject([
      {
        risk: 'destructive',
        onlyIf: expect.stringContaining('nowhere to go'),
        command: expect.stringContaining(':true'),
      },
      { onlyIf: expect.stringContaining('has passed'), command: expect.stringContaining(':false') },
    ]);
    expect(skips('51')).toEqual([]);
  });

  it('is early while the Job retries its first failed pod', () => {
    const upgrading = platform(conditions(condition('Ready', 'Unknown', '1m', 'Progressing')));
    expect(findingOf(migrationFailed, [hook(RETRYING), upgrading])).toMatchObject({ severity: 'info', early: true });
  });

  it('is a notice once the upgrade has gone through', () => {
    expect(findingOf(migrationFailed, [hook(FAILED), platform(), stamp('54')]).severity).toBe('info');
  });

  it('is the one root of its incident', () => {
    const { incidents } = reportOf([hook(FAILED, created('1h')), blocked, stamp('50')]);
    expect(incidents.filter(({ severity }) => severity !== 'info').map(({ roots }) => roots)).toEqual([
      ['migration-failed:Job.batch/cozy-system/cozystack-migration-hook'],
    ]);
  });
});
