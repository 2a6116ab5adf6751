import fc from 'fast-check';
import { connect, createServer } from 'node:net';
import { beforeEach, expect, it, onTestFinished, vi } from 'vitest';
import { defineKind } from '../../src/resources/kind.js';
import { HelmRelease } from '../../src/resources/kinds/helm-release.js';
import { need, planReads } from '../../src/snapshot/needs.js';
import { LiveCluster } from '../../src/sources/live/index.js';
import { release } from '../support/builders/releases.js';
import { kubeconfig, loadOnly, server, store } from './support/cluster.js';
import { startFaultProxy } from './support/fault-proxy.js';
import { listen, until } from './support/http.js';

const RELEASES = '/apis/helm.toolkit.fluxcd.io/v2/namespaces/a/helmreleases';
const Gadget = defineKind({ apiVersion: 'following.example.org/v1', kind: 'Gadget', plural: 'gadgets' });
const PLAN = planReads([need(HelmRelease, { labels: 'shade!=hidden' }), need(Gadget)]);
const NEVER = 1e9;

// Enough for bookmarks to be asked for.
beforeEach(() => loadOnly(Array.from({ length: 60 }, (_, at) => release(`a/r${at}`))));

/** A relay whose connections can be cut, and which counts what passes. */
async function startRelay() {
  const sockets = new Set();
  const relay = { bytes: 0, connections: 0, isDown: false, cut: () => sockets.forEach((socket) => socket.destroy()) };
  const listener = createServer((near) => {
    if (relay.isDown) return near.destroy();
    relay.connections++;
    const far = connect(Number(new URL(server.url).port), '127.0.0.1');
    for (const [from, to] of [
      [near, far],
      [far, near],
    ]) {
      sockets.add(from);
      from.on('data', ({ length }) => (relay.bytes += length)).pipe(to);
      from.on('error', () => undefined).on('close', () => to.destroy());
    }
  });
  const url = `https://127.0.0.1:${await listen(listener)}`;
  onTestFinished(() => void (listener.close(), relay.cut()));
  return Object.assign(relay, { url });
}

async function followed(url, interval = NEVER, plan = PLAN) {
  const cluster = await LiveCluster.open({ kubeconfig: kubeconfig({ cluster: { server: url } }), firstPause: 1 });
  const following = cluster.follow(interval);
  onTestFinished(() => following.stop());
  const look = async () => {
    const { objects } = await cluster.read(plan);
    await following.change(AbortSignal.timeout(20));
    return objects;
  };
  return { look, following };
}

async function catchesUp(look) {
  const fresh = await LiveCluster.open({ kubeconfig: kubeconfig() });
  await expect
    .poll(async () => JSON.stringify([await look()]) === JSON.stringify([(await fresh.read(PLAN)).objects]), {
      timeout: 60_000,
    })
    .toBe(true);
}

const CHANGES = {
  add: (name) => store.api('POST', RELEASES, { ...release(`a/${name}`), metadata: { name } }),
  remove: (name) => store.api('DELETE', `${RELEASES}/${name}`),
  edit: (name, shade) => store.api('PATCH', `${RELEASES}/${name}`, { metadata: { labels: { shade } } }),
};

it.each(['', 'true'])('holds what a fresh list does, after any changes and cuts (DISABLE_HTTP2=%s)', async (value) => {
  vi.stubEnv('DISABLE_HTTP2', value);
  onTestFinished(() => void vi.unstubAllEnvs());
  const relay = await startRelay();
  const { look } = await followed(relay.url, 200);
  const move = fc.tuple(
    fc.constantFrom('add', 'remove', 'edit', 'edit', 'cut', 'look'),
    fc.constantFrom('r0', 'r1', 'r2', 'new'),
    fc.constantFrom('red', 'blue', 'hidden'),
  );
  for (const moves of fc.sample(fc.array(move, { minLength: 8, maxLength: 20 }), { seed: 17, numRuns: 8 })) {
    for (const [what, name, shade] of moves) await { ...CHANGES, cut: relay.cut, look }[what](name, shade);
    await catchesUp(look);
  }
});

it('reads a change from its stream, also after a cut, for a small part of the first look', async () => {
  const relay = await startRelay();
  const { look, following } = await followed(relay.url, 20_000);
  await look();
  const first = relay.bytes;
  await following.change(AbortSignal.timeout(1500));
  relay.cut();
  await CHANGES.edit('r1', 'red');
  await following.change(new AbortController().signal);
  await catchesUp(look);
  relay.bytes = 0;
  await look();
  expect(relay.bytes).toBeLessThan(first / 5);
});

it('takes a server that has gone for gone, and follows it again on its return', async () => {
  const relay = await startRelay();
  const { look } = await followed(relay.url);
  await look();
  relay.isDown = true;
  relay.cut();
  await expect(look()).rejects.toThrow();
  await CHANGES.remove('r5');
  relay.isDown = false;
  await catchesUp(look);
});

it.each([
  ['a role without watch', (exchange) => exchange.refuse(403), (count) => count === 1],
  ['a version that is too old', ({ response }) => response.end('{"type":"ERROR","object":{"code":410}}\n'), Boolean],
])('falls back to lists for %s', async (_, answer, isRight) => {
  let watches = 0;
  const proxy = await startFaultProxy(server, (exchange) =>
    exchange.url.searchParams.has('watch') && ++watches ? answer(exchange) : exchange.pass(),
  );
  onTestFinished(proxy.stop);
  const { look } = await followed(proxy.url, 100);
  await look();
  await until('a watch', () => watches > 0);
  await CHANGES.remove('r7');
  await catchesUp(look);
  expect(watches).toSatisfy(isRight);
});

it('sees a kind that is installed while it looks', async () => {
  const { look } = await followed(server.url);
  await look();
  await store.load([{ apiVersion: Gadget.apiVersion, kind: 'Gadget', metadata: { name: 'one', namespace: 'a' } }]);
  await until('the gadget', async () => (await look()).some(({ kind }) => kind === 'Gadget'));
});

it('follows 150 lists over a few connections', async () => {
  const relay = await startRelay();
  const plan = planReads(Array.from({ length: 150 }, (_, at) => need(HelmRelease, { labels: `shade=s${at}` })));
  const { look, following } = await followed(relay.url, NEVER, plan);
  const first = await look();
  const before = relay.connections;
  for (const shade of ['s0', 's99']) {
    await CHANGES.edit(`r${shade.slice(1, 2)}`, shade);
    await following.change(new AbortController().signal);
  }
  await expect.poll(async () => (await look()).length, { timeout: 60_000 }).toBe(first.length + 2);
  expect(relay.connections - before).toBeLessThanOrEqual(4);
});
