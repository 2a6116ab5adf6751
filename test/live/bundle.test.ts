import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, it } from 'vitest';
import { failing, release } from '../support/builders/releases.js';
import { cozy, scratch } from '../support/cli.js';
import { unpacked } from '../support/dumps.js';
import { plantedCluster } from '../support/planted.js';
import { doctor, doctorJson, kubeconfig, loadOnly, shell } from './support/cluster.js';

const NOW = ['--now', '2026-08-28T14:00:00Z'];
const offline = async (path: string) =>
  JSON.parse((await cozy(['doctor', '--from', path, '-o', 'json', ...NOW])).stdout);
// Only a live run knows which context its commands are for.
const portable = (value: unknown) => JSON.parse(JSON.stringify(value).replace(/ --(context|kubeconfig) [\w./-]+/g, ''));
const loopsIn = ({ findings }: { findings: { check: string; id: string }[] }) =>
  findings
    .filter(({ check }) => check === 'release-loop')
    .map(({ id }) => id)
    .sort();

beforeAll(() => {
  // The API server takes only the kinds that it or the harness can serve, and valid pods.
  const isStorable = ({ kind }: { kind?: string }) =>
    !['Secret', 'PersistentVolumeClaim', 'Pod', 'Deployment'].includes(kind ?? '');
  return loadOnly([...plantedCluster().filter(isStorable), release('tenant-other/payroll', failing('no', 9))]);
});

describe('cozy doctor bundle', () => {
  it.each([[[]], [['-n', 'tenant-a']]])('gives the findings of the live run with %j', async (scope) => {
    const path = join(scratch(), 'bundle.tar.gz');
    expect((await doctor(['bundle', '--file', path, ...NOW, ...scope])).status).toBe(0);
    const [{ report }, bundled] = [await doctorJson([...NOW, ...scope]), await offline(path)];
    expect(report.findings.length).toBeGreaterThan(2);
    expect(bundled).toEqual(portable(report));
    const everything = JSON.stringify(await unpacked(readFileSync(path)));
    expect(everything).not.toMatch(/PLANTED|--context|--kubeconfig/);
    expect(everything.includes('payroll')).toBe(scope.length === 0);
  });

  it('is still made when reads are refused, and says so', async () => {
    const path = join(scratch(), 'bundle.tar.gz');
    const tenant = ['--kubeconfig', kubeconfig({ context: 'tenant' }), '-n', 'tenant-a'];
    await shell('kubectl -n tenant-a create role releases --verb list --resource helmreleases.helm.toolkit.fluxcd.io');
    await shell('kubectl -n tenant-a create rolebinding releases --role releases --user tenant');
    expect(await doctor(['bundle', '--file', path, ...tenant])).toMatchObject({ status: 0, stderr: '' });
    const report = await offline(path);
    expect(loopsIn(report)).not.toEqual([]);
    expect(report.notChecked[0].reason).toContain('forbidden');
  });
});

describe("kubectl's own output", () => {
  const get = 'kubectl get helmreleases.helm.toolkit.fluxcd.io';

  it.each([
    `${get} -A -o yaml > out`,
    `${get} -A -o json | gzip > out`,
    `for n in tenant-a tenant-other cozy-dns; do ${get} -n $n -o yaml >> out; kubectl get nothing >> out 2>&1; done; true`,
    'kubectl get --raw /apis/helm.toolkit.fluxcd.io/v2/helmreleases > out',
    `kubectl cluster-info dump -A -o yaml > out && ${get} -A -o json >> out`,
    `kubectl cluster-info dump -A --output-directory out && ${get} -A -o json > out/releases.json`,
  ])('shows the loops: %s', async (command) => {
    const cwd = scratch();
    expect((await shell(command, { cwd })).status).toBe(0);
    const expected = loopsIn((await doctorJson(NOW)).report);
    expect(expected).not.toEqual([]);
    expect(loopsIn(await offline(join(cwd, 'out')))).toEqual(expected);
  });
});
