import { describe, expect, it } from 'vitest';
import { clusterAwaitingEtcd } from '../../../src/checks/tenant-clusters/cluster-awaiting-etcd.js';
import { ConfigMap, Namespace } from '../../../src/resources/kinds/core.js';
import { DataStore, KamajiControlPlane } from '../../../src/resources/kinds/tenant-clusters.js';
import { condition, conditions, created, labels, object } from '../../support/builders/object.js';
import { applicationRelease, inventory, release } from '../../support/builders/releases.js';
import { controlPlane } from '../../support/builders/services.js';
import { commandsOf, findingOf, findingsOf } from '../../support/diagnose.js';

const cluster = (namespace, ...patches) =>
  applicationRelease(`${namespace}/kubernetes-shop`, 'Kubernetes', 'shop', ...patches);
const readyFor = (age) => conditions(condition('Ready', 'True', age));
const waiting = (namespace, age) =>
  cluster(namespace, readyFor(age), inventory([object(ConfigMap, `${namespace}/kubernetes-shop-awaiting-etcd`)]));
const home = (etcd) => object(Namespace, 'tenant-a', labels({ 'namespace.cozystack.io/etcd': etcd }));
const plane = (...patches) =>
  object(KamajiControlPlane, 'tenant-a/kubernetes-shop', { spec: { dataStoreName: 'tenant-root' } }, ...patches);

describe('cluster-awaiting-etcd', () => {
  it('is quiet about a cluster that was created, and early about one that has only begun to wait', () => {
    const findings = findingsOf(clusterAwaitingEtcd, [cluster('tenant-a'), waiting('tenant-b', '9m')]);
    expect(findings).toMatchObject([{ early: true, resource: { namespace: 'tenant-b' } }]);
  });

  it.each([
    ['its DataStore exists', [plane(), object(DataStore, 'tenant-root')], {}],
    ['DataStores could not be read', [plane()], { unreadable: [DataStore] }],
    [
      "another tenant's DataStore was not kept",
      [plane({ spec: { dataStoreName: 'tenant-b' } })],
      { namespace: 'tenant-a' },
    ],
    ['its etcd is on its way', [plane(created('2m')), release('tenant-root/etcd')], {}],
    ['it was created before the store went', [plane(), controlPlane('Ready')], {}],
  ])('is quiet about a control plane when %s', (_, objects, options) => {
    expect(findingsOf(clusterAwaitingEtcd, objects, options)).toEqual([]);
  });

  it('turns etcd on for the tenant whose DataStore is named, unless it is on already', () => {
    const first = (...more) => commandsOf(findingOf(clusterAwaitingEtcd, [plane(), ...more]))[0];
    expect(first()).toContain('patch tenants.apps.cozystack.io root');
    expect(first(release('tenant-root/etcd'))).toBe('kubectl -n tenant-root describe helmrelease etcd');
  });

  it.each([
    ['tenant-root', 'tenant-root', 'root'],
    ['tenant-a', 'tenant-root', 'a'],
    ['tenant-a-b', 'tenant-a', 'b'],
  ])('turns etcd on for the tenant of %s', (namespace, parent, name) => {
    const finding = findingOf(clusterAwaitingEtcd, [waiting(namespace, '11m')]);
    expect(finding.resource.kind).toBe('HelmRelease');
    expect(commandsOf(finding).slice(0, 1)).toEqual([
      `kubectl -n ${parent} patch tenants.apps.cozystack.io ${name} --type=merge -p '{"spec":{"etcd":true}}'`,
    ]);
  });

  describe('where releases have no inventory', () => {
    const installed = cluster('tenant-a', readyFor('1h'));

    it.each([
      ['the tenant has an etcd', [installed, home('tenant-root')], {}],
      ['the namespace does not say', [installed, object(Namespace, 'tenant-a')], {}],
      ['the cluster was created', [installed, home(''), plane(), object(DataStore, 'tenant-root')], {}],
      ['control planes could not be read', [installed, home('')], { unreadable: [KamajiControlPlane] }],
      ['the release failed', [cluster('tenant-a', conditions(condition('Ready', 'False'))), home('')], {}],
    ])('is quiet when %s', (_, objects, options) => {
      expect(findingsOf(clusterAwaitingEtcd, objects, options)).toEqual([]);
    });

    it('sees a Ready release without a control plane in a tenant without etcd', () => {
      expect(findingOf(clusterAwaitingEtcd, [installed, home('')])).toMatchObject({
        severity: 'warning',
        summary: expect.stringContaining('for 1h'),
      });
    });
  });
});
