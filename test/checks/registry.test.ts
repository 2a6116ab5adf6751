import { readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { needsOf } from '../../src/checks/needs.js';
import { ALL_CHECKS, CHECKS } from '../../src/checks/index.js';
import { isStatusCheck } from '../../src/checks/status.js';
import { unique } from '../../src/support/collections.js';
import { defineKind } from '../../src/resources/kind.js';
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
    const written = CHECKS.filter((check) => !isStatusCheck(check));
    expect(files.map(({ path }) => basename(path, '.ts')).sort()).toEqual(written.map(({ id }) => id).sort());
    expect(unique(ids)).toEqual(ids);
  });

  it('lists every row of the table of operator health', () => {
    const rows = sources.flatMap(({ text }) => [...text.matchAll(/statusCheck(?:<.*>)?\(\{\s+id: '([^']+)'/g)]);
    expect(rows.map(([, id]) => id).filter((id) => !ids.includes(id))).toEqual([]);
  });

  it('refuses a second definition of a kind, whatever its version', () => {
    expect(() => defineKind({ apiVersion: 'apps/v2', kind: 'Deployment', plural: 'deployments' })).toThrow(
      'Deployment.apps is defined twice',
    );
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
