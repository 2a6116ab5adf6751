import { beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { APPS_VERSION } from '../../src/resources/tenant-applications.js';
import { formatTime } from '../../src/support/time.js';
import { annotations, NOW, patched } from '../support/builders/object.js';
import { waitingFor } from '../support/builders/platform.js';
import { applicationRelease, failing } from '../support/builders/releases.js';
import { applicationsAmong, monitored, TENANT_ROLES } from '../support/builders/tenants.js';
import { loopingVm, vmDisk } from '../support/builders/vms.js';
import { doctor, doctorJson, kubeconfig, kubectl, loadOnly, server, shell, store } from './support/cluster.js';
import { startFaultProxy } from './support/fault-proxy.js';
import { until } from './support/http.js';

const AT = ['--now', formatTime(NOW)];
const PASSWORD = 'plum-Harbour-4417';
const ROLES = Object.keys(TENANT_ROLES);
const PLURALS = { Postgres: 'postgreses', Redis: 'redises', VMDisk: 'vmdisks', VMInstance: 'vminstances' };

const values = { users: { app: { password: PASSWORD } }, cloudInit: `password: ${PASSWORD}` };
const refusal = failing(`values don't meet the specifications of the schema(s): ${PASSWORD} is too short`);
const web = loopingVm('tenant-a/web');
const objects = [
  ...monitored(applicationRelease('tenant-a/postgres-db', 'Postgres', 'db', refusal, { spec: { values } }), {}),
  ...monitored(applicationRelease('tenant-a/redis-cache', 'Redis', 'cache'), waitingFor('ImagePullBackOff')),
  ...monitored(applicationRelease('tenant-a/redis-fine', 'Redis', 'fine'), {}),
  ...monitored(web.release, {}),
  web.vm,
  web.vmi,
  ...vmDisk('tenant-a/web').all,
];
const lastApplied = annotations({
  'kubectl.kubernetes.io/last-applied-configuration': JSON.stringify({ spec: values }),
});

const rbac = (kind: string, name: string, more: object) => ({
  apiVersion: 'rbac.authorization.k8s.io/v1',
  kind,
  metadata: { name, namespace: 'tenant-a' },
  ...more,
});
const grant = (role: string, user: string) =>
  rbac('RoleBinding', user, {
    roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'Role', name: role },
    subjects: [{ apiGroup: 'rbac.authorization.k8s.io', kind: 'User', name: user }],
  });
const as = (role: string) => ['--as', `a-${role}`, '-n', 'tenant-a', ...AT];

/** The tenant's own kubeconfig, which names its namespace, by way of a proxy. */
async function through(handle?) {
  const proxy = await startFaultProxy(server, handle);
  onTestFinished(proxy.stop);
  const file = kubeconfig({ context: 'tenant', namespace: 'tenant-a', cluster: { server: proxy.url } });
  return { requests: proxy.seen.requests, flags: ['--kubeconfig', file, ...AT] };
}

// Custom resources stand in for cozystack-api. RBAC treats both alike.
beforeAll(async () => {
  await store.define(
    Object.entries(PLURALS).map(([kind, plural]) => ({ apiVersion: APPS_VERSION, kind, plural, clusterScoped: false })),
  );
  await loadOnly([
    ...objects,
    ...applicationsAmong(objects).map((one) => patched(one, lastApplied)),
    ...ROLES.flatMap((role) => [rbac('Role', role, { rules: TENANT_ROLES[role] }), grant(role, `a-${role}`)]),
    grant('account', 'tenant'),
  ]);
  const canList = ['auth', 'can-i', 'list', 'pods', '-n', 'tenant-a', '--context', 'tenant'];
  await until('the bindings', async () => (await kubectl(canList)).status === 0);
});

describe('a tenant', () => {
  it.each(ROLES)('with the role %s sees its faults, and may run every kubectl step', async (role) => {
    const { report, status } = await doctorJson(as(role));
    expect(status).toBe(1);
    expect(report.incidents.map(({ applications, move }) => `${applications} ${move}`).sort()).toEqual([
      'tenant-a/Postgres/db tenant',
      'tenant-a/Redis/cache operator',
      'tenant-a/VMInstance/web operator',
    ]);
    const commands = report.incidents
      .flatMap(({ remediation }) => remediation.map(({ command }) => command))
      .filter((line) => line?.startsWith('kubectl'));
    expect(commands.length).toBeGreaterThan(0);
    for (const command of commands) {
      // An editor that changes nothing would not try the right to write.
      const result = await shell(command, {
        env: { KUBE_EDITOR: "sed -i -E 's/^(  cloudInit:.*)/\\1\\n  replicas: 2/'" },
      });
      expect(result, command).toMatchObject({ status: 0 });
    }
  });

  it('gets its applications and its looping VM from its own kubeconfig', async () => {
    const { flags } = await through();
    const { stdout, status } = await doctor(['app', ...flags]);
    expect(status).toBe(1);
    expect(stdout).toMatch(/5 applications[^]*Redis\/cache +critical[^]*Redis\/fine +ok/);
    expect(await doctor(['vm', 'web', ...flags])).toMatchObject({
      status: 1,
      stdout: expect.stringContaining('cannot be upgraded'),
    });
    expect((await doctor(['app', 'redis/fine', ...flags])).status).toBe(3);
  });

  it('only reads, asks for no secret or log, and keeps no password', async () => {
    const { flags, requests } = await through();
    const { stdout } = await doctor([...flags, '-o', 'json']);
    expect(stdout).toContain('is too short');
    expect(stdout).not.toContain(PASSWORD);
    expect(
      requests
        .filter(({ method, url }) => method !== 'GET' || /secret|\/log$/.test(url.pathname))
        .map(({ url }) => url.href),
    ).toEqual([]);
  });

  it.each(['app', 'vm'])('is told by %s that the apps API is down, not that it has nothing', async (command) => {
    const { flags } = await through((exchange) =>
      exchange.url.pathname.includes(APPS_VERSION) ? exchange.refuse(503) : exchange.pass(),
    );
    const { stdout, status } = await doctor([command, ...flags]);
    expect(stdout).toContain('They could not be read');
    expect(status).not.toBe(0);
  });
});

it("an operator's run leaves the apps API alone", async () => {
  const { flags, requests } = await through();
  await doctor(['app', ...flags, '--context', 'admin', '-n', 'tenant-a']);
  const paths = requests.map(({ url }) => url.pathname).join();
  expect(paths).toContain('helmreleases');
  expect(paths).not.toContain(APPS_VERSION);
});
