import { describe, expect, it } from 'vitest';
import { releaseFailed } from '../../../src/checks/releases/release-failed.js';
import { crashing, deployed } from '../../support/builders/cluster.js';
import { condition, conditions, created, labels } from '../../support/builders/object.js';
import { failing, release, revision, timingOutOn } from '../../support/builders/releases.js';
import { notReady } from '../../support/builders/shards.js';
import { commandsOf, findingOf, findingsOf, reportOf, said } from '../../support/diagnose.js';

const app = (...patches) => release('tenant-a/app', ...patches);
// An error before Helm stores anything counts only in `failures`.
const unrendered = (error, failures = 241, since = '2h') =>
  app(failing(error, 1, since), {
    status: { failures, upgradeFailures: undefined, history: [revision(3, 'deployed', '9d')] },
  });
const NO_KUBECONFIG = notReady('RESTClientError', "could not get KubeConfig secret 'tenant-a/admin': not found", '10m');
const missingValues = (name) =>
  notReady(
    'ValuesError',
    `could not resolve Secret chart values reference 'tenant-a/${name}' with key 'values.yaml': not found`,
  );

describe('release-failed', () => {
  it.each([
    ['a Ready release', app()],
    ['a wait error', app(failing("timeout waiting for: [Job/tenant-a/x status: 'InProgress']"))],
    ['an unmet dependency', app(notReady('DependencyNotReady', ''))],
    ["the platform's missing values", app(missingValues('cozystack-values'))],
  ])('leaves %s to others', (_, object) => {
    expect(findingsOf(releaseFailed, [object])).toEqual([]);
  });

  it.each([
    ['info', 'a young failure', unrendered('boom', 2, '1m')],
    ['info', 'the kubeconfig of a new cluster', app(created('10m'), NO_KUBECONFIG, { status: { failures: 9 } })],
    ['warning', 'the kubeconfig of an old cluster', app(NO_KUBECONFIG)],
    ['warning', 'a young failure that repeats', unrendered('boom', 3, '1m')],
    ['warning', 'a render error', unrendered('execution error at (db.yaml:4): archive_command is not allowed')],
    ['warning', 'other missing values', app(missingValues('mine'))],
    ['warning', 'an unreachable API', unrendered('Get "https://10.0.0.1/version": context deadline exceeded')],
  ])('is %s for %s', (severity, _, object) => {
    expect(findingOf(releaseFailed, [object]).severity).toBe(severity);
  });

  it('is early on a young failure, and not on an error that every new cluster passes through', () => {
    expect(findingOf(releaseFailed, [unrendered('boom', 2, '1m')]).early).toBe(true);
    expect(findingOf(releaseFailed, [app(created('10m'), NO_KUBECONFIG)]).early).toBeUndefined();
  });

  it('keeps the end of a long error, where its cause is, in the summary', () => {
    const { summary } = findingOf(releaseFailed, [unrendered(`${'failed to do a thing: '.repeat(20)}403 Forbidden`)]);
    expect(summary).toMatch(/403 Forbidden$/);
  });

  it('is critical when stalled, and resets with one stamp on the clock of the run', () => {
    const failed = ['Ready', 'Released'].map((type) => condition(type, 'False', '1h', 'UpgradeFailed', 'boom'));
    const finding = findingOf(releaseFailed, [
      app(conditions(condition('Stalled', 'True', '1h', 'RetriesExceeded'), ...failed)),
    ]);
    expect(finding.severity).toBe('critical');
    expect(commandsOf(finding).join()).toMatch(/requestedAt=(2026-08-28T14:00:00Z) \S+forceAt=\1 \S+resetAt=\1/);
  });

  describe('stalled on pods that crash', () => {
    const cluster = (stalled) => {
      const workload = deployed('tenant-a/web', [crashing('1h')]);
      const stall = condition('Stalled', 'True', '1h', 'RetriesExceeded');
      const waitsOnIt = timingOutOn([workload.find(({ kind }) => kind === 'Deployment')]);
      const status = { conditions: [stall, ...waitsOnIt.status.conditions] };
      const releases = Array.from({ length: stalled }, (_, n) => release(`tenant-a/app${n}`, waitsOnIt, { status }));
      return [...workload, ...releases];
    };
    const lastStepFor = (stalled) => {
      const { incidents } = reportOf(cluster(stalled));
      expect(incidents.map(({ roots }) => roots)).toEqual([[expect.stringContaining('pods-failing')]]);
      return incidents[0].remediation.at(-1);
    };

    it("ends the pods' remedy with its reset, without which it stays stalled", () => {
      expect(lastStepFor(1)).toMatchObject({
        description: expect.stringContaining('tenant-a/app0'),
        command: expect.stringMatching(/annotate helmrelease app0 .*resetAt=/),
      });
    });

    it('prints no command for each of many', () => {
      expect(lastStepFor(4)).toMatchObject({
        effect: 'manual',
        description: expect.stringContaining('4 symptoms will remain'),
      });
    });
  });

  it('reports a refused spec, not the failure before it', () => {
    const refused = conditions(
      condition('Stalled', 'True', '1h', 'InvalidCELExpression', 'failed to parse'),
      condition('Ready', 'False', '1h', 'InvalidCELExpression', 'failed to parse'),
      condition('Released', 'False', '2h', 'UpgradeFailed', 'context deadline exceeded'),
    );
    const { summary, remediation } = findingOf(releaseFailed, [app(refused)]);
    expect(summary).toContain('InvalidCELExpression: failed to parse');
    expect(remediation[0].description).toContain('Correct the expression');
  });

  it('points at a CRD that the upgrade skipped, with a remedy for its owner', () => {
    const skipped = unrendered(
      'no matches for kind "Backup" in version "velero.io/v2"; ensure CRDs are installed first',
    );
    const own = findingOf(releaseFailed, [skipped]);
    expect(said(own)).toContain('upgrade.crds is unset, which means Skip');
    expect(commandsOf(own).join()).toMatch(/--api-group=velero\.io.*"crds":"CreateReplace"/);

    const packaged = findingOf(releaseFailed, [
      { ...skipped, metadata: { ...skipped.metadata, ...labels({ 'cozystack.io/package': 'velero' }).metadata } },
    ]);
    expect(commandsOf(packaged).join()).not.toContain('patch');
    expect(packaged.remediation.map(({ description }) => description).join()).toContain('upgradeCRDs: CreateReplace');
  });
});
