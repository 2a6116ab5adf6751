import { describe, expect, it } from 'vitest';
import { valuesOriginOf } from '../../../src/facts/releases/values-origin.js';
import { labels, ownedBy, renderedBy } from '../../support/builders/object.js';
import { applicationRelease, release } from '../../support/builders/releases.js';
import { deployment, pod } from '../../support/builders/workloads.js';
import { snapshotOf } from '../../support/diagnose.js';

function originOf(subject, ...others) {
  const snapshot = snapshotOf([subject, ...others]);
  const { target, path, text } = valuesOriginOf(snapshot, snapshot.find(subject));
  return target ? `${target.kind} ${target.name} ${path?.join('.') ?? '?'}` : text;
}

const nats = applicationRelease('tenant-a/nats-mail', 'NATS', 'mail');
const child = release('tenant-a/nats-mail-system', renderedBy(nats));
const tenant = applicationRelease('tenant-root/tenant-root', 'Tenant', 'tenant-root');
const packaged = (name, owner, artifact) =>
  release(`cozy-system/${name}`, labels({ 'cozystack.io/package': owner }), { spec: { chartRef: { name: artifact } } });

describe('where values are set', () => {
  it('follows a pod through its owner and a child release to the application', () => {
    const web = deployment('tenant-a/web', {}, renderedBy(child));
    expect(originOf(pod('tenant-a/web-0', ownedBy(web)), web, child, nats)).toBe('NATS mail spec');
  });

  it.each([
    ['Etcd etcd spec', [applicationRelease('tenant-root/etcd', 'Etcd', 'etcd', renderedBy(tenant)), tenant]],
    ['Tenant root spec', [tenant]],
    [
      'Package cozystack.linstor spec.components.linstor.values',
      [packaged('linstor', 'cozystack.linstor', 'cozystack-linstor-default-linstor')],
    ],
    ['Package cozystack.lb ?', [packaged('traffic-manager', 'cozystack.lb', 'cozystack-lb-default-telepresence')]],
    [
      'Package cozystack.cozystack-platform spec.components.platform.values',
      [packaged('cozystack-platform', 'cozystack.cozystack-platform', 'x-platform')],
    ],
    ['HelmRelease own spec.values', [release('a/own')]],
    ['the values of release tenant-a/nats-mail', [child]],
    ['the manifest that it comes from', [pod('a/bare')]],
  ])('finds %s', (expected, [subject, ...others]) => {
    expect(originOf(subject, ...others)).toBe(expected);
  });

  it('ends on releases that claim to render each other', () => {
    const [a, b] = [release('x/a'), release('x/b')];
    expect(originOf(release('x/a', renderedBy(b)), release('x/b', renderedBy(a)))).toContain('the values of release');
  });
});
