import { describe, expect, it } from 'vitest';
import { appNotReady } from '../../../src/checks/applications/app-not-ready.js';
import { asTenant } from '../../support/as-tenant.js';
import { ago, condition, conditions, labels, patched } from '../../support/builders/object.js';
import { ready, waitingFor } from '../../support/builders/platform.js';
import { applicationRelease, failing } from '../../support/builders/releases.js';
import { applicationFor, monitored } from '../../support/builders/tenants.js';
import { loopingVm, vmInstance } from '../../support/builders/vms.js';
import { warningEvent } from '../../support/builders/workloads.js';
import { brief, findingsOf, said } from '../../support/diagnose.js';

const db = (...patches) => applicationRelease('tenant-a/postgres-db', 'Postgres', 'db', ...patches);
const { release: web, vm } = vmInstance('tenant-a/web');
const halted = patched(web, { spec: { values: { runStrategy: 'Halted' } } });
const launcher = (reason) =>
  patched(labels({ 'kubevirt.io': 'virt-launcher' }), conditions(condition('Ready', 'False', '3h', reason)));
const paused = monitored(web, launcher('ReadinessGatesNotReady'));
const repeated = (reason) => patched(warningEvent(vm, reason, 'no'), { count: 9, firstTimestamp: ago('1h') });
const released = condition('Released', 'False', '3h', 'UpgradeFailed', 'Helm upgrade failed: it broke');

const own = ({ check }) => check === appNotReady.id;
const seen = (objects) => asTenant(objects).report.findings.filter(own);
const gapsOf = (objects, options?) =>
  asTenant(objects, options)
    .report.notChecked.filter(own)
    .map(({ reason }) => reason);

describe('app-not-ready', () => {
  it.each([
    ['a healthy application', monitored(db(), {}, {})],
    ['an upgrade under way', monitored(db(ready('Unknown', '5m', 'Progressing')), {})],
    ['a short wait for another release', [db(ready('False', '5m', 'DependencyNotReady'))]],
    ['a pod that is starting', monitored(db(), waitingFor('ContainerCreating', '2m'))],
    ['a deletion under way', monitored(db({ metadata: { deletionTimestamp: ago('1m') } }))],
    ['a halted VM', monitored(halted)],
    ['a VM that the power button stopped', monitored(web)],
    ['a paused VM', paused],
    ["a VM's single warning", [...monitored(web), warningEvent(vm, 'FailedCreate', 'no')]],
  ])('is quiet about %s', (_, objects) => {
    expect(seen(objects)).toEqual([]);
  });

  it('leaves the word to the release checks where releases can be read', () => {
    const broken = db(failing('it broke'));
    expect(findingsOf(appNotReady, [broken, applicationFor(broken)])).toEqual([]);
  });

  it.each([
    ['a failed upgrade', [db(failing('it broke'))], 'warning', /fails with UpgradeFailed: it broke/],
    [
      'the retry of one',
      [db(conditions(condition('Ready', 'Unknown', '1m', 'Progressing'), released))],
      'warning',
      /it broke/,
    ],
    [
      'the rollback of one',
      [db(conditions(condition('Ready', 'False', '9s', 'RollbackSucceeded'), released))],
      'warning',
      /fails with UpgradeFailed.*it broke/,
    ],
    ['a looping VM', loopingVm('tenant-a/web').all, 'warning', /gives up waiting for VirtualMachine vm-instance-web/],
    ['an install without end', [db(ready('Unknown', '2h', 'Progressing'))], 'warning', /in progress for 2h/],
    ['a deletion without end', [db({ metadata: { deletionTimestamp: ago('2h') } })], 'warning', /being deleted for 2h/],
    ['a Ready release without pods', monitored(db()), 'critical', /reads Ready, but has no Ready pod/],
    ['a lost replica', monitored(db(), {}, waitingFor('CrashLoopBackOff')), 'warning', /1 Ready pod and needs 2/],
    ["a VM's unready pod", monitored(web, launcher('ContainersNotReady')), 'critical', /no Ready pod/],
    [
      'a VM that cannot start',
      [...monitored(web), repeated('FailedCreate')],
      'warning',
      /keeps reporting FailedCreate/,
    ],
    ['a VM that a disk error paused', [...paused, repeated('IOerror')], 'warning', /keeps reporting IOerror/],
  ])('reports %s', (_, objects, severity, words) => {
    expect(seen(objects).map((one) => [one.severity, said(one)])).toEqual([[severity, expect.stringMatching(words)]]);
  });

  it('calls a fresh error early', () => {
    expect(seen([db(failing('it broke', 1, '30s'))])).toMatchObject([{ severity: 'info', early: true }]);
  });

  it('is a symptom of the pod that fails', () => {
    const { incidents, findings } = asTenant(monitored(db(), waitingFor('ImagePullBackOff'))).report;
    expect(incidents).toHaveLength(1);
    expect(findings.map(brief)).toEqual([expect.stringContaining('pods-failing'), 'critical app-not-ready db']);
  });

  it('says what it cannot tell', () => {
    expect(gapsOf(monitored(web))).toEqual([expect.stringContaining('it was stopped, or cannot start')]);
    expect(gapsOf(paused)).toEqual([expect.stringContaining('is paused')]);
    expect(gapsOf([], { outage: 'the apps API is down' })).toEqual(['the apps API is down']);
    expect(gapsOf(monitored(halted))).toEqual([]);
  });
});
