import { readdirSync, readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { configStale } from '../../src/checks/platform/config-stale.js';
import { configHash, serializeDefinitions, unlistedKeys } from '../../src/resources/config-hash.js';
import { ApplicationDefinition } from '../../src/resources/kinds/cozystack.js';
import { definition } from '../support/builders/platform.js';
import { snapshotOf } from '../support/diagnose.js';

// Each holds the bytes that Go's encoding/json wrote for its definitions.
const folder = new URL('config-hash-vectors/', import.meta.url);

describe('the config hash', () => {
  it.each(readdirSync(folder))('equals Go on %s, after the projection', (file) => {
    const { definitions, shape, serialized, sha256 } = JSON.parse(readFileSync(new URL(file, folder), 'utf8'));
    const { apiVersion, kind } = ApplicationDefinition;
    const raw = definitions.map((one) => ({ apiVersion, kind, ...one }));
    const projected = snapshotOf(raw, { checks: [configStale] }).all(ApplicationDefinition);
    expect(serializeDefinitions(projected.toReversed(), shape)).toBe(serialized);
    expect(configHash(projected, shape)).toBe(sha256);
  });

  it('drops keys that no shape has, and names them', () => {
    const later = definition('redis', { spec: { constructor: 1, secrets: { include: [{ future: true }] } } });
    const known = definition('redis', { spec: { secrets: { include: [{}] } } });
    expect(configHash([later], 'D')).toBe(configHash([known], 'D'));
    expect(unlistedKeys(later)).toEqual(['spec.constructor', 'spec.secrets.include.future']);
    expect(unlistedKeys(known)).toEqual([]);
  });
});
