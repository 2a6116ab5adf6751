import { expect, it, onTestFinished } from 'vitest';
import { release } from '../support/builders/releases.js';
import { cozy } from '../support/cli.js';
import { until } from './support/http.js';
import { writeKubeconfig } from './support/kubeconfig.js';
import { startServer } from './support/server.js';
import { Store } from './support/store.js';

it('an API server that has lost etcd still answers from its cache, which is not taken for health', async () => {
  const { info, stop, stopEtcd } = await startServer();
  onTestFinished(stop);
  const store = new Store(info);
  await store.load([release('tenant-a/db')]);
  const args = ['doctor', '-o', 'json', '--kubeconfig', writeKubeconfig(info), '--check', 'release-suspended'];
  expect((await cozy(args)).status).toBe(0);

  stopEtcd();
  // The server repeats its last probe's result for a second.
  await until('the server to notice', async () => (await store.api('GET', '/readyz')).status === 500);
  const { status, stdout } = await cozy(args);
  const report = JSON.parse(stdout);
  expect({ status, releases: report.counts.releases }).toEqual({ status: 3, releases: 1 });
  expect(report.notChecked).toEqual([
    { check: 'release-suspended', reason: expect.stringContaining('cannot reach etcd') },
  ]);

  const whole = await cozy(args.slice(0, -2));
  expect(whole.status).toBe(1);
  expect(JSON.parse(whole.stdout).findings).toMatchObject([{ check: 'api-server-without-etcd', severity: 'critical' }]);
});
