import { describe, expect, it } from 'vitest';
import { foundationdbVersionPin } from '../../../src/checks/applications/foundationdb-version-pin.js';
import { FoundationDBCluster } from '../../../src/resources/kinds/applications.js';
import { ConfigMap } from '../../../src/resources/kinds/core.js';
import { HelmRelease } from '../../../src/resources/kinds/helm-release.js';
import { annotations, object, renderedBy } from '../../support/builders/object.js';
import { release } from '../../support/builders/releases.js';
import { cozystack } from '../../support/builders/workloads.js';
import { commandsOf, findingOf, findingsOf, said } from '../../support/diagnose.js';
import { flagging, linksOf } from '../../support/links.js';

function database({ line = 'v7.3', stored = undefined, deployed = '7.3.63', running = deployed }) {
  const owner = release('tenant-a/db', { spec: { values: { version: line, cluster: { version: stored } } } });
  return [
    owner,
    object(FoundationDBCluster, 'tenant-a/db', renderedBy(owner), {
      spec: { version: deployed },
      status: { runningVersion: running },
    }),
  ];
}
const stamp = (version) =>
  object(
    ConfigMap,
    'cozy-system/cozystack-version',
    { data: { version } },
    annotations({ 'cozystack.io/migration-60-needs-attention': 'x/y=z,tenant-a/db=cluster.version:7.3.69->7.3.63' }),
  );
const downgraded = database({ stored: '7.3.69' });
const patchIn = (finding) =>
  commandsOf(finding)
    .find((command) => command.includes(' patch '))
    ?.split(' -p ')[1];

describe('foundationdb-version-pin', () => {
  it.each([
    ['a cluster on the pin, whatever the migration noted', [cozystack('1.7.0'), stamp('61'), ...database({})]],
    ['a step up, compared as numbers', [cozystack('1.7.0'), ...database({ stored: '7.3.7' })]],
    [
      'a move to the next line',
      [cozystack('1.7.0'), ...database({ line: 'v7.4', deployed: '7.4.1', running: '7.3.63' })],
    ],
    ['1.6', [cozystack('1.6.2'), ...downgraded]],
    ['an unknown version', downgraded],
  ])('is quiet about %s', (_, objects) => {
    expect(findingsOf(foundationdbVersionPin, objects)).toEqual([]);
  });

  it.each([
    [
      'warning',
      'was downgraded from 7.3.69',
      { stored: '7.3.69' },
      `'{"spec":{"values":{"cluster":{"version":null}}}}'`,
    ],
    ['warning', 'is being downgraded from 7.3.100', { running: '7.3.100' }, undefined],
    ['critical', 'runs 7.1.67', { stored: '7.1.67', deployed: '7.1.67' }, undefined],
    [
      'warning',
      'refuses to render',
      { stored: '7.4.1', deployed: '7.4.1' },
      `'{"spec":{"values":{"version":"v7.4"}}}'`,
    ],
    [
      'warning',
      'refuses to render',
      { stored: '7.4.1' },
      `'{"spec":{"values":{"version":"v7.3","cluster":{"version":null}}}}'`,
    ],
  ])('is %s and says "%s"', (severity, words, state, patch) => {
    const finding = findingOf(foundationdbVersionPin, [cozystack('1.7.0'), ...database(state)]);
    expect(finding).toMatchObject({ severity, summary: expect.stringContaining(words) });
    expect(patchIn(finding)).toBe(patch);
  });

  it.each([
    ['the migration stamp alone', []],
    ['a newer version', [cozystack('1.9.0')]],
  ])('goes by %s, and then patches nothing', (_, more) => {
    const finding = findingOf(foundationdbVersionPin, [stamp('61'), ...downgraded, ...more]);
    expect(said(finding)).toContain('Migration 60 noted cluster.version:7.3.69->7.3.63.');
    expect(patchIn(finding)).toBeUndefined();
  });

  it('causes the refused render', () => {
    const objects = database({ stored: '7.4.1', deployed: '7.4.1' });
    expect(
      linksOf(
        [foundationdbVersionPin, flagging('release-failed', HelmRelease, objects[0])],
        [cozystack('1.7.0'), ...objects],
      ),
    ).toEqual(['foundationdb-version-pin > release-failed']);
  });
});
