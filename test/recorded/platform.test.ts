import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { gatewayNotReconciled } from '../../src/checks/applications/gateway-not-reconciled.js';
import { PLATFORM_CHECKS } from '../../src/checks/platform/index.js';
import { releaseSettingsDrift } from '../../src/checks/releases/release-settings-drift.js';
import { CONFIG_HASH, configHash } from '../../src/resources/config-hash.js';
import { MINUTE } from '../../src/support/time.js';
import { brief, commandsOf, reportOf, said } from '../support/diagnose.js';

const checks = [...new Set([...PLATFORM_CHECKS, releaseSettingsDrift, gatewayNotReconciled])];

const recording = (name) =>
  JSON.parse(readFileSync(new URL(`../fixtures/recorded/platform/${name}.json`, import.meta.url), 'utf8'));

/** The report on a recording, as of some minutes after its capture. */
function replay(name, minutes = 0) {
  const { objects, capturedAt } = recording(name);
  return reportOf(objects, { checks, origin: { time: Date.parse(capturedAt) + minutes * MINUTE } });
}

const briefs = ({ findings }) => findings.map(brief).sort();

describe('what source-controller, source-watcher and cozystack-operator wrote', () => {
  it.each(['sources-healthy', 'generator-cured'])('is quiet in %s', (name) => {
    expect(briefs(replay(name, 60))).toEqual([]);
  });

  it('gives one incident for each broken source or build', () => {
    const report = replay('sources-failing');
    expect(briefs(report)).toEqual([
      'critical source-not-ready demo-empty',
      'critical source-not-ready demo.badpath',
      'critical source-not-ready demo.nosource',
      'warning package-not-ready demo.badpath',
      'warning package-not-ready demo.nosource',
      'warning source-not-ready demo-old',
    ]);
    expect(report.incidents).toHaveLength(3);
  });

  it('shows how long a source has failed, although each retry moved the time of its conditions', () => {
    const report = replay('source-error-varies');
    expect(briefs(report)).toEqual(['critical source-not-ready demo-flaky', 'warning source-not-ready demo-old']);
    for (const { summary } of report.findings) expect(summary).toMatch(/failing for 3m2\ds/);
  });

  it.each([
    ['generator-requested-only', 'stalled', 'warning'],
    ['generator-marked-only', 'marked', 'warning'],
    ['generator-recovering', 'recovering', 'warning'],
    ['generator-exhausted', 'exhausted', 'critical'],
  ])('is one incident in %s', (name, state, severity) => {
    const { findings, incidents } = replay(name);
    expect(incidents).toHaveLength(1);
    expect(findings.filter(({ causedBy }) => causedBy.length === 0)).toMatchObject([
      { check: 'artifact-generator-stuck', severity, columns: { state } },
    ]);
  });

  it('is a failing download, not a stuck generator, while source-watcher retries', () => {
    const report = replay('generator-download-fails');
    expect(briefs(report)).toEqual(['warning package-not-ready demo.blog', 'warning source-not-ready demo.blog']);
    expect(report.findings.map(said).join()).toContain('connection refused');
  });
});

describe('what cozystack-controller wrote', () => {
  function hashesOf(name) {
    const { objects } = recording(name);
    const api = objects.find(({ metadata }) => metadata.name === 'cozystack-api');
    const definitions = objects.filter(({ kind }) => kind === 'ApplicationDefinition');
    return { theirs: api.spec.template.metadata.annotations[CONFIG_HASH], ours: configHash(definitions, 'B') };
  }
  const first = hashesOf('config-healthy').theirs;

  it.each(['config-healthy', 'config-restamped'])('has our hash and is quiet in %s', (name) => {
    const { theirs, ours } = hashesOf(name);
    expect(ours).toBe(theirs);
    expect(briefs(replay(name, 60))).toEqual([]);
  });

  it('keeps the hash and the release as they were after an annotation, and both are reported', () => {
    expect(hashesOf('config-annotated')).toEqual({ theirs: first, ours: first });
    const report = replay('config-annotated', 6);
    expect(briefs(report)).toEqual(['warning config-stale cozystack-api', 'warning release-settings-drift shop-one']);
    expect(report.incidents.map((incident) => commandsOf(incident)[0])).toEqual([
      'kubectl -n cozy-system rollout restart deployment/cozystack-api',
    ]);
  });

  it('lacks the stamp of a change made while it was stopped, until it starts', () => {
    const stamped = hashesOf('config-restamped').theirs;
    expect(stamped).not.toBe(first);
    expect(hashesOf('config-unstamped')).toEqual({ theirs: first, ours: stamped });
    expect(briefs(replay('config-unstamped'))).toEqual([]);
    expect(replay('config-unstamped', 6).findings.flatMap(commandsOf)).toContain(
      'kubectl -n cozy-system rollout restart deployment/cozystack-controller',
    );
  });

  it('names the foreign Gateway, and is woken after that is deleted', () => {
    expect(replay('gateway-blocked').findings.flatMap(commandsOf).slice(1, 3)).toEqual([
      'kubectl -n tenant-demo delete gateway.gateway.networking.k8s.io edge --wait=false',
      expect.stringContaining('annotate tenantgateway.gateway.cozystack.io edge'),
    ]);
  });
});
