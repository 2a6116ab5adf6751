import { beforeAll, describe, expect, it } from 'vitest';
import { formatTime } from '../../src/support/time.js';
import { NOW } from '../support/builders/object.js';
import { fleet } from '../support/fleet/index.js';
import { doctor, doctorJson, kubeconfig, kubectl, loadOnly } from './support/cluster.js';
import { until } from './support/http.js';

const AT = ['--now', formatTime(NOW)];
const loopsIn = (report) =>
  report.findings.flatMap(({ check, resource }) => (check === 'release-loop' ? resource.namespace : []));
const OWN_LOOPS = ['tenant-t1', 'tenant-t1', 'tenant-t1'];

beforeAll(async () => {
  await loadOnly(fleet(3, 3));
  await kubectl(['-n', 'tenant-t1', 'create', 'rolebinding', 'own', '--clusterrole=cluster-admin', '--user=tenant']);
  const canList = ['auth', 'can-i', 'list', 'pods', '-n', 'tenant-t1', '--context', 'tenant'];
  await until('the binding', async () => (await kubectl(canList)).status === 0);
});

describe('a user with rights in one namespace', () => {
  it.each([
    ['with -n', () => ['--context', 'tenant', '-n', 'tenant-t1']],
    ['from their context', () => ['--kubeconfig', kubeconfig({ context: 'tenant', namespace: 'tenant-t1' })]],
    ['through --as', () => ['--as', 'tenant', '-n', 'tenant-t1']],
  ])('gets its diagnosis %s', async (_, args) => {
    const { report, status } = await doctorJson([...AT, ...args()]);
    expect({ status, namespace: report.namespace, loops: loopsIn(report) }).toEqual({
      status: 1,
      namespace: 'tenant-t1',
      loops: OWN_LOOPS,
    });
    expect(report.notChecked.map(({ reason }) => reason).join()).toContain('forbidden');
  });

  it.each([
    [['-n', 'tenant-t0'], 'User tenant is forbidden to list anything that the doctor reads in tenant-t0.'],
    [['--as', 'admin'], 'User tenant may not act as admin.'],
  ])('is refused %j', async (args, message) => {
    expect(await doctor(['--context', 'tenant', ...args])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining(message),
    });
  });
});

describe('an administrator', () => {
  it("sees everything, whatever the context's namespace", async () => {
    const { report } = await doctorJson([...AT, '--kubeconfig', kubeconfig({ namespace: 'tenant-t1' })]);
    expect(loopsIn(report)).toHaveLength(9);
  });

  it('sees one namespace whole with -n', async () => {
    const { report } = await doctorJson([...AT, '-n', 'tenant-t1']);
    expect(loopsIn(report)).toEqual(OWN_LOOPS);
    expect(report.notChecked).toEqual([]);
  });
});
