import { describe, expect, it } from 'vitest';
import { HAZARDS } from '../../../src/checks/upgrade/index.js';
import { parseVersion } from '../../../src/resources/version.js';
import { cozystack } from '../../support/builders/workloads.js';
import { findingsOf, reportOf, said } from '../../support/diagnose.js';
import { app, vmOf } from './example.js';
import { EVERY_UPGRADE } from './hazards/every-upgrade.js';
import { TO_1_5 } from './hazards/to-1.5.js';
import { TO_1_6 } from './hazards/to-1.6.js';
import { TO_1_7 } from './hazards/to-1.7.js';

const EXAMPLES = { ...EVERY_UPGRADE, ...TO_1_5, ...TO_1_6, ...TO_1_7 };

const told = (finding) =>
  `${finding.severity}: ${said(finding)} ${finding.remediation.map(({ description, command = '' }) => `${description} ${command}`).join(' ')}`.replaceAll(
    '\n',
    ' ',
  );

it('has one example for every row', () => {
  expect(Object.keys(EXAMPLES).sort()).toEqual(HAZARDS.map(({ id }) => id).sort());
});

describe.each(HAZARDS.filter(({ id }) => id in EXAMPLES))('$id', (hazard) => {
  const { upgrade, quiet, found } = EXAMPLES[hazard.id];
  const run = (objects, [from, to] = upgrade) =>
    findingsOf(hazard, [cozystack(from), ...objects], { upgradeTo: parseVersion(to) }).map(told);

  it('is quiet about its look-alikes', () => {
    expect(quiet).not.toEqual([]);
    for (const objects of quiet) expect(run(objects)).toEqual([]);
  });

  it('finds the hazard', () => {
    expect(found).not.toEqual([]);
    for (const [objects, pattern] of found) expect(run(objects)).toEqual([expect.stringMatching(pattern)]);
  });

  it('is quiet when its step is not crossed', () => {
    const [from, to] = upgrade;
    const nextPatch = from.replace(/\d+$/, (patch) => `${+patch + 1}`);
    for (const [objects] of found)
      expect(run(objects, hazard.steps === 'every' ? [to, to] : [from, nextPatch])).toEqual([]);
  });
});

describe('rows with more than one step or outcome', () => {
  const found = (id, from, to, objects, options = {}) =>
    reportOf([cozystack(from), ...objects], {
      checks: HAZARDS.filter((hazard) => hazard.id === id),
      upgradeTo: parseVersion(to),
      ...options,
    });

  it('lets SeaweedFS go straight to 1.5.4 or later', () => {
    for (const to of ['1.5.4', '1.6.0'])
      expect(found('upgrade-seaweedfs-unsafe-target', '1.4.6', to, [app('SeaweedFS')]).findings).toEqual([]);
  });

  it.each([
    ['1.4.6', '1.5.4', 0],
    ['1.4.6', '1.6.0', 1],
    ['1.5.2', '1.5.4', 1],
  ])("finds SeaweedFS's unprotected database from %s to %s %i times", (from, to, times) => {
    const id = 'upgrade-seaweedfs-database-unprotected';
    const [[objects]] = EXAMPLES[id].found;
    expect(found(id, from, to, objects).findings).toHaveLength(times);
  });

  it("judges Kubernetes by the API server's version when it is known", () => {
    const on = (kubernetesVersion) =>
      found('upgrade-kubernetes-too-old', '1.4.6', '1.5.4', [], { origin: { kubernetesVersion } });
    expect(on('v1.32.9+k3s1').summary.critical).toBe(1);
    expect(on('v1.33.0-eks-1').findings).toEqual([]);
    expect(on(undefined).notes.join()).toContain('Kubernetes version is unknown');
  });

  it.each([
    ['1.4.5', '1.4.6', []],
    ['1.5.2', '1.5.4', ['warning']],
    ['1.6.5', '1.7.0', ['info']],
  ])('rates a stopped VM that is waited for, from %s to %s, as %j', (from, to, severities) => {
    const objects = [app('VMInstance'), vmOf(app('VMInstance'), { spec: { runStrategy: 'Halted' } })];
    expect(found('upgrade-vm-wait-loop', from, to, objects).findings.map(({ severity }) => severity)).toEqual(
      severities,
    );
  });

  it('folds expected restarts into one notice', () => {
    const objects = [app('Kafka'), app('Redis'), app('Postgres'), app('Postgres', {}, 'other')];
    expect(found('upgrade-expected-restarts', '1.6.5', '1.7.0', objects).incidents).toMatchObject([
      { severity: 'info', title: expect.stringContaining('4 objects') },
    ]);
  });
});
