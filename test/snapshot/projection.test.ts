import { expect, it } from 'vitest';
import { HelmRelease } from '../../src/resources/kinds/helm-release.js';
import { Projection } from '../../src/snapshot/projection.js';

const statusOf = (status) => new Projection().project(HelmRelease, { metadata: { name: 'a' }, status }).status;

it('reads a condition that lost its quotes, and a count that gained some', () => {
  expect(statusOf({ failures: '12', conditions: [{ type: 'Ready', status: false }] })).toEqual({
    failures: 12,
    conditions: [{ type: 'Ready', status: 'False' }],
  });
});

it('drops a field of the wrong type, so that its declared type is true', () => {
  expect(statusOf({ failures: 'many', history: {}, conditions: [null, 'x', { type: [] }] })).toEqual({
    conditions: [{}],
  });
});
