import { describe, expect, it } from 'vitest';
import { artifactGeneratorStuck } from '../../../src/checks/platform/artifact-generator-stuck.js';
import { ExternalArtifact } from '../../../src/resources/kinds/flux-sources.js';
import { HelmRelease } from '../../../src/resources/kinds/helm-release.js';
import { ago, annotations, created, object } from '../../support/builders/object.js';
import {
  attempt,
  component,
  generator,
  NO_CONDITIONS,
  packageSource,
  ready,
  UNBUILT,
} from '../../support/builders/platform.js';
import { release } from '../../support/builders/releases.js';
import { warningEvent } from '../../support/builders/workloads.js';
import { commandsOf, findingOf, findingsOf, reportOf } from '../../support/diagnose.js';
import { flagging, linksOf } from '../../support/links.js';

const unknown = (since) => ready('Unknown', since, 'Progressing');
const forced = (since) => ready('False', since, 'SourceWatcherRecoveryForced');
const remedied = (marked, asked) => [
  ready('False', marked, 'SourceWatcherRecoveryForced', 'manual rebuild'),
  annotations({ 'reconcile.fluxcd.io/requestedAt': ago(asked) }),
];
const RESTART_FLUX = 'kubectl -n cozy-fluxcd rollout restart deployment/flux';
const stuck = (...patches) =>
  findingOf(artifactGeneratorStuck, [generator('redis', ...patches), packageSource('redis')]);

