import { describe, expect, it } from 'vitest';
import { clusterAwaitingEtcd } from '../../../src/checks/tenant-clusters/cluster-awaiting-etcd.js';
import { ConfigMap } from '../../../src/resources/kinds/core.js';
import { created, labels, object } from '../../support/builders/object.js';
import { applicationRelease, inventory } from '../../support/builders/releases.js';
import { commandsOf, findingOf, findingsOf } from '../../support/diagnose.js';

const cluster = (namespace, ...patches) =>
  applicationRelease(`${namespace}/kubernetes-shop`, 'Kubernetes', 'shop', ...patches);
const marker = (namespace, age) =>
  object(
    ConfigMap,
    `${namespace}/kubernetes-shop-awaiting-etcd`,
    labels({ 'app.kubernetes.io/name': 'kubernetes' }),
    created(age),
  );

describe('cluster-awaiting-etcd', () => {
  it('is quiet about a cluster that was created, or has only begun to wait', () => {
    expect(
      findingsOf(clusterAwaitingEtcd, [cluster('tenant-a'), cluster('tenant-b'), marker('tenant-b', '9m')]),
    ).toEqual([]);
  });

  it.each([
    ['tenant-root', 'tenant-root', 'root'],
    ['tenant-a', 'tenant-root', 'a'],
    ['tenant-a-b', 'tenant-a', 'b'],
  ])('turns etcd on for the tenant of %s', (namespace, parent, name) => {
    const finding = findingOf(clusterAwaitingEtcd, [cluster(namespace), marker(namespace, '11m')]);
    expect(finding.resource.kind).toBe('HelmRelease');
    expect(commandsOf(finding)).toEqual([
      `kubectl -n ${parent} patch tenants.apps.cozystack.io ${name} --type=merge -p '{"spec":{"etcd":true}}'`,
    ]);
  });

  it("sees the marker in the release's inventory when ConfigMaps cannot be read", () => {
    const waiting = cluster('tenant-a', inventory([marker('tenant-a', '1h')]));
    expect(findingOf(clusterAwaitingEtcd, [waiting], { unreadable: [ConfigMap] }).severity).toBe('warning');
  });
});
