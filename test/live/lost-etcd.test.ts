import { expect, it, onTestFinished } from 'vitest';
import { release } from '../support/builders/releases.js';
import { doctorJson } from './support/cluster.js';
import { writeKubeconfig } from './support/kubeconfig.js';
import { startServer } from './support/server.js';
import { Store } from './support/store.js';

it('an API server that has lost etcd still answers from its cache, which is not taken for health', async () => {
  const { info, stop, stopEtcd } = await startServer();
  onTestFinished(stop);
  await new Store(info).load([release('tenant-a/db')]);
  const args = ['--kubeconfig', writeKubeconfig(info), '--check', 'release-suspended'];
  expect((await doctorJson(args)).status).toBe(0);

  stopEtcd();
  const { status, report } = await doctorJson(args);
  expect({ status, releases: report.counts.releases }).toEqual({ status: 3, releases: 1 });
  expect(report.notChecked).toEqual([
    { check: 'release-suspended', reason: expect.stringContaining('cannot reach etcd') },
  ]);
});
