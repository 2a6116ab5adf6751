import { describe, expect, it } from 'vitest';
import { resourceUnhealthy } from '../../../src/checks/applications/resource-unhealthy.js';
import { foreignKind } from '../../../src/resources/foreign-kinds.js';
import { MariaDB } from '../../../src/resources/kinds/applications.js';
import { HelmRelease } from '../../../src/resources/kinds/helm-release.js';
import { RENDERED } from '../../../src/snapshot/rendered.js';
import { discoveryOf, forbidden, listOf, mockApi, pathOf, read } from '../../sources/live/mock-api.js';
import { condition, conditions, object, ownedBy, patched, renderedBy } from '../../support/builders/object.js';
import { inventory, release } from '../../support/builders/releases.js';
import { findingOf, findingsOf, reportOf, snapshotOf } from '../../support/diagnose.js';

const Proxy = foreignKind({ apiVersion: 'example.org/v1', kind: 'Proxy' });
const app = release('tenant-a/edge');
const proxy = (...patches) => object(Proxy, 'tenant-a/p', renderedBy(app), ...patches);
const is = (...parts) => conditions(condition(...parts));
const FAILED = is('Ready', 'False', '1h', 'SyncFailed', 'no route');
const checks = [resourceUnhealthy];

describe('resource-unhealthy', () => {
  it.each([
    ['a Ready object', proxy(is('Ready', 'True'))],
    ['other conditions', proxy(conditions(condition('Synced', 'False'), condition('Degraded', 'False')))],
    ['a paused object', proxy(is('Ready', 'False', '9d', 'Paused'))],
    ['a finished one', proxy({ status: { phase: 'Succeeded' } }, is('Ready', 'False', '9d', 'Done'))],
    ['one that is starting', proxy(is('Available', 'False', '50m', 'Provisioning'))],
    ['a stale status', proxy(FAILED, { metadata: { generation: 2 }, status: { observedGeneration: 1 } })],
    ['what no release rendered', object(Proxy, 'tenant-a/p', FAILED)],
    ['what an operator made', proxy(FAILED, ownedBy(object(MariaDB, 'tenant-a/db')))],
    ['a kind with a row of its own', object(MariaDB, 'tenant-a/db', renderedBy(app), FAILED)],
  ])('is quiet about %s', (_, subject) => {
    expect(findingsOf(resourceUnhealthy, [app, subject])).toEqual([]);
  });

  it.each([
    ['no route', FAILED],
    ['Stalled=True', is('Stalled', 'True')],
    ['Degraded=True', conditions(condition('Available', 'True'), condition('Degraded', 'True'))],
    ['phase Failed: no disk', { status: { phase: 'Failed', message: 'no disk' } }],
    ['still not ready after 2h', is('Available', 'False', '2h', 'Provisioning')],
  ])('warns with "%s"', (words, patch) => {
    const finding = findingOf(resourceUnhealthy, [app, proxy(patch)]);
    expect(finding).toMatchObject({ severity: 'warning', summary: expect.stringContaining(words) });
  });

  it('names the kinds that it could not read, which are no gap', () => {
    const { notes, notChecked } = reportOf([patched(app, inventory([proxy()]))], { checks });
    expect(notes.join()).toContain('Not judged, as none could be read: Proxy.example.org.');
    expect(notChecked).toEqual([]);
  });

  it('keeps nothing of an unknown kind but metadata and the conventional status', () => {
    const subject = proxy(FAILED, { spec: { login: 'hunter2' }, status: { dsn: 'hunter2' } });
    const { objects } = snapshotOf([subject], { checks });
    expect(objects).toHaveLength(1);
    expect(JSON.stringify(objects)).not.toContain('hunter2');
  });

  const unwanted = [
    ['v1', 'Secret'],
    ['external-secrets.io/v1', 'ExternalSecret'],
    ['apps.cozystack.io/v1alpha1', 'Bucket'],
    ['cilium.io/v2', 'CiliumNetworkPolicy'],
  ].map(([apiVersion, kind]) => ({
    apiVersion,
    kind,
    group: apiVersion.split('/')[0],
    plural: `${kind.toLowerCase()}s`,
  }));
  const absent = { apiVersion: 'gone.example.org/v1', kind: 'Gadget' };
  const rendered = [proxy(), ...[...unwanted, absent].map((type) => object(type, 'tenant-a/x'))];

  it.each([
    ['reads', [200, listOf([proxy()])], 1],
    ['outlives a refusal of', forbidden(), 0],
  ])(
    '%s what inventories name, and asks for no secret, application, setting or absent kind',
    async (_, reply, found) => {
      const asked = mockApi({
        '/apis': [200, discoveryOf(HelmRelease, Proxy, ...unwanted.slice(1))],
        [pathOf(HelmRelease)]: [200, listOf([patched(app, inventory(rendered))])],
        '/apis/example.org/v1/proxies': reply,
      });
      expect((await read([RENDERED])).all(Proxy)).toHaveLength(found);
      const lists = asked.map(({ url }) => url.pathname).filter((path) => /^\/apis?\/./.test(path));
      expect(new Set(lists)).toEqual(new Set([pathOf(HelmRelease), pathOf(Proxy)]));
    },
  );
});
