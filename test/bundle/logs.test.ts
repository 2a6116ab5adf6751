import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { ALL_CHECKS } from '../../src/checks/index.js';
import { planFor } from '../../src/diagnosis/diagnose.js';
import { object } from '../support/builders/object.js';
import { pod } from '../support/builders/workloads.js';
import { cozy, scratch, scratchFile } from '../support/cli.js';
import { unpacked } from '../support/dumps.js';
import { plantedCluster } from '../support/planted.js';

const KINDS = planFor({ checks: ALL_CHECKS }).requests.map(({ kind }) => kind);
const OBJECTS = [
  ...plantedCluster(),
  object({ apiVersion: 'v1', kind: 'Namespace' }, 'tenant-a'),
  pod('tenant-a/bystander'),
  pod('cozy-fluxcd/flux'),
  pod('cozy-kubevirt/virt-controller-1'),
];
const LOGS: Record<string, string> = {
  alerta: 'login with PLANTED-variable\nGET https://a:PLANTED-unseen@example.org/?sig=PLANTED-too\n',
  flux: 'tenant-a/postgres-db: bad PLANTED-values\ntenant-other/payroll: failed\nleader elected\n',
};

/** Serves OBJECTS and LOGS as an API server would, and returns the bundle's logs with the requests for them. */
async function bundleLogs(...args: string[]) {
  const asked: URL[] = [];
  const server = createServer((request, response) => {
    const url = new URL(request.url ?? '', 'http://localhost');
    const [, namespace, plural, name] =
      /(?:namespaces\/([^/]+)\/)?([^/]+)(?:\/([^/]+)\/log)?$/.exec(
        url.pathname.replace(/^\/apis?\/([^/]+\/)?v\w+\//, ''),
      ) ?? [];
    const kind = KINDS.find((one) => one.plural === plural && url.pathname.includes(`/${one.apiVersion}/`));
    const items = OBJECTS.filter(
      (one) => kind?.is(one as never) && (!namespace || one.metadata.namespace === namespace),
    );
    if (name) asked.push(url);
    const body = name
      ? LOGS[name]
      : kind && JSON.stringify({ apiVersion: kind.apiVersion, kind: `${kind.kind}List`, items });
    response.writeHead(body ? 200 : name ? 403 : 404, { 'content-type': 'application/json' }).end(body ?? '{}');
  });
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => void server.close());
  const config = {
    'current-context': 'test',
    contexts: [{ name: 'test', context: { cluster: 'test' } }],
    clusters: [{ name: 'test', cluster: { server: `http://127.0.0.1:${(server.address() as AddressInfo).port}` } }],
  };
  const path = join(scratch(), 'bundle.tar.gz');
  const kubeconfig = scratchFile('config', JSON.stringify(config));
  const run = await cozy([
    'doctor',
    'bundle',
    '--kubeconfig',
    kubeconfig,
    '--now',
    '2026-08-28T14:00:00Z',
    '--file',
    path,
    ...args,
  ]);
  expect(run).toMatchObject({ status: 0 });
  const files = Object.entries(await unpacked(readFileSync(path)));
  return { ...run, asked, logs: Object.fromEntries(files.filter(([name]) => name.startsWith('logs/'))) };
}

it('asks for no logs by default', async () => {
  expect(await bundleLogs()).toMatchObject({ asked: [], stderr: '' });
});

it('adds scrubbed, bounded tails of the implicated pods and their controllers, with a warning', async () => {
  const { logs, asked, stderr } = await bundleLogs('--logs');
  expect(stderr).toContain('cannot be fully redacted');
  expect(logs).toEqual({
    'logs/tenant-a/alerta/main.log': 'login with [redacted]\nGET https://example.org/\n',
    'logs/tenant-a/alerta/main.previous.log': 'login with [redacted]\nGET https://example.org/\n',
    'logs/cozy-fluxcd/flux/main.log':
      'tenant-a/postgres-db: bad [redacted]\ntenant-other/payroll: failed\nleader elected\n',
    'logs/not-collected.txt': 'cozy-kubevirt/virt-controller-1, container main: forbidden\n',
  });
  expect(asked.map(({ search }) => search)).toEqual(
    Array(4).fill(expect.stringMatching(/tailLines=500&limitBytes=1048576/)),
  );
});

it("keeps only one tenant's lines of a shared controller under -n", async () => {
  const { logs } = await bundleLogs('--logs', '-n', 'tenant-a');
  expect(logs['logs/cozy-fluxcd/flux/main.log']).toBe('tenant-a/postgres-db: bad [redacted]\n');
});
