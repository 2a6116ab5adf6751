import { describe, expect, it } from 'vitest';
import { appView } from '../../src/diagnosis/views/app.js';
import { tenantAppPage, withTenantPage } from '../../src/diagnosis/views/tenant-app.js';
import { tenantVmPage } from '../../src/diagnosis/views/tenant-vm.js';
import { vmView } from '../../src/diagnosis/views/vm.js';
import { verdictOf } from '../../src/output/wording.js';
import { asTenant } from '../support/as-tenant.js';
import { condition, conditions, labels, patched } from '../support/builders/object.js';
import { waitingFor } from '../support/builders/platform.js';
import { applicationRelease, failing } from '../support/builders/releases.js';
import { monitored } from '../support/builders/tenants.js';
import { loopingVm, vmDisk, vmInstance } from '../support/builders/vms.js';
import { commandsOf } from '../support/diagnose.js';

const REFUSED = failing("values don't meet the specifications of the schema(s): replicas: Invalid type");
const db = (...patches) => applicationRelease('tenant-a/postgres-db', 'Postgres', 'db', ...patches);
const incidentOf = (objects, role?) => {
  const { incidents } = asTenant(objects, { role }).report;
  expect(incidents).toHaveLength(1);
  return incidents[0];
};
const wordsOf = ({ remediation }) => remediation.map(({ description }) => description).join('\n');

describe("a tenant's steps", () => {
  it.each(['account', 'admin', 'super-admin'])('let the role %s correct a refused value', (role) => {
    const incident = incidentOf([db(REFUSED)], role);
    expect(incident.move).toBe('tenant');
    expect(commandsOf(incident)).toContain('kubectl -n tenant-a edit postgreses.apps.cozystack.io db');
  });

  it.each([
    ['view', db(REFUSED), 'admin'],
    ['use', db(REFUSED), 'admin'],
    ['admin', applicationRelease('tenant-a/monitoring', 'Monitoring', 'monitoring', REFUSED), 'super-admin'],
  ])('send the role %s to who may edit', (role, release, able) => {
    const incident = incidentOf([release], role);
    expect(incident.move).toBe('tenant');
    expect(wordsOf(incident)).toContain(`Ask whoever is ${able} of tenant-a`);
    expect(commandsOf(incident).filter((line) => line.startsWith('kubectl'))).toEqual([]);
  });

  it('hand a loop to the operator, with nothing to run or wait for', () => {
    const incident = incidentOf(loopingVm('tenant-a/web').all);
    expect(incident).toMatchObject({
      move: 'operator',
      remediation: [{ description: expect.stringContaining('Send this') }],
    });
    expect(incident.fixCommand).toBeUndefined();
  });

  it('ask for no log, in a finding or of the server', () => {
    const crash = waitingFor('CrashLoopBackOff', '1h', { restartCount: 9, lastState: { terminated: { exitCode: 1 } } });
    const { report, logOrders } = asTenant(monitored(db(), crash), { role: 'admin' });
    expect(report.findings.map(({ check }) => check)).toContain('pods-failing');
    expect([...report.incidents, ...report.findings].flatMap(commandsOf).join()).not.toContain(' logs ');
    expect(logOrders).toEqual([]);
  });

  it('unseal OpenBao without exec', () => {
    const sealed = patched(
      labels({ 'openbao-sealed': 'true', 'openbao-initialized': 'true' }),
      conditions(condition('Ready', 'False')),
      {
        status: { containerStatuses: [{ name: 'openbao', ready: false, state: { running: {} } }] },
      },
    );
    const [, , server] = monitored(db(), sealed);
    const incident = incidentOf([server]);
    expect(incident.move).toBe('tenant');
    expect(wordsOf(incident)).toContain("through that server's API");
    expect(commandsOf(incident).join()).not.toContain('exec');
  });
});

describe("a tenant's pages", () => {
  const app = (name?) => withTenantPage(appView(name, false, 'tenant-a'), tenantAppPage(name));
  const vm = (name?) => withTenantPage(vmView(name), tenantVmPage(name));
  const objects = [
    ...monitored(db(), {}),
    applicationRelease('tenant-a/bucket-logs', 'Bucket', 'logs'),
    ...loopingVm('tenant-a/web').all,
    ...vmDisk('tenant-a/web').all,
    ...vmInstance('tenant-a/manual', { release: { spec: { values: { runStrategy: 'Manual' } } } }).all,
  ];
  const sectionsOf = (view, more = {}, all = objects) => asTenant(all, { view, ...more }).report.sections;

  it('list applications, and call ok only what has Ready pods', () => {
    expect(sectionsOf(app())[0].rows.map(([, name, verdict]) => `${name} ${verdict}`)).toEqual([
      'VMInstance/web warning',
      'Bucket/logs unknown',
      'VMDisk/web unknown',
      'VMInstance/manual unknown',
      'Postgres/db ok',
    ]);
  });

  it.each(['db', 'postgres/db', 'postgreses.apps.cozystack.io/db', 'postgres-db'])('find %s', (name) => {
    expect(sectionsOf(app(name))[0].root).toMatchObject({
      label: 'Postgres/db',
      children: [{ label: 'Pod/postgres-db-0' }],
    });
  });

  it.each(['view', 'admin'])('show the role %s its looping VM', (role) => {
    const { report } = asTenant(objects, { view: vm('web'), role });
    expect(report.findings.map(({ summary }) => summary).join()).toContain('cannot be upgraded');
    expect(report.sections.map(({ title }) => title)).toEqual(['VM tenant-a/web', 'Disks']);
  });

  it.each([app, vm])('say "none" only of a list that was read', (view) => {
    expect(sectionsOf(view(), {}, [])).toMatchObject([{ lines: ['There are none in tenant-a.'] }]);
    expect(sectionsOf(view(), { outage: 'it is down' })).toMatchObject([
      { lines: ['They could not be read: it is down.'] },
    ]);
    expect(() => sectionsOf(view('web'), { outage: 'it is down' })).toThrow('it is down');
  });

  it.each([undefined, app(), app('db'), vm()])('never give a plain all-clear', (view) => {
    expect(verdictOf(asTenant(monitored(db(), {}), { view }).report)).toMatch(/^No faults in what could be checked/);
  });
});
