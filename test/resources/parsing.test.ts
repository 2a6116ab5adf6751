import { describe, expect, it } from 'vitest';
import { inventoryOf } from '../../src/resources/inventory.js';
import { parseQuantity } from '../../src/resources/quantity.js';
import { parseSelector, selects } from '../../src/resources/selectors.js';
import { describeChange, diffTemplates } from '../../src/resources/template-diff.js';
import { imageVersion, isAtLeast, lineOf, parseVersion } from '../../src/resources/version.js';
import { parseWaitError } from '../../src/resources/wait-error.js';

describe('wait errors', () => {
  const names = (message) =>
    parseWaitError(message).entries.map(({ kind, namespace, name, status }) =>
      [kind, namespace, name, status].join(' '),
    );

  it('lists entries in a fixed order, cluster-scoped ones too', () => {
    expect(
      names("timeout waiting for: [PackageSource/cozystack.vm status: 'InProgress', Job/ns/a status: 'NotFound']"),
    ).toEqual(['Job ns a NotFound', 'PackageSource  cozystack.vm InProgress']);
  });

  it('is not misled by commas and brackets in an error, or by a message cut short', () => {
    const message =
      "timeout waiting for: [A/ns/a status: 'Unknown': no key [x], y, can't determine status for B/ns/b, C/ns/c status: 'InProgress', D/ns/d sta...";
    expect(names(message)).toEqual(['A ns a Unknown', 'B ns b Unknown', 'C ns c InProgress']);
  });

  it.each([
    ['context deadline exceeded', { ended: 'legacy', hook: false }],
    [
      'pre-upgrade hooks failed: 1 error occurred: timed out waiting for the condition',
      { ended: 'legacy', hook: true },
    ],
    [
      'failed post-install: job init failed: BackoffLimitExceeded',
      { hook: true, entries: [{ kind: 'Job', name: 'init', status: 'Failed' }] },
    ],
  ])('reads "%s"', (message, expected) => {
    expect(parseWaitError(message)).toMatchObject(expected);
  });

  it.each([
    'Get "https://10.0.0.1/api": context deadline exceeded',
    'failed calling webhook "x": context deadline exceeded',
    'template: bad',
  ])('does not take "%s" for a wait', (message) => {
    expect(parseWaitError(message)).toBeUndefined();
  });
});

describe('template diffs', () => {
  const diff = (before, after) => diffTemplates(before, after).map(describeChange);

  it('treats null, empty and absent alike, and quantities by value', () => {
    const before = {
      metadata: { creationTimestamp: null },
      spec: { tolerations: [], domain: { resources: {}, memory: { guest: '1Gi' } } },
    };
    expect(diff(before, { spec: { domain: { memory: { guest: '1024Mi' } } } })).toEqual([]);
  });

  it('describes an empty item that leaves a list', () => {
    const tolerating = (...tolerations) => ({ spec: { tolerations } });
    expect(diff(tolerating({ key: 'a' }, {}), tolerating({ key: 'a' }))).toEqual(['- spec.tolerations[1]']);
  });

  it('does not take a label for a quantity', () => {
    expect(diff({ metadata: { labels: { v: '1.1' } } }, { metadata: { labels: { v: '1.10' } } })).toEqual([
      '~ label v: 1.1 → 1.10',
    ]);
  });

  it('follows list items by name, and sees a new order', () => {
    const [a, b] = [{ name: 'a' }, { name: 'b' }];
    expect(diff({ disks: [b] }, { disks: [a, b] })).toEqual(['+ disks[a]']);
    expect(diff({ disks: [a, b] }, { disks: [b, a] })).toEqual(['~ disks: a, b → b, a']);
  });
});

it.each([
  ['!shard', {}, true],
  ['!shard', { shard: 'a' }, false],
  ['shard=a,tier!=x', { shard: 'a' }, true],
  ['shard in (a, b),tier', { shard: 'b' }, false],
  ['shard notin (a,b)', { shard: 'c' }, true],
])('selector %s on %j is %s', (selector, labels, expected) => {
  expect(selects(parseSelector(selector), labels)).toBe(expected);
});

it('reads quantities', () => {
  expect(['1Ki', '1k', '500m', '1e3', '2E', 3, 'lots', '1KiB'].map(parseQuantity)).toEqual([
    1024,
    1000,
    0.5,
    1000,
    2e18,
    3,
    undefined,
    undefined,
  ]);
});

it('reads versions', () => {
  const images = [
    'host:5000/operator:v1.6.2@sha256:ab',
    'host:5000/operator',
    'operator:latest',
    'operator:v1.7.0-rc.1',
  ];
  expect(images.map((image) => imageVersion(image)?.text)).toEqual(['1.6.2', undefined, undefined, '1.7.0-rc.1']);
  expect([
    isAtLeast(parseVersion('1.7.0-rc.1'), '1.7'),
    isAtLeast(parseVersion('1.6.10'), '1.6.9'),
    lineOf(parseVersion('1.10')),
  ]).toEqual([true, true, undefined]);
});

it('reads inventory ids', () => {
  const entries = [
    { id: 'ns_web__Service', v: 'v1' },
    { id: '_system__view_rbac.authorization.k8s.io_ClusterRole', v: 'v1' },
  ];
  expect(inventoryOf({ status: { inventory: { entries } } })).toEqual([
    { apiVersion: 'v1', kind: 'Service', namespace: 'ns', name: 'web' },
    { apiVersion: 'rbac.authorization.k8s.io/v1', kind: 'ClusterRole', name: 'system:view' },
  ]);
});
