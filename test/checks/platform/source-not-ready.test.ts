import { describe, expect, it } from 'vitest';
import { sourceNotReady } from '../../../src/checks/platform/source-not-ready.js';
import { ExternalArtifact, HelmChart, HelmRepository } from '../../../src/resources/kinds/flux-sources.js';
import { HelmRelease } from '../../../src/resources/kinds/helm-release.js';
import { ago, condition, conditions, created, object } from '../../support/builders/object.js';
import { generator, NO_CONDITIONS, ready, repository, UNBUILT } from '../../support/builders/platform.js';
import { release } from '../../support/builders/releases.js';
import { warningEvent } from '../../support/builders/workloads.js';
import { findingOf, findingsOf, reportOf, said } from '../../support/diagnose.js';
import { flagging, linksOf } from '../../support/links.js';

const fetchFailed = (since) =>
  conditions(
    condition('Ready', 'Unknown', '5s', 'Progressing'),
    condition('FetchFailed', 'True', since, 'OCIArtifactPullFailed', 'manifest unknown'),
  );
const EMPTY = { status: { artifact: undefined } };
const UNTOUCHED = { status: { observedGeneration: -1, artifact: undefined, conditions: undefined } };
const cannotFetch = ready('False', '1h', 'SourceFetchFailed', 'get sources failed');

describe('source-not-ready', () => {
  it.each([
    ['a Ready source', repository('a')],
    ['a new source', repository('a', UNTOUCHED, created('1m'))],
    ['an OCI HelmRepository', object(HelmRepository, 'a/charts', { spec: { type: 'oci' } }, UNTOUCHED)],
    ['a forced rebuild', generator('a', ready('False', '1h', 'SourceWatcherRecoveryForced'))],
    ['a generator that is Unknown', generator('a', ready('Unknown', '1h'))],
  ])('is quiet about %s', (_, subject) => {
    expect(findingsOf(sourceNotReady, [subject])).toEqual([]);
  });

  it.each([
    ['a short failure', repository('a', fetchFailed('110s'))],
    ['a new generator', generator('a', cannotFetch, created('1m'))],
  ])('is early on %s', (_, subject) => {
    expect(findingOf(sourceNotReady, [subject])).toMatchObject({ severity: 'info', early: true });
  });

  it.each([
    ['info', 'is suspended', repository('a', fetchFailed('1h'), { spec: { suspend: true } })],
    ['warning', 'manifest unknown', repository('a', fetchFailed('3m'))],
    ['critical', 'has no artifact', repository('a', fetchFailed('3m'), EMPTY)],
    ['warning', 'has given up', repository('a', conditions(condition('Stalled', 'True', '1s', 'URLInvalid')))],
    ['warning', 'never looked at it', repository('a', UNTOUCHED)],
    [
      'warning',
      'upgrade never began',
      repository('cozystack-platform', fetchFailed('1h'), { metadata: { generation: 2 } }),
    ],
    ['warning', 'gets no update', repository('cozystack-platform', fetchFailed('1h'))],
    ['warning', 'no such path', generator('a', ready('False', '1s', 'BuildFailed', 'no such path'))],
    ['critical', 'cozystack-packages does not exist', generator('a', cannotFetch, UNBUILT)],
  ])('is %s and says "%s"', (severity, words, subject) => {
    const finding = findingOf(sourceNotReady, [subject]);
    expect(finding.severity).toBe(severity);
    expect(said(finding)).toContain(words);
  });

  describe('with an error that differs at every retry', () => {
    const retried = (times, ...patches) => {
      const source = repository('a', fetchFailed('1s'), ...patches);
      return [source, ...times.map((since) => warningEvent(source, 'OCIArtifactPullFailed', `port ${since}`, since))];
    };
    const BACKOFF = ['383s', '380s', '374s', '362s', '338s', '290s', '194s', '1s'];

    it.each([
      ['the first of its retries', retried(BACKOFF), '6m'],
      ['the retries whose events are left', retried(['46m', '31m', '16m', '1s']), '31m'],
      ['its creation, if it never succeeded', retried([], EMPTY, { status: { observedGeneration: -1 } }), '30d'],
    ])('dates the failure from %s', (_, objects, duration) => {
      expect(findingOf(sourceNotReady, objects).summary).toContain(`failing for ${duration}`);
    });

    it.each([
      ['an earlier failure that passed', retried(['600s', '599s', '596s', '4s', '1s'])],
      ['failures before its last fetch', retried(BACKOFF, { status: { artifact: { lastUpdateTime: ago('1m') } } })],
      ['the age of a source that lost its artifact just now', retried([], EMPTY)],
    ])('does not count %s', (_, objects) => {
      expect(findingOf(sourceNotReady, objects).early).toBe(true);
    });
  });

  it('makes a source the root of the generators and charts that cannot fetch it, and of no build error', () => {
    const source = repository('cozystack-packages', fetchFailed('1h'), EMPTY);
    const chart = object(
      HelmChart,
      'cozy-system/chart',
      { spec: { sourceRef: { kind: 'OCIRepository', name: 'cozystack-packages' } } },
      fetchFailed('1h'),
    );
    const objects = [
      source,
      chart,
      generator('a', cannotFetch),
      generator('b', ready('False', '1h', 'ValidationFailed')),
    ];
    const { findings } = reportOf(objects, { checks: [sourceNotReady] });
    expect(
      findings
        .filter(({ causedBy }) => causedBy.length > 0)
        .map(({ resource }) => resource.name)
        .sort(),
    ).toEqual(['a', 'chart']);
  });

  it('speaks for the artifacts that were never built from it', () => {
    const user = release('a/redis');
    const blocked = flagging('release-blocked', HelmRelease, user, ExternalArtifact.ref('cozy-system', 'a-chart'));
    const objects = [
      user,
      repository('cozystack-packages', fetchFailed('1h'), EMPTY),
      generator('a', UNBUILT, NO_CONDITIONS),
    ];
    expect(linksOf([sourceNotReady, blocked], objects)).toEqual(['source-not-ready > release-blocked']);
  });

  it('stays a warning while a generator keeps its artifacts, whatever fails on it', () => {
    const [user, failed] = [release('a/redis'), generator('a', ready('False', '1h', 'BuildFailed'))];
    const { findings } = reportOf([user, failed], {
      checks: [sourceNotReady, flagging('release-timeout', HelmRelease, user, failed)],
    });
    expect(findings.map(({ severity }) => severity)).toEqual(['warning', 'warning']);
  });

  it('tells generators that lack one source as one incident', () => {
    const { incidents } = reportOf([generator('a', cannotFetch), generator('b', cannotFetch)], {
      checks: [sourceNotReady],
    });
    expect(incidents.map(({ title }) => title)).toEqual([
      '2 artifact generators cannot fetch OCIRepository cozy-system/cozystack-packages',
    ]);
  });
});
