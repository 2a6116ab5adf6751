import { describe, expect, it } from 'vitest';
import { Namespace } from '../../../src/resources/kinds/core.js';
import { IP, VirtualMachine } from '../../../src/resources/kinds/kubevirt.js';
import { Pod } from '../../../src/resources/kinds/workloads.js';
import { need } from '../../../src/snapshot/needs.js';
import { object } from '../../support/builders/object.js';
import { pod } from '../../support/builders/workloads.js';
import { discoveryOf, failureOf, forbidden, listOf, mockApi, pathOf, read } from './mock-api.js';

const EMPTY = [200, listOf([])];
const ownPods = { [pathOf(Pod, 'tenant-a')]: [200, listOf([pod('tenant-a/web')])] };

describe('a user with rights in one namespace', () => {
  it.each([
    ['their context', 'dev', 'tenant-a'],
    ['their service account', 'system:serviceaccount:tenant-a:ci', undefined],
  ])('gets the namespace of %s', async (_, user, namespace) => {
    const asked = mockApi({ '*': forbidden(user), ...ownPods });
    const snapshot = await read([need(Pod), need(Pod, { namespace: 'cozy-system' })], { namespace });
    expect(snapshot.origin).toMatchObject({ namespace: 'tenant-a', notes: [expect.stringContaining('only tenant-a')] });
    expect(snapshot.knowsAll(Pod, { namespace: 'tenant-a' })).toBe(true);
    expect(snapshot.knowsAll(Pod)).toBe(false);
    expect(asked.to(pathOf(Pod, 'cozy-system'))).toHaveLength(1);
  });

  it('does not get it in place of the cluster with -A', async () => {
    mockApi({ '*': forbidden(), ...ownPods });
    const reading = read([need(Pod)], { namespace: 'tenant-a', allNamespaces: true });
    expect(await failureOf(reading)).toContain('across the cluster');
  });

  it('is told to name it when nothing else does', async () => {
    mockApi({ '*': forbidden(), ...ownPods });
    expect(await failureOf(read([need(Pod)]))).toMatch(/^User dev is forbidden .* across the cluster\. .* -n/);
  });

  it('is told when they have none in the one they named', async () => {
    mockApi({ '*': forbidden(), [pathOf(Pod, 'cozy-system')]: EMPTY });
    const reading = read([need(Pod), need(Pod, { namespace: 'cozy-system' })], { only: 'tenant-b' });
    expect(await failureOf(reading)).toMatch(/^User dev is forbidden .* in tenant-b\./);
  });
});

describe('a user who may not list a whole kind', () => {
  it('gets the named object that they may get', async () => {
    mockApi({ '*': forbidden(), [`${pathOf(Pod, 'x')}/one`]: [200, pod('x/one')] });
    const snapshot = await read([need(Pod), need(Pod, { namespace: 'x', name: 'one' })]);
    expect(snapshot.all(Pod)).toHaveLength(1);
    expect([snapshot.knowsAll(Pod), snapshot.knowsAll(Pod, { namespace: 'x', name: 'one' })]).toEqual([false, true]);
  });
});

describe('-n', () => {
  const only = 'tenant-a';

  it('accepts a namespace that is empty', async () => {
    mockApi({ '*': EMPTY, [pathOf(Namespace)]: [200, listOf([object(Namespace, only)])] });
    expect((await read([need(Pod)], { only })).knowsAll(Pod, { namespace: only })).toBe(true);
  });

  it.each([
    [EMPTY, 'There is no namespace "tenant-a" in prod.'],
    [forbidden(), 'Nothing was found in namespace "tenant-a", which may not exist'],
  ])('refuses one that is not known to exist', async (reply, message) => {
    mockApi({ '*': reply, [pathOf(Pod, only)]: EMPTY });
    expect(await failureOf(read([need(Pod)], { only }))).toContain(message);
  });

  it.each([
    [2, ['metadata.name=vm0.tenant-a', 'metadata.name=vm1.tenant-a']],
    [13, [null]],
  ])('with %i VMs asks for these addresses: %j', async (howMany, selectors) => {
    const machines = Array.from({ length: howMany }, (_, n) => object(VirtualMachine, `${only}/vm${n}`));
    const asked = mockApi({
      '*': EMPTY,
      '/apis': [200, discoveryOf(VirtualMachine, IP)],
      [pathOf(VirtualMachine, only)]: [200, listOf(machines)],
    });
    const snapshot = await read([need(VirtualMachine), need(IP), need(Namespace)], { only });
    expect(
      asked
        .to(pathOf(IP))
        .map(({ url }) => url.searchParams.get('fieldSelector'))
        .sort(),
    ).toEqual(selectors);
    expect(asked.to(pathOf(Namespace)).every(({ url }) => url.search.includes('Selector'))).toBe(true);
    expect([snapshot.knowsAll(IP), snapshot.knowsAll(Namespace)]).toEqual([true, true]);
  });
});
