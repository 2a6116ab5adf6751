import { expect, test } from 'vitest';
import { ConfigMapStore } from '../../../src/delivery/stores/configmap.js';
import { LiveCluster } from '../../../src/sources/live/index.js';
import { kubeconfigFile, kubeconfigOf, mockApi } from '../../sources/live/mock-api.js';

const TIMED_OUT = [500, { message: 'etcdserver: request timed out' }];
const STORED = [200, { metadata: {}, data: { 'state.json': 'cached' } }];

async function load(fresh, cached) {
  mockApi({ '*': ({ url }) => (url.searchParams.get('resourceVersion') === '0' ? cached : fresh) });
  const cluster = await LiveCluster.open({ kubeconfig: kubeconfigFile(kubeconfigOf('prod')), env: {}, firstPause: 1 });
  return new ConfigMapStore(cluster.client(), { namespace: 'watch', name: 'report' }).load();
}

test("without etcd the state comes from the server's cache, so open incidents are not announced again", async () => {
  expect(await load(TIMED_OUT, STORED)).toBe('cached');
});

test('a cache that lacks the state does not prove that there is none', async () => {
  await expect(load(TIMED_OUT, [404, {}])).rejects.toThrow('request timed out');
});
