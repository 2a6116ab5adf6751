import { describe, expect, it } from 'vitest';
import { artifactGeneratorStuck } from '../../../src/checks/platform/artifact-generator-stuck.js';
import { packageNotReady } from '../../../src/checks/platform/package-not-ready.js';
import { sourceNotReady } from '../../../src/checks/platform/source-not-ready.js';
import { HelmRelease } from '../../../src/resources/kinds/helm-release.js';
import { ago, created } from '../../support/builders/object.js';
import {
  attempt,
  cozyPackage,
  generator,
  NO_CONDITIONS,
  packageSource,
  platformPackage,
  ready,
} from '../../support/builders/platform.js';
import { release } from '../../support/builders/releases.js';
import { brief, commandsOf, findingOf, findingsOf, reportOf, said } from '../../support/diagnose.js';
import { flagging, linksOf } from '../../support/links.js';

const waiting = (name, on, since = '1h', ...patches) =>
  cozyPackage(
    name,
    ready('False', since, 'DependenciesNotReady'),
    { status: { dependencies: { base: { ready: true }, [on]: { ready: false } } } },
    ...patches,
  );
const copying = packageSource('redis', ready('Unknown', '1h', 'Progressing'));
const RESTART = 'kubectl -n cozy-system rollout restart deployment/cozystack-operator';

describe('package-not-ready', () => {
  it.each([
    ['a source without a Package', [packageSource('redis')]],
    ['a new Package', [cozyPackage('redis', NO_CONDITIONS, created('4m'))]],
    ['a short wait', [waiting('hami', 'gpu', '4m'), cozyPackage('gpu', NO_CONDITIONS, created('4m'))]],
    ['a dependency that just became Ready', [waiting('hami', 'gpu'), cozyPackage('gpu', ready('True', '2s'))]],
    ['a generator in routine recovery', [copying, generator('redis', ready('Unknown', '1h'), attempt(1, '5s'))]],
    ['a generator that just became Ready', [copying, generator('redis', ready('True', '2s'))]],
    ['a Package that is being deleted', [waiting('hami', 'gpu', '1h', { metadata: { deletionTimestamp: ago('1s') } })]],
  ])('is quiet about %s', (_, objects) => {
    expect(findingsOf(packageNotReady, objects)).toEqual([]);
  });

  it.each([
    ['artifact-generator-stuck', ready('Unknown', '3m')],
    ['source-not-ready', ready('False', '3m', 'BuildFailed')],
  ])('follows %s at once', (cause, state) => {
    const objects = [packageSource('redis', state), generator('redis', state), cozyPackage('redis')];
    expect(linksOf([packageNotReady, artifactGeneratorStuck, sourceNotReady], objects)).toEqual([
      `${cause} > package-not-ready`,
    ]);
  });

  it.each([
    ['names no source', [packageSource('redis', ready('Unknown', '6m', 'SourceRefNotSet'))]],
    ['has no generator', [packageSource('redis', ready('Unknown', '6m', 'ArtifactGeneratorNotFound'))]],
    ['offers default', [packageSource('redis'), cozyPackage('redis', ready('False', '6m', 'VariantNotFound'))]],
    ['denied by a webhook', [cozyPackage('redis', ready('False', '6m', 'HelmReleaseFailed', 'denied by a webhook'))]],
  ])('says "%s"', (words, objects) => {
    expect(said(findingOf(packageNotReady, objects))).toContain(words);
  });

  it.each([
    ['no conditions', [cozyPackage('redis', NO_CONDITIONS)]],
    ['a generator that has long been Ready', [copying, generator('redis')]],
    ['a dependency that has long been Ready', [waiting('hami', 'gpu'), cozyPackage('gpu')]],
  ])('turns to the operator on %s', (_, objects) => {
    expect(commandsOf(findingOf(packageNotReady, objects))).toContain(RESTART);
  });

  it('enables or ignores a missing dependency, and keeps what the lists already hold', () => {
    const platform = platformPackage({ bundles: { enabledPackages: ['x'], disabledPackages: ['gpu', 'y'] } });
    const finding = findingOf(packageNotReady, [
      platform,
      waiting('hami', 'gpu', '1h', { spec: { ignoreDependencies: ['z'] } }),
    ]);
    expect(finding.summary).toBe('Package hami waits for gpu, for which no Package exists.');
    expect(commandsOf(finding).slice(0, 2)).toEqual([
      expect.stringContaining('{"bundles":{"enabledPackages":["x","gpu"],"disabledPackages":["y"]}}'),
      expect.stringContaining('{"ignoreDependencies":["z","gpu"]}'),
    ]);
  });

  it.each([
    ['a missing dependency', waiting('hami', 'gpu', '1m')],
    ['a variant that does not exist', cozyPackage('redis', ready('False', '1m', 'VariantNotFound'))],
    ['a source without a reference', packageSource('redis', ready('Unknown', '1m', 'SourceRefNotSet'))],
  ])('is early on %s, while that is young', (_, subject) => {
    expect(findingOf(packageNotReady, [subject])).toMatchObject({ severity: 'info', early: true, since: ago('1m') });
  });

  it.each([
    ['default', true],
    ['default,oidc', false],
  ])('chooses the variant only where there is one (%s)', (variants, chooses) => {
    const wrong = cozyPackage('redis', ready('False', '1h', 'VariantNotFound'), { spec: { variant: 'gone' } });
    const finding = findingOf(packageNotReady, [packageSource('redis', { status: { variants } }), wrong]);
    expect(commandsOf(finding).join().includes('{"spec":{"variant":"default"}}')).toBe(chooses);
  });

  it('ignores no dependency that exists', () => {
    const failed = cozyPackage('gpu', ready('False', '1m', 'HelmReleaseFailed'));
    const findings = findingsOf(packageNotReady, [waiting('hami', 'gpu'), failed]);
    expect(findings.map(brief).sort()).toEqual(['info package-not-ready gpu', 'warning package-not-ready hami']);
    expect(findings.flatMap(commandsOf).join()).not.toContain('ignoreDependencies');
  });

  it('follows a chain to its end at once, and survives a cycle', () => {
    const rootsOf = (objects) =>
      reportOf(objects, { checks: [packageNotReady] }).incidents.map(({ roots, findings }) => [
        roots.length,
        findings.length,
      ]);
    expect(rootsOf([waiting('a', 'b', '1s'), waiting('b', 'c', '1s'), waiting('c', 'gone')])).toEqual([[1, 3]]);
    expect(rootsOf([waiting('a', 'b'), waiting('b', 'a')])).toEqual([[1, 2]]);
  });

  it('is critical when a release waits for one that it has not written', () => {
    const user = release('a/app');
    const blocked = flagging('release-blocked', HelmRelease, user, HelmRelease.ref('cozy-hami', 'hami'));
    const { findings } = reportOf([user, packageSource('hami'), waiting('hami', 'gpu')], {
      checks: [packageNotReady, blocked],
    });
    expect(findings.map(brief)).toEqual(['critical package-not-ready hami', 'warning release-blocked app']);
  });
});
