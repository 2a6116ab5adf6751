import { describe, expect, it } from 'vitest';
import { HelmRelease } from '../../../src/resources/kinds/helm-release.js';
import { Pod } from '../../../src/resources/kinds/workloads.js';
import { need } from '../../../src/snapshot/needs.js';
import { listOf, mockApi, pathOf, read } from './mock-api.js';

const { group, plural } = HelmRelease;
const NEEDS = [need(HelmRelease), need(Pod)];
const RELEASE = [200, listOf([{ metadata: { namespace: 'a', name: 'b' } }])];

const serve = (routes) => mockApi({ [pathOf(Pod)]: [200, listOf([])], ...routes });
const served = (version: string) => ({ version, resources: [{ resource: plural }] });
const aggregated = (...versions: object[]) => [200, { items: [{ metadata: { name: group }, versions }] }];
const legacy = [200, { groups: [group, 'apps.cozystack.io'].map((name) => ({ name, versions: [{ version: 'v2' }] })) }];

describe('discovery', () => {
  it.each([
    ['the declared version when it is served', ['v3', 'v2'], 'v2'],
    ['else the preferred one', ['v3', 'v2beta1'], 'v3'],
  ])('reads %s', async (_, versions, chosen) => {
    serve({ '/apis': aggregated(...versions.map(served)), [`/apis/${group}/${chosen}/${plural}`]: RELEASE });
    expect((await read(NEEDS)).all(HelmRelease)).toMatchObject([{ apiVersion: `${group}/${chosen}` }]);
  });

  it('asks an older server only about the groups it needs', async () => {
    const resources = [200, { resources: [{ name: plural }] }];
    const asked = serve({ '/apis': legacy, [`/apis/${group}/v2`]: resources, [pathOf(HelmRelease)]: RELEASE });
    expect((await read(NEEDS)).all(HelmRelease)).toHaveLength(1);
    expect(asked.filter(({ url }) => url.pathname.includes('apps.cozystack.io'))).toEqual([]);
  });

  it('takes a kind that is not served as absent, and says when nothing of Cozystack is there', async () => {
    const asked = serve({ '/apis': [200, { items: [] }] });
    const snapshot = await read(NEEDS);
    expect(snapshot.coverage(HelmRelease).state).toBe('absent');
    expect(snapshot.origin.notes).toEqual([expect.stringContaining('Neither Cozystack nor Flux is installed in prod')]);
    expect(asked.to(pathOf(HelmRelease))).toEqual([]);
  });

  const BROKEN = [
    ['a stale group', { '/apis': aggregated({ version: 'v2', freshness: 'Stale' }) }],
    ['a group that fails', { '/apis': legacy, [`/apis/${group}/v2`]: [503, {}] }],
    ['no discovery at all', { '/apis': [503, {}] }],
  ] as const;

  it.each(BROKEN)('with %s, a kind is unreadable and not absent', async (_, routes) => {
    serve(routes);
    const snapshot = await read(NEEDS);
    expect(snapshot.coverage(HelmRelease)).toMatchObject({
      state: 'unreadable',
      reason: expect.stringContaining(`discovery of ${group} failed`),
    });
    expect(snapshot.origin.notes).toEqual([]);
  });

  it.each(BROKEN)('with %s, a kind that still answers is read', async (_, routes) => {
    serve({ ...routes, [pathOf(HelmRelease)]: RELEASE });
    expect((await read(NEEDS)).knowsAll(HelmRelease)).toBe(true);
  });
});
