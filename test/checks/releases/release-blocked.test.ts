import { describe, expect, it } from 'vitest';
import { RELEASE_CHECKS } from '../../../src/checks/releases/index.js';
import { releaseBlocked } from '../../../src/checks/releases/release-blocked.js';
import { HelmRelease } from '../../../src/resources/kinds/helm-release.js';
import { condition, conditions, labels, patched } from '../../support/builders/object.js';
import { failing, release } from '../../support/builders/releases.js';
import { midAttempt, notReady } from '../../support/builders/shards.js';
import { brief, findingOf, findingsOf, reportOf, said } from '../../support/diagnose.js';

const waiting = (name, on, since = '1h') =>
  release(
    `ns/${name}`,
    { spec: { dependsOn: on.map((one) => ({ name: one })) } },
    notReady('DependencyNotReady', `dependency 'ns/${on[0]}' is not ready`, since),
  );

describe('release-blocked', () => {
  it('is early while the wait for a missing release is young', () => {
    expect(findingOf(releaseBlocked, [waiting('a', ['gone'], '2m')])).toMatchObject({ severity: 'info', early: true });
  });

  it('is a notice all along a chain whose root is in its first attempt', () => {
    const objects = [waiting('a', ['b']), waiting('b', ['root']), midAttempt(release('ns/root'), '8m')];
    expect(findingsOf(releaseBlocked, objects).map(({ severity, early }) => early ?? severity)).toEqual([
      'info',
      'info',
    ]);
  });

  it('follows every dependency to the root, not only the one named', () => {
    const objects = [
      waiting('a', ['fine', 'b']),
      waiting('b', ['root']),
      release('ns/fine'),
      release('ns/root', failing('boom', 12)),
    ];
    const { incidents, findings } = reportOf(objects, { checks: RELEASE_CHECKS });
    expect(incidents).toHaveLength(1);
    expect(findings.map(brief)).toEqual([
      'critical release-loop root',
      'warning release-blocked b',
      'warning release-blocked a',
    ]);
  });

  it('reports a cycle once, and what hangs on it as symptoms', () => {
    const objects = [waiting('c', ['a']), waiting('a', ['b']), waiting('b', ['c']), waiting('tail', ['b'])];
    const { incidents, findings } = reportOf(objects, { checks: [releaseBlocked] });
    expect(incidents).toHaveLength(1);
    expect(findings.filter(({ severity }) => severity === 'critical').map(said)).toEqual([
      expect.stringContaining('ns/a → ns/b → ns/c → ns/a'),
    ]);
  });

  it('walks a chain of any length', () => {
    const chain = Array.from({ length: 2000 }, (_, i) => waiting(`r${i}`, [`r${i + 1}`]));
    expect(findingsOf(releaseBlocked, chain).filter(({ severity }) => severity === 'warning')).toHaveLength(2000);
  });

  it('is a warning behind a release that has long been Ready with a trailing observedGeneration', () => {
    const trailing = release('ns/b', { metadata: { generation: 2 }, status: { lastAttemptedGeneration: 2 } });
    expect(findingOf(releaseBlocked, [waiting('a', ['b']), trailing]).severity).toBe('warning');
  });

  it.each([
    ['info', '20s'],
    ['warning', '6m'],
  ])('is %s when its dependency has been Ready for %s', (severity, since) => {
    const ready = release('ns/b', conditions(condition('Ready', 'True', since)));
    expect(findingOf(releaseBlocked, [waiting('a', ['b']), ready]).severity).toBe(severity);
  });

  it("sends a Package's release to the PackageSource, which holds dependsOn", () => {
    const packaged = patched(waiting('a', ['gone']), labels({ 'cozystack.io/package': 'cozystack.a' }));
    expect(findingOf(releaseBlocked, [packaged]).remediation[0].description).toContain('PackageSource cozystack.a');
  });

  it('reports a release that depends on itself', () => {
    expect(findingOf(releaseBlocked, [waiting('a', ['a'])]).severity).toBe('critical');
  });

  it('says that a dependency does not exist only when all releases were read', () => {
    const blocked = release(
      'ns/a',
      { spec: { dependsOn: [{ name: 'b', namespace: 'other' }] } },
      notReady('DependencyNotReady', "dependency 'other/b' is not ready"),
    );
    expect(said(findingOf(releaseBlocked, [blocked]))).toContain('other/b does not exist');
    expect(said(findingOf(releaseBlocked, [blocked], { namespace: 'ns' }))).toContain('other/b was not read');
  });

  it('names a missing chart source', () => {
    const finding = findingOf(releaseBlocked, [
      release('ns/a', notReady('ArtifactFailed', 'could not get Source object')),
    ]);
    expect(said(finding)).toContain('ExternalArtifact cozy-system/chart does not exist');
  });

  it('is not checked when releases cannot be read', () => {
    const { notChecked } = reportOf([], { checks: [releaseBlocked], unreadable: [HelmRelease] });
    expect(notChecked).toEqual([
      { check: 'release-blocked', reason: 'cannot list helmreleases.helm.toolkit.fluxcd.io: forbidden' },
    ]);
  });
});
