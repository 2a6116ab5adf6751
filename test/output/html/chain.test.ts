import { describe, expect, it } from 'vitest';
import { chainOf } from '../../../src/output/html/chain.js';
import { finding, incident, many } from '../../support/builders/report.js';

const drawn = (findings) =>
  chainOf(incident(findings).incident, findings).map(
    ({ level, name, causes }) => `${level} ${name}${causes.map((cause) => ` < ${cause.name}`).join('')}`,
  );

function sequence(length: number, checkOf: (at: number) => string) {
  const findings = [finding('node-down', 'n1')];
  for (let at = 0; at < length; at++)
    findings.push(finding(checkOf(at), `cozy/r${at}`, { causes: findings.slice(-1) }));
  return findings;
}

describe('the chain of causes', () => {
  it('gives each of a few findings a box, draws no arrow that a path implies, and ends at who is affected', () => {
    const root = finding('node-down', 'n1');
    const pod = finding('pod-failing', 'tenant-a/db-1', { causes: [root], application: undefined });
    const release = finding('release-loop', 'tenant-a/db', { causes: [root, pod] });
    expect(drawn([root, pod, release])).toEqual(['0 n1', '1 db-1 < n1', '2 db < db-1', '3 Postgres/db < db']);
  });

  it('folds hundreds of findings of one check into one box', () => {
    const roots = many(300, (at) => finding('vm-generation-lag', `tenant-${at % 9}/vm${at}`));
    const shard = finding('shard-starved', 'cozy/shard0', { causes: roots });
    expect(drawn([...roots, shard])).toEqual([
      '0 300 HelmReleases',
      '1 shard0 < 300 HelmReleases',
      '1 300 applications < 300 HelmReleases',
    ]);
  });

  it('folds a long run of releases that wait for each other', () => {
    expect(drawn(sequence(100, () => 'release-blocked'))).toEqual(['0 n1', '1 100 HelmReleases < n1']);
  });

  it('stays small and loses no finding, however deep or wide', () => {
    const deep = sequence(200, (at) => `check-${at}`);
    const wide = [deep[0], ...many(200, (at) => finding(`check-${at}`, `cozy/r${at}`, { causes: [deep[0]] }))];
    for (const findings of [deep, wide]) {
      const links = chainOf(incident(findings).incident, findings);
      expect(links.length).toBeLessThanOrEqual(10);
      expect(links.flatMap((link) => link.findings)).toHaveLength(201);
      expect(links.filter(({ causes }) => causes.length === 0)).toHaveLength(1);
    }
  });
});
