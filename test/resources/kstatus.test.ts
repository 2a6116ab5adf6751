import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { CHECKS } from '../../src/checks/index.js';
import { planFor } from '../../src/diagnosis/diagnose.js';
import { kstatus } from '../../src/resources/kstatus.js';
import { kindIdOf } from '../../src/resources/object.js';
import { Projection } from '../../src/snapshot/projection.js';

const { capturedAt, verdicts } = JSON.parse(
  readFileSync(new URL('../fixtures/recorded/kstatus-verdicts.json', import.meta.url), 'utf8'),
);
const now = Date.parse(capturedAt);
const kinds = new Map(planFor({ checks: CHECKS }).requests.map(({ kind }) => [kind.id, kind]));

describe('kstatus', () => {
  it.each(verdicts)('agrees with the library on object %#, a $object.kind that is $status', ({ object, status }) => {
    expect(kstatus(object, now).status).toBe(status);
  });

  it('loses no field that it needs to the projection', () => {
    const projected = verdicts.flatMap(({ object, status }) => {
      const kind = kinds.get(kindIdOf(object));
      const kept = kind && new Projection().project(kind, object);
      return kept ? { kept, status } : [];
    });
    expect(projected.length).toBeGreaterThan(40);
    expect(projected.filter(({ kept, status }) => kstatus(kept, now).status !== status)).toEqual([]);
  });
});
