import { setTimeout as sleep } from 'node:timers/promises';
import { gzipSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { ConfigMap } from '../../../src/resources/kinds/core.js';
import { HelmRelease } from '../../../src/resources/kinds/helm-release.js';
import { Pod } from '../../../src/resources/kinds/workloads.js';
import { need } from '../../../src/snapshot/needs.js';
import { release } from '../../support/builders/releases.js';
import { pod } from '../../support/builders/workloads.js';
import { discoveryOf, failureOf, forbidden, listOf, mockApi, pathOf, read } from './mock-api.js';

const RELEASES = pathOf(HelmRelease);
const NEEDS = [need(HelmRelease), need(Pod)];
const [one, two] = [release('tenant-a/one'), release('tenant-a/two')];
const WHOLE = JSON.stringify(listOf([one, two]));
const GZIP = { 'content-encoding': 'gzip' };
const never = () => new Promise<never>(() => undefined);

const serve = (releases, more = {}) =>
  mockApi({
    '/apis': [200, discoveryOf(HelmRelease)],
    [pathOf(Pod)]: [200, listOf([pod('tenant-a/web')])],
    [RELEASES]: releases,
    ...more,
  });
const namesIn = (snapshot) => snapshot.all(HelmRelease).map(({ metadata }) => metadata.name);

const FAULTS = [
  ['429', [429, {}, { 'retry-after': '0' }], 'the server is overloaded (429)'],
  ['500', [500, { message: 'etcdserver: leader changed' }], 'the server answered 500 (etcdserver: leader changed)'],
  ['503 from a gateway', [503, '<html>down</html>'], 'the server answered 503'],
  ['a body cut short', [200, WHOLE.slice(0, -40)], 'the reply was cut short'],
  ['a zipped body cut short', [200, gzipSync(WHOLE).subarray(0, -30), GZIP], 'the reply was cut short'],
  ['an empty body', [200, ''], 'the reply is not JSON'],
  ['a login page', [200, '<html>Sign in</html>'], 'the reply is not JSON'],
  ['a reply that is no list', [200, { kind: 'Status' }], 'the reply is not a list'],
] as const;

describe('a healthy server', () => {
  it('is asked once for each need, from its cache, zipped', async () => {
    const asked = serve([200, gzipSync(WHOLE), GZIP], { '/version': [200, { gitVersion: 'v1.33.1' }] });
    const snapshot = await read(NEEDS);
    expect(namesIn(snapshot)).toEqual(['one', 'two']);
    expect(snapshot.origin).toMatchObject({ source: 'live', name: 'prod', kubernetesVersion: 'v1.33.1', notes: [] });
    expect(asked.to(RELEASES)).toMatchObject([
      { headers: { 'accept-encoding': 'gzip', authorization: 'Bearer first' } },
    ]);
    expect(asked.to(RELEASES)[0].url.searchParams.get('resourceVersion')).toBe('0');
  });

  it('gets a scope as selectors', async () => {
    const asked = mockApi({ '*': [200, listOf([])] });
    await read([need(ConfigMap, { namespace: 'a', name: 'b', labels: 'c=d', fields: 'e=f' })]);
    const query = Object.fromEntries(asked.to(pathOf(ConfigMap, 'a'))[0].url.searchParams);
    expect(query).toMatchObject({ labelSelector: 'c=d', fieldSelector: 'metadata.name=b,e=f' });
  });

  it('gets no more requests at a time than --concurrency, however far it is', async () => {
    let [now, most] = [0, 0];
    mockApi({
      '*': async () => {
        most = Math.max(most, ++now);
        await sleep(100);
        now--;
        return [200, listOf([])];
      },
    });
    await read(
      Array.from({ length: 12 }, (_, n) => need(Pod, { namespace: `n${n}` })),
      { concurrency: 2 },
    );
    expect(most).toBe(2);
  });

  it('sets the clock, unless --now does', async () => {
    mockApi({ '*': [200, listOf([]), { date: 'Sat, 03 Feb 2001 04:05:06 GMT' }] });
    expect((await read(NEEDS)).origin).toMatchObject({ clock: 'server', time: Date.parse('2001-02-03T04:05:06Z') });
    expect((await read(NEEDS, { now: 5 })).origin).toMatchObject({ clock: 'flag', time: 5 });
  });
});

describe('a fault', () => {
  it.each(FAULTS)('%s is retried if it passes', async (_, fault) => {
    serve(({ attempt }) => (attempt < 3 ? fault : [200, WHOLE]));
    const snapshot = await read(NEEDS);
    expect(namesIn(snapshot)).toEqual(['one', 'two']);
    expect(snapshot.knowsAll(HelmRelease)).toBe(true);
  });

  it.each(FAULTS)('%s is a named gap if it lasts', async (_, fault, reason) => {
    const asked = serve(fault);
    const snapshot = await read(NEEDS);
    expect(snapshot.knowsAll(HelmRelease)).toBe(false);
    expect(snapshot.coverage(HelmRelease).reason).toContain(`${HelmRelease.resource}: ${reason}`);
    expect(snapshot.knowsAll(Pod)).toBe(true);
    expect(asked.to(RELEASES).length).toBeLessThanOrEqual(10);
  });

  it.each([
    ['403', forbidden(), 'forbidden'],
    ['404, as when the CRD is removed', [404, {}], 'its API was removed during the run'],
    ['a Retry-After of an hour', [429, {}, { 'retry-after': '3600' }], 'overloaded'],
  ])('%s is not retried', async (_, fault, reason) => {
    const asked = serve(fault);
    expect((await read(NEEDS)).coverage(HelmRelease)).toEqual(
      expect.objectContaining({ state: 'unreadable', reason: expect.stringContaining(reason) }),
    );
    expect(asked.to(RELEASES)).toHaveLength(1);
  });

  it('silence on one kind costs that kind only', async () => {
    const asked = serve(never);
    const snapshot = await read(NEEDS, { requestTimeout: 900 });
    expect(snapshot.coverage(HelmRelease).reason).toContain('no full answer within 900ms');
    expect(snapshot.knowsAll(Pod)).toBe(true);
    expect(asked.to(RELEASES)).toHaveLength(2);
  });

  it('silence on everything ends the run without waiting for each list', async () => {
    const asked = mockApi({ '*': never });
    const many = Array.from({ length: 60 }, (_, n) => need(Pod, { namespace: `n${n}` }));
    expect(await failureOf(read(many, { requestTimeout: 200 }))).toMatch(/no full answer.*--request-timeout/);
    expect(asked.length).toBeLessThan(18);
  });

  it('an abort ends the read', async () => {
    const stop = new AbortController();
    serve(() => (stop.abort(), never()));
    await expect(read(NEEDS, { signal: stop.signal })).rejects.toThrow(/abort/);
  });

  it('a server without etcd is not believed to be healthy', async () => {
    serve([200, WHOLE], { '/readyz': [500, '[+]ping ok\n[-]etcd failed: reason withheld\nreadyz check failed'] });
    const snapshot = await read(NEEDS);
    expect(namesIn(snapshot)).toEqual(['one', 'two']);
    expect(snapshot.coverage(HelmRelease)).toMatchObject({ state: 'partial', reason: expect.stringContaining('etcd') });
  });

  const STARTING = [500, '[-]poststarthook/crd-informer-synced failed: reason withheld'];
  it.each([
    ['was away and is starting', [502, ''], STARTING, [], 'unreadable'],
    ['knew no rights and is starting', [403, {}], STARTING, [], 'unreadable'],
    ['was away and is ready', [502, ''], [200, 'ok'], [HelmRelease], 'complete'],
    ['never tells this user how it is', [403, {}], [403, {}], [], 'absent'],
  ])('a kind is denied by a server that %s', async (_, first, then, kinds, state) => {
    const once = (reply, later) => {
      const replies = [reply];
      return () => replies.pop() ?? later;
    };
    serve([200, WHOLE], {
      '/readyz': once(first, then),
      '/apis': once([200, discoveryOf()], [200, discoveryOf(...kinds)]),
    });
    expect((await read(NEEDS)).coverage(HelmRelease).state).toBe(state);
  });
});

describe('pages', () => {
  const paged = (second, unpaged = [500, {}]) =>
    serve(({ url: { searchParams: query } }) => {
      if (query.has('continue')) return query.has('resourceVersion') ? [400, {}] : second;
      return query.has('limit') ? [200, listOf([one], 'next')] : unpaged;
    });

  it('are followed', async () => {
    paged([200, listOf([two])]);
    expect(namesIn(await read(NEEDS))).toEqual(['one', 'two']);
  });

  it('that expired are read again whole, without duplicates', async () => {
    paged([410, {}], [200, WHOLE]);
    const snapshot = await read(NEEDS);
    expect(namesIn(snapshot)).toEqual(['one', 'two']);
    expect(snapshot.knowsAll(HelmRelease)).toBe(true);
  });

  it.each([
    ['fail', [500, {}]],
    ['never end', [200, listOf([one], 'next')]],
  ])('that %s leave a partial list', async (_, second) => {
    paged(second);
    const snapshot = await read(NEEDS);
    expect(namesIn(snapshot)).toEqual(['one']);
    expect(snapshot.coverage(HelmRelease).state).toBe('partial');
  });
});
