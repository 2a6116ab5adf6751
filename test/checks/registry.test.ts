import { readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { needsOf } from '../../src/checks/check.js';
import { ALL_CHECKS, CHECKS } from '../../src/checks/index.js';
import { groupBy, unique } from '../../src/support/collections.js';
import { parseDuration } from '../../src/support/time.js';
import { ROOT } from '../support/cli.js';

const folder = join(ROOT, 'src/checks');
const sources = readdirSync(folder, { recursive: true })
  .filter((path) => path.endsWith('.ts'))
  .map((path) => ({ path, text: readFileSync(join(folder, path), 'utf8') }));
const ids = ALL_CHECKS.map(({ id }) => id);
const needs = ALL_CHECKS.flatMap(needsOf);

describe('the registry', () => {
  it('lists each check once, under the name of its file', () => {
    const files = sources.filter(({ path, text }) => !path.startsWith('upgrade') && /= defineCheck[<(]/.test(text));
    expect(files.map(({ path }) => basename(path, '.ts')).sort()).toEqual(CHECKS.map(({ id }) => id).sort());
    expect(unique(ids)).toEqual(ids);
  });

  it('has every check that a link names', () => {
    const links = sources.flatMap(
      ({ text }) => text.match(/findingsOn\((?:[^()]|\([^()]*\))*\)|criticalIfCausing: \[[^\]]*\]/g) ?? [],
    );
    const named = links.flatMap((link) =>
      [...link.replace(/\.ref\([^()]*\)/g, '').matchAll(/'([a-z]+(?:-[a-z]+)+)'/g)].map(([, id]) => id),
    );
    expect(named.length).toBeGreaterThan(10);
    expect(named.filter((id) => !ids.includes(id))).toEqual([]);
  });

  it('says of every check whether it was observed or derived', () => {
    const evidence = readFileSync(join(ROOT, 'docs/evidence.md'), 'utf8');
    expect(CHECKS.map(({ id }) => id).filter((id) => !evidence.includes(`\`${id}\``))).toEqual([]);
  });

  it('defines each kind once', () => {
    const twice = [...groupBy(unique(needs.map(({ kind }) => kind)), ({ id }) => id)].filter(
      ([, kinds]) => kinds.length > 1,
    );
    expect(twice.map(([id]) => id)).toEqual([]);
  });

  it('asks for no Secret, no unfiltered ConfigMaps and nothing that cozystack-api serves', () => {
    const isBanned = ({ kind, name, labels }) =>
      /secret/i.test(kind.kind) ||
      /^(apps|core|sdn)\.cozystack\.io$/.test(kind.group) ||
      (kind.id === 'ConfigMap' && !name && !labels);
    expect(needs.filter(isBanned).map(({ kind }) => kind.id)).toEqual([]);
  });

  it.each(ALL_CHECKS)('$id explains itself', ({ title, explanation, thresholds = {} }) => {
    expect(title.length).toBeLessThanOrEqual(60);
    expect(Object.entries(explanation).filter(([, text]) => !/\w.*\.$/s.test(text))).toEqual([]);
    expect(
      Object.values(thresholds).filter(
        (one) => typeof one.default === 'string' && parseDuration(one.default) === undefined,
      ),
    ).toEqual([]);
  });
});
