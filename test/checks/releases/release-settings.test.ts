import { describe, expect, it } from 'vitest';
import { releaseDeadHealthCheck } from '../../../src/checks/releases/release-dead-health-check.js';
import { releaseRollbackRisk } from '../../../src/checks/releases/release-rollback-risk.js';
import { releaseSettingsDrift } from '../../../src/checks/releases/release-settings-drift.js';
import { annotations, renderedBy } from '../../support/builders/object.js';
import {
  applicationRelease,
  failing,
  inventory,
  NO_WAIT,
  release,
  REMEDIATING,
} from '../../support/builders/releases.js';
import { vmDefinition, vmInstance } from '../../support/builders/vms.js';
import { deployment } from '../../support/builders/workloads.js';
import { commandsOf, findingOf, findingsOf, reportOf } from '../../support/diagnose.js';

const app = (...patches) => applicationRelease('tenant-a/vm-instance-web', 'VMInstance', 'web', ...patches);
const IN_A_CHART = renderedBy(release('tenant-a/parent'));
const gate = (kind, current = 'status.ready') => ({ apiVersion: 'apps/v1', kind, current });
const gated = (...healthCheckExprs) => ({ spec: { healthCheckExprs } });
const LEGACY = { spec: { waitStrategy: { name: 'legacy' } } };

describe('release-rollback-risk', () => {
  it.each([
    ['RetryOnFailure beside the remediation', app({ spec: { upgrade: { remediation: { retries: -1 } } } })],
    ['a healthy release of a chart', app(REMEDIATING, IN_A_CHART)],
    ['a healthy release that does not wait', app(REMEDIATING, NO_WAIT)],
    ['a bounded number of retries', app(REMEDIATING, { spec: { upgrade: { remediation: { retries: 3 } } } })],
  ])('is quiet for %s', (_, object) => {
    expect(findingsOf(releaseRollbackRisk, [object])).toEqual([]);
  });

  it.each([
    ['info', 'a healthy application', [app(REMEDIATING)]],
    ['warning', 'a failing release of a chart', [app(REMEDIATING, IN_A_CHART, failing('boom'))]],
    [
      'warning',
      'a VM whose address is about to be pinned',
      vmInstance('tenant-a/web', { startedWith: {}, release: REMEDIATING }).all,
    ],
  ])('is %s for %s', (severity, _, objects) => {
    expect(findingOf(releaseRollbackRisk, objects).severity).toBe(severity);
  });
});

describe('release-dead-health-check', () => {
  it.each([
    ['expressions under the poller', app(gated(gate('Deployment')))],
    [
      'a wait that is off for upgrades only',
      app(gated(gate('Deployment')), { spec: { upgrade: { disableWait: true } } }),
    ],
    [
      'a kind that it does not render',
      app(gated(gate('StatefulSet')), LEGACY, inventory([deployment('tenant-a/web')])),
    ],
  ])('is quiet for %s', (_, object) => {
    expect(findingsOf(releaseDeadHealthCheck, [object])).toEqual([]);
  });

  it.each([
    ['warning', app(gated(gate('Deployment')), LEGACY)],
    ['warning', app(gated(gate('Deployment')), NO_WAIT)],
    ['info', app(gated(gate('Deployment', 'true')), LEGACY)],
  ])('is %s when they cannot run (%#)', (severity, object) => {
    expect(findingOf(releaseDeadHealthCheck, [object]).severity).toBe(severity);
  });
});

describe('release-settings-drift', () => {
  const disabling = (value) => vmDefinition(annotations({ 'release.cozystack.io/helm-install-disable-wait': value }));
  const gating = (...healthCheckExprs) => vmDefinition({ spec: { release: { healthCheckExprs } } });

  it.each([
    ['"False" against an absent setting', [disabling('False'), app()]],
    ['an implied poller', [vmDefinition(), app({ spec: { waitStrategy: { name: 'poller' } } })]],
    ['expressions in another order', [gating(gate('A'), gate('B')), app(gated(gate('B'), gate('A')))]],
    ['a release of a chart', [disabling('true'), app(IN_A_CHART)]],
  ])('is quiet for %s', (_, objects) => {
    expect(findingsOf(releaseSettingsDrift, objects)).toEqual([]);
  });

  it('is a notice for a setting that only the release has, and never removes it', () => {
    const finding = findingOf(releaseSettingsDrift, [vmDefinition(), app(NO_WAIT)]);
    expect([finding.severity, commandsOf(finding)]).toEqual(['info', []]);
  });

  it.each([
    ['"disableWait":true', disabling(' True ')],
    ['"healthCheckExprs":[{"apiVersion":"apps/v1","kind":"A","current":"status.ready"}]', gating(gate('A'))],
  ])('warns and patches in %s', (setting, definition) => {
    const finding = findingOf(releaseSettingsDrift, [definition, app()]);
    expect(finding.severity).toBe('warning');
    expect(commandsOf(finding)[0]).toContain(setting);
  });

  it('fixes all releases of a kind with one pipeline', () => {
    const releases = ['a', 'b', 'c', 'd', 'e'].map((name) =>
      applicationRelease(`tenant-a/vm-instance-${name}`, 'VMInstance', name),
    );
    const { incidents } = reportOf([gating(gate('A')), ...releases], { checks: [releaseSettingsDrift] });
    expect(incidents.map(commandsOf)).toEqual([
      [expect.stringMatching(/kind=VMInstance,!helm\.toolkit.*\| xargs/), expect.stringContaining('--wait')],
    ]);
    expect(incidents[0].remediation[0].operation.targets).toHaveLength(5);
  });
});
