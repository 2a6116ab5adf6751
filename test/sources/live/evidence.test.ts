import { expect, it } from 'vitest';
import { LiveCluster } from '../../../src/sources/live/index.js';
import { TAILS } from '../../../src/sources/log-tail.js';
import { forbidden, kubeconfigFile, kubeconfigOf, mockApi } from './mock-api.js';

async function readerOf(options = {}) {
  const kubeconfig = kubeconfigFile(kubeconfigOf('prod'));
  return (await LiveCluster.open({ kubeconfig, env: {}, concurrency: 1 })).evidence(options);
}

const target = (pod: string, container = 'main') => ({ namespace: 'a', pod, container, previous: false });
const order = (of, ...pods: string[]) => ({ of, targets: pods.map((pod) => target(pod)), fault: '' });
const exporter = (name: string) => ({ of: 'pod', namespace: 'a', name, port: 9942, families: ['up'] }) as const;
const names = (count: number) => Array.from({ length: count }, (_, n) => `pod-${n}`);
const LEASES = '/apis/coordination.k8s.io/v1/namespaces/a/leases';

it("reads only the leader's log, or three replicas' where no lease names one", async () => {
  const items = [{ spec: { holderIdentity: 'op-10_3f2a' } }];
  const asked = mockApi({ [LEASES]: [200, { items }], '*': [200, 'line\n'] });
  const answers = await (
    await readerOf()
  ).logs([order('controller', 'op-1', 'op-10'), order('controller', ...names(5))]);
  expect(answers.map((logs) => logs.map(({ pod }) => pod))).toEqual([['op-10'], names(3)]);
  expect(asked.to(LEASES)).toHaveLength(1);
});

it('shares one budget between metrics and logs, and leaves logs a third', async () => {
  const asked = mockApi({ '*': [200, 'up 1\n'] });
  const reader = await readerOf();
  const scrapes = await reader.scrape(names(100).map(exporter));
  const logs = (await reader.logs(names(100).map((pod) => order('container', pod)))).flat();
  expect([scrapes, logs].map((all) => all.findIndex(({ state }) => state !== 'complete'))).toEqual([40, 20]);
  expect(asked).toHaveLength(60);
});

it('gives up on a silent kubelet when the time is spent', async () => {
  const asked = mockApi({ '*': () => new Promise(() => undefined) });
  const reader = await readerOf({ allowance: { requests: 60, time: 50 } });
  const logs = (await reader.logs(names(9).map((pod) => order('container', pod)))).flat();
  expect(logs.at(-1)).toMatchObject({ state: 'unreadable', reason: 'the run has used up its time' });
  expect(asked.length).toBeLessThan(3);
});

it('does not ask again for what was forbidden, nor ever for a console', async () => {
  const asked = mockApi({ '*': forbidden() });
  const console = { of: 'container', targets: [target('vm', 'guest-console-log')], fault: '' } as const;
  const logs = (await (await readerOf()).logs([console, ...names(3).map((pod) => order('container', pod))])).flat();
  expect(logs.map(({ reason }) => reason)).toEqual(Array(3).fill('forbidden'));
  expect(asked.map(({ url }) => url.pathname)).toEqual(['/api/v1/namespaces/a/pods/pod-0/log']);
});

it('drops the line that the size limit cut, even if the server ignores the limit', async () => {
  mockApi({ '*': [200, `whole\npassword ${'x'.repeat(2 * TAILS.container.bytes)}\n`] });
  const [[log]] = await (await readerOf()).logs([order('container', 'web')]);
  expect(log).toMatchObject({ state: 'partial', text: 'whole\n' });
});

it("asks a Service's proxy with the scheme, port, path and query", async () => {
  const asked = mockApi({ '*': [200, 'up 1\n'] });
  const request = {
    ...exporter('vm'),
    of: 'service',
    scheme: 'https',
    port: 'web',
    path: '/q',
    query: { q: 'a{b}' },
  } as const;
  await (await readerOf()).scrape([request]);
  expect(decodeURIComponent(asked[0].url.href)).toMatch(/\/namespaces\/a\/services\/https:vm:web\/proxy\/q\?q=a\{b\}$/);
});
