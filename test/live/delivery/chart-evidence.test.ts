import { afterAll, expect, test } from 'vitest';
import { scratchFile } from '../../support/cli.js';
import { helm, kubectl, loadOnly, reset } from '../support/cluster.js';
import { CHART } from './programs.js';

const NAMESPACES = ['watch', 'cozy-linstor', 'cozy-kubeovn', 'cozy-monitoring', 'tenant-root', 'tenant-a'];
const ASKED = [
  'get pods log tenant-a',
  'get pods log cozy-linstor',
  'get pods proxy cozy-linstor',
  'get pods proxy tenant-root',
  'get services proxy tenant-root http:vmselect-shortterm:8481',
  'get services proxy tenant-root http:grafana:3000',
  'get services proxy cozy-monitoring http:vmselect-shortterm:8481',
  'create pods proxy cozy-linstor',
  'get pods exec cozy-linstor',
  'get nodes proxy',
];

function reviewOf(asked: string) {
  const [verb, resource, subresource, namespace, name] = asked.split(' ');
  return {
    apiVersion: 'authorization.k8s.io/v1',
    kind: 'SubjectAccessReview',
    spec: {
      user: 'system:serviceaccount:watch:cozy-doctor',
      resourceAttributes: { verb, resource, subresource, namespace, name },
    },
  };
}

afterAll(reset);

test.each([
  [{}, [], []],
  [{ logs: { enabled: true } }, ['--logs'], ASKED.slice(0, 2)],
  [
    {
      logs: { enabled: true, namespaces: ['cozy-linstor'] },
      metrics: { enabled: true, services: { 'cozy-monitoring': null } },
    },
    ['--logs', '--metrics'],
    [ASKED[1], ASKED[2], ASKED[4]],
  ],
])('the values %j give only the flags and rights that they name', async (values, flags, rights) => {
  await loadOnly(
    NAMESPACES.map((name) => ({
      apiVersion: 'v1',
      kind: 'Namespace',
      metadata: { name },
      status: { phase: 'Active' },
    })),
  );
  const file = scratchFile('values.json', JSON.stringify({ image: { repository: 'doctor' }, ...values }));
  expect(await helm(['-n', 'watch', 'install', 'cozy-doctor', CHART, '-f', file])).toMatchObject({
    status: 0,
    stderr: '',
  });
  const job = await kubectl(['-n', 'watch', 'get', 'cronjob/cozy-doctor', '-o', 'json']);
  expect(job.stdout.match(/--(logs|metrics)/g) ?? []).toEqual(flags);
  const input = JSON.stringify({ apiVersion: 'v1', kind: 'List', items: ASKED.map(reviewOf) });
  const { stdout } = await kubectl(['create', '--validate=false', '-f', '-', '-o', 'jsonpath={.status.allowed} '], {
    input,
  });
  const answers = stdout.trim().split(' ');
  expect(answers).toHaveLength(ASKED.length);
  expect(ASKED.filter((_, index) => answers[index] === 'true')).toEqual(rights);
});