describe('artifact-generator-stuck', () => {
  it.each([
    ['a Ready generator, even with attempts left on it', [attempt(5, '1h')]],
    ['a build error', [ready('False', '1h', 'BuildFailed')]],
    ['a build under way', [unknown('110s')]],
    ['the instant before the operator counts its first attempt', [forced('1s')]],
    ['a remedy that was just applied in full', remedied('5s', '5s')],
    ['a new generator', [NO_CONDITIONS, created('1m')]],
    ['a first build under way', [unknown('4m'), UNBUILT]],
    ['one that is being deleted', [unknown('1h'), { metadata: { deletionTimestamp: ago('1m') } }]],
    ['one that is disabled', [unknown('1h'), annotations({ 'source.extensions.fluxcd.io/reconcile': 'Disabled' })]],
  ])('is quiet about %s', (_, patches) => {
    expect(findingsOf(artifactGeneratorStuck, [generator('redis', ...patches)])).toEqual([]);
  });

  it.each([
    ['stalled', 'warning', [unknown('3m')]],
    ['stalled', 'warning', [NO_CONDITIONS]],
    ['stalled', 'warning', [forced('3m'), UNBUILT]],
    ['marked', 'warning', [ready('False', '5s', 'SourceWatcherRecoveryForced', 'manual rebuild')]],
    ['marked', 'warning', remedied('5s', '1h')],
    ['marked', 'warning', remedied('3m', '3m')],
    ['unbuilt', 'warning', [unknown('6m'), UNBUILT]],
    ['recovering', 'info', [forced('5s'), attempt(1, '5s')]],
    ['recovering', 'info', [unknown('1h'), attempt(2, '170s')]],
    ['abandoned', 'warning', [unknown('1h'), attempt(2, '190s')]],
    ['recovering', 'warning', [forced('5m'), attempt(3, '10s')]],
    ['recovering', 'warning', [forced('9m'), attempt(5, '230s')]],
    ['exhausted', 'critical', [forced('12m'), attempt(5, '250s')]],
  ])('takes a generator as %s, at %s (%#)', (state, severity, patches) => {
    expect(stuck(...patches)).toMatchObject({ severity, columns: { state } });
  });

  it.each([
    [0, 'fetch sources failed: connection refused', '3m'],
    [1, 'fetch sources failed: connection refused', '6m'],
    [1, 'get sources failed: not ready', '3m'],
  ])('has %i findings after the event "%s", %s ago', (length, message, since) => {
    const subject = generator('redis', unknown('3m'));
    const event = warningEvent(subject, 'SourceFetchFailed', message, since);
    expect(findingsOf(artifactGeneratorStuck, [subject, event])).toHaveLength(length);
  });

  it('believes a PackageSource that says the operator gave up', () => {
    const objects = [
      generator('redis', unknown('10s')),
      packageSource('redis', ready('False', '1h', 'SourceWatcherStalled')),
    ];
    expect(findingOf(artifactGeneratorStuck, objects).severity).toBe('critical');
  });

  it('patches the status, then wakes source-watcher', () => {
    expect(commandsOf(stuck(unknown('1h')))).toEqual([
      `kubectl -n cozy-system patch artifactgenerator.source.extensions.fluxcd.io redis --subresource=status --type=merge -p '{"status":{"conditions":[{"type":"Ready","status":"False","reason":"SourceWatcherRecoveryForced","message":"manual rebuild","lastTransitionTime":"2026-08-28T14:00:00Z"}]}}'`,
      'kubectl -n cozy-system annotate artifactgenerator.source.extensions.fluxcd.io redis --overwrite reconcile.fluxcd.io/requestedAt=2026-08-28T14:00:00Z',
      'kubectl wait packagesource.cozystack.io/redis --for=condition=Ready --timeout=2m',
    ]);
  });

  it('gives both writes as changes that fix can make', () => {
    expect(
      stuck(unknown('1h'))
        .remediation.map(({ effect }) => effect)
        .slice(0, 2),
    ).toEqual(['write', 'write']);
  });

  it('starts a stopped operator before it waits for the PackageSource', () => {
    const commandsWith = (replicas) =>
      commandsOf(
        findingOf(artifactGeneratorStuck, [
          generator('redis', unknown('1h')),
          packageSource('redis'),
          component('cozystack-operator', 'v1.6.2', { spec: { replicas } }),
        ]),
      );
    expect(commandsWith(0)[2]).toBe('kubectl -n cozy-system scale deployment/cozystack-operator --replicas=1');
    expect(commandsWith(1).join()).not.toContain('cozystack-operator');
  });

  it('restarts Flux only when source-watcher does not answer', () => {
    const asked = annotations({ 'reconcile.fluxcd.io/requestedAt': 'now' });
    expect(commandsOf(stuck(unknown('1h'), asked))).toContain(RESTART_FLUX);
    expect(commandsOf(stuck(forced('1h'), attempt(5, '1h')))).toContain(RESTART_FLUX);
    expect(commandsOf(stuck(unknown('1h'), asked, { status: { lastHandledReconcileAt: 'now' } }))).not.toContain(
      RESTART_FLUX,
    );
  });

  it.each([
    [2, 'patch artifactgenerator.source.extensions.fluxcd.io g0 g1 '],
    [30, '| xargs -r -L1 kubectl patch artifactgenerator.source.extensions.fluxcd.io --subresource'],
  ])('fixes %i generators with one command', (length, expected) => {
    const objects = Array.from({ length }, (_, index) => generator(`g${index}`, unknown('1h')));
    const { incidents } = reportOf(objects, { checks: [artifactGeneratorStuck] });
    expect(incidents).toHaveLength(1);
    expect(commandsOf(incidents[0])[0]).toContain(expected);
  });

  it('is the critical cause of a release only through an artifact that is unusable', () => {
    const user = release('a/redis');
    const artifact = object(ExternalArtifact, 'cozy-system/redis-chart', { status: { artifact: { revision: 'v1' } } });
    const checks = [artifactGeneratorStuck, flagging('release-blocked', HelmRelease, user, artifact)];
    const unbuilt = [user, generator('redis', unknown('1h'), UNBUILT)];
    expect(linksOf(checks, [user, artifact, generator('redis', unknown('1h'))])).toEqual([]);
    expect(linksOf(checks, unbuilt)).toEqual(['artifact-generator-stuck > release-blocked']);
    expect(reportOf(unbuilt, { checks }).findings[0].severity).toBe('critical');
  });
});
