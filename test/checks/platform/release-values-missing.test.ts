import { describe, expect, it } from 'vitest';
import { releaseValuesMissing } from '../../../src/checks/platform/release-values-missing.js';
import { Namespace } from '../../../src/resources/kinds/core.js';
import { HelmRelease } from '../../../src/resources/kinds/helm-release.js';
import { annotations, labels, object, patched } from '../../support/builders/object.js';
import { ready } from '../../support/builders/platform.js';
import { failing, inventory, release, timingOutOn } from '../../support/builders/releases.js';
import { commandsOf, findingOf, findingsOf, reportOf } from '../../support/diagnose.js';
import { flagging, linksOf } from '../../support/links.js';

const lacking = (path, since = '1h', secret = 'cozystack-values') =>
  release(
    path,
    ready(
      'False',
      since,
      'ValuesError',
      `could not resolve Secret chart values reference '${path.split('/')[0]}/${secret}' with key 'values.yaml'`,
    ),
  );
const tenant = object(
  Namespace,
  'tenant-a',
  annotations({ 'meta.helm.sh/release-name': 'tenant-a', 'meta.helm.sh/release-namespace': 'tenant-root' }),
);
const system = object(Namespace, 'cozy-disk', labels({ 'cozystack.io/system': 'true' }));
const writer = (...patches) => release('tenant-root/tenant-a', ...patches);
const victim = lacking('tenant-a/redis');
const force = (namespace, name) =>
  new RegExp(`-n ${namespace} annotate helmrelease ${name} --overwrite .*requestedAt=.*forceAt=`);
const fixOf = (objects) =>
  reportOf(objects, { checks: [releaseValuesMissing] }).incidents.map((incident) => commandsOf(incident).join('\n'));

describe('release-values-missing', () => {
  it('is quiet about a Ready release and about other Secrets', () => {
    expect(findingsOf(releaseValuesMissing, [release('a/x'), lacking('a/y', '1h', 'my-values')])).toEqual([]);
  });

  it.each([
    ['110s', 'info'],
    ['2m', 'critical'],
  ])('is after %s %s', (since, severity) => {
    expect(findingOf(releaseValuesMissing, [lacking('tenant-a/redis', since)]).severity).toBe(severity);
  });

  it.each([
    ['a tenant', [tenant, writer(), victim, lacking('tenant-a/vpn')], force('tenant-root', 'tenant-a')],
    [
      'tenant-root',
      [release('cozy-system/cozystack-basics'), lacking('tenant-root/etcd')],
      force('cozy-system', 'cozystack-basics'),
    ],
    [
      'cozy-system and its copies',
      [release('cozy-system/cozystack-platform'), system, lacking('cozy-system/api'), lacking('cozy-disk/agent')],
      force('cozy-system', 'cozystack-platform'),
    ],
    ['a system namespace', [system, lacking('cozy-disk/agent')], /rollout restart deployment\/cozystack-operator/],
    [
      'a namespace that lost its label',
      [object(Namespace, 'cozy-disk'), patched(lacking('cozy-disk/agent'), labels({ 'cozystack.io/package': 'disk' }))],
      /label namespace cozy-disk --overwrite cozystack.io\/system=true/,
    ],
    [
      'a namespace that is not the platform’s',
      [object(Namespace, 'mine'), lacking('mine/app')],
      /^kubectl describe namespace mine\n/,
    ],
    ['a suspended writer', [tenant, writer({ spec: { suspend: true } }), victim], /"suspend":false.*forceAt/s],
    ['a missing writer', [tenant, victim], /^kubectl -n tenant-root get helmreleases\n/],
  ])('has one fix for %s', (_, objects, expected) => {
    expect(fixOf(objects)).toEqual([expect.stringMatching(expected)]);
  });

  it('forces no failing writer, unless that one waits on it', () => {
    expect(fixOf([tenant, victim, writer(failing('template: nil pointer'))])[0]).not.toContain('forceAt');
    expect(fixOf([tenant, victim, writer(timingOutOn([victim]))])[0]).toContain('forceAt');
  });

  it('sees that a writer waits on it when the timeout names nothing', () => {
    const unnamed = failing('client rate limiter Wait returned an error: context deadline exceeded');
    expect(fixOf([tenant, victim, writer(unnamed, inventory([victim]))])[0]).toContain('forceAt');
    expect(fixOf([tenant, victim, writer(unnamed)])[0]).not.toContain('forceAt');
  });

  it('is caused by a failing writer, unless that one waits on it', () => {
    const links = (state) =>
      linksOf(
        [releaseValuesMissing, flagging('release-failed', HelmRelease, writer())],
        [tenant, victim, writer(state)],
      );
    expect(links(failing('template: nil pointer'))).toEqual(['release-failed > release-values-missing']);
    expect(links(timingOutOn([victim]))).toEqual([]);
    expect(links({})).toEqual([]);
  });
});
