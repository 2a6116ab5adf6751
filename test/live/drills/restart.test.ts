import { setTimeout as sleep } from 'node:timers/promises';
import { expect, it, onTestFinished } from 'vitest';
import { diagnose, DoctorError } from '../../../src/app/index.js';
import { failing, release } from '../../support/builders/releases.js';
import { writeKubeconfig } from '../support/kubeconfig.js';
import { startServer } from '../support/server.js';
import { Store } from '../support/store.js';
import { manifest } from './manifests.js';

const RBAC = 'rbac.authorization.k8s.io';

it('while the API server restarts, each look gives the true result, a gap or an error', async () => {
  const { info, restart, stop } = await startServer();
  onTestFinished(stop);
  const store = new Store(info);
  await store.load([
    release('tenant-a/db', failing('template: no value', 3)),
    // Unlike the administrator's, these rights are unknown to a server until it has read them.
    manifest(`${RBAC}/v1`, 'ClusterRoleBinding', 'reader', {
      roleRef: { apiGroup: RBAC, kind: 'ClusterRole', name: 'cluster-admin' },
      subjects: [{ apiGroup: RBAC, kind: 'User', name: 'nobody' }],
    }),
  ]);
  const lookAs = (context: string) => {
    const kubeconfig = writeKubeconfig(info, { context });
    return () =>
      diagnose({ kubeconfig }).then(
        ({ findings, notChecked }) => ({ found: findings.map(({ id }) => id), isBlind: notChecked.length > 0 }),
        (error) => (error instanceof DoctorError ? { found: [], isBlind: true } : Promise.reject(error)),
      );
  };
  const looks = ['admin', 'nobody'].map(lookAs);
  const truth = await looks[0]();
  expect(truth).toMatchObject({ found: [expect.stringMatching(/^release-loop:/)], isBlind: false });

  const seen = [];
  let isBack = false;
  const keepLooking = async (look) => {
    do seen.push(await look());
    while (await sleep(100, !isBack));
  };
  await Promise.all([restart().finally(() => (isBack = true)), ...looks.map(keepLooking)]);
  expect(await looks[1]()).toEqual(truth);
  expect(seen.filter(({ isBlind, found }) => !isBlind && found.length === 0)).toEqual([]);
  expect(seen.flatMap(({ found }) => found).filter((id) => !truth.found.includes(id))).toEqual([]);
}, 600_000);
