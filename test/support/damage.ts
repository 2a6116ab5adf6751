import fc from 'fast-check';
import { expect } from 'vitest';
import type { Report } from '../../src/diagnosis/report.js';
import { reachable } from '../../src/support/collections.js';
import type { Raw } from './builders/object.js';

const WRONG_VALUES = [undefined, null, '', 'constructor', -1, 1e21, true, [], [null], [[]], ['x'], {}, { name: {} }];

function pathsIn(value: unknown, path: string[] = []): string[][] {
  const inner = typeof value === 'object' && value !== null ? Object.entries(value) : [];
  return inner.flatMap(([key, child]) => [[...path, key], ...pathsIn(child, [...path, key])]);
}

/** Copies of the objects in which some fields are missing, null or of the wrong type. */
export function damaged(objects: Raw[]): fc.Arbitrary<Raw[]> {
  // An object that loses its identity is simply dropped, which tests nothing.
  const paths = pathsIn(objects).filter(
    (path) => path.length > 1 && !/^\d+\.(kind|apiVersion|metadata|metadata\.name)$/.test(path.join('.')),
  );
  if (paths.length === 0) return fc.constant(objects);
  const change = fc.tuple(fc.nat(paths.length - 1), fc.constantFrom(...WRONG_VALUES));
  return fc.noBias(fc.array(change, { minLength: 1, maxLength: Math.ceil(paths.length / 12) })).map((changes) => {
    const copy = structuredClone(objects);
    for (const [index, value] of changes) {
      const path = paths[index];
      const holder = path.slice(0, -1).reduce((at, key) => at?.[key], copy);
      if (typeof holder === 'object' && holder !== null) holder[path.at(-1)] = structuredClone(value);
    }
    return copy;
  });
}

/** What holds for every report, whatever was read. */
export function expectSound({ findings, incidents, notChecked }: Report): void {
  const causes = new Map(findings.map(({ id, causedBy }) => [id, causedBy]));
  const broken = findings.filter(
    ({ id, causedBy }) =>
      causedBy.some((cause) => !causes.has(cause)) || reachable(causedBy, (cause) => causes.get(cause) ?? []).has(id),
  );
  const helpless = findings.filter(
    ({ severity, remediation, causedBy }) => severity !== 'info' && remediation.length + causedBy.length === 0,
  );
  expect(notChecked.filter(({ reason }) => reason.includes('the check failed'))).toEqual([]);
  expect(broken, 'findings that cause themselves, or whose cause is not in the report').toEqual([]);
  expect(helpless, 'findings with neither a remedy nor a cause').toEqual([]);
  expect(incidents.flatMap((incident) => incident.findings).sort()).toEqual([...causes.keys()].sort());
}
