import { createHash } from 'node:crypto';
import { gunzipSync } from 'node:zlib';
import { beforeEach, expect, test } from 'vitest';
import { ConfigMapStore } from '../../../src/delivery/stores/configmap.js';
import { Conflict } from '../../../src/delivery/stores/store.js';
import { LiveCluster } from '../../../src/sources/live/index.js';
import { reportFrom } from '../../support/builders/sketches.js';
import { dumpFile } from '../../support/cli.js';
import { receiver } from '../../support/receiver.js';
import { doctor, kubeconfig, loadOnly, store } from '../support/cluster.js';
import { FAULTY } from './programs.js';

const PATH = '/api/v1/namespaces/tenant-a/configmaps/report';
const stored = async () => (await store.api('GET', PATH)).body;
const noise = (seed, outputLength) => createHash('shake256', { outputLength }).update(seed).digest('base64');

async function open() {
  const cluster = await LiveCluster.open({ kubeconfig: kubeconfig() });
  return new ConfigMapStore(cluster.client(), { namespace: 'tenant-a', name: 'report' });
}

beforeEach(() => loadOnly(FAULTY));

test("a bare name is in the context's namespace, and a damaged state is replaced without harm to the rest", async () => {
  const run = () => doctor(['report', '--configmap', 'report', '--kubeconfig', kubeconfig({ namespace: 'tenant-a' })]);
  expect(await run()).toMatchObject({ status: 0, stderr: expect.stringContaining('There is no state') });
  const edits = { metadata: { labels: { team: 'ops' } }, data: { mine: 'kept' } };
  await store.api('PATCH', PATH, { ...edits, binaryData: { 'state.json.gz': btoa('not gzip') } });
  expect(await run()).toMatchObject({ status: 0, stderr: expect.stringContaining('is damaged') });
  expect(await run()).toMatchObject({ status: 0, stderr: expect.stringContaining('no change') });
  expect(await stored()).toMatchObject(edits);
});

test('a report far over the limit is cut, and the state beside it stays whole', async () => {
  const sketch = Array.from({ length: 3000 }, (_, n) => [`i${n}`, `critical loop r${n}`]);
  const plain = reportFrom(Object.fromEntries(sketch));
  const report = { ...plain, findings: plain.findings.map((one) => ({ ...one, summary: noise(one.id, 600) })) };
  const state = noise('state', 400_000);
  await (await open()).save(state, report);
  const configMap = await stored();
  expect(JSON.stringify(configMap).length).toBeLessThan(1024 * 1024);
  const cut = JSON.parse(gunzipSync(Buffer.from(configMap.binaryData['report.json.gz'], 'base64')).toString());
  expect(cut).toMatchObject({ truncated: true, notes: [expect.stringContaining('of 3000 findings')] });
  expect(await (await open()).load()).toBe(state);
  await expect((await open()).save(noise('state', 1_100_000))).rejects.toThrow('the state alone is over 1 MiB');
});

test("neither creating nor updating replaces another run's state", async () => {
  const [ours, theirs] = [await open(), await open()];
  for (const text of ['first', 'second']) {
    await Promise.all([ours.load(), theirs.load()]);
    await theirs.save(text);
    await expect(ours.save('ours')).rejects.toThrow(Conflict);
    expect(await ours.load()).toBe(text);
  }
});

test.each([
  ['nobody', 'tenant-a/report', 'cannot read it: forbidden'],
  ['admin', 'nowhere/report', 'cannot create it: namespaces "nowhere" not found'],
])('as %s, a ConfigMap %s fails the run and does not stop the webhook', async (context, name, reason) => {
  const hook = await receiver();
  const flags = ['--from', dumpFile(FAULTY), '--context', context, '--configmap', name, '--webhook', hook.url];
  expect(await doctor(['report', ...flags])).toMatchObject({ status: 2, stderr: expect.stringContaining(reason) });
  expect(hook.accepted).toHaveLength(1);
});
