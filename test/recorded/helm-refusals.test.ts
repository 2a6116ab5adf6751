import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { rejectionIn } from '../../src/facts/releases/rejections.js';

const errors = JSON.parse(readFileSync(new URL('../fixtures/recorded/helm-refusals.json', import.meta.url), 'utf8'));

describe('what Helm 4.2 and a real API server answered to faulty charts', () => {
  it.each([
    ['statefulset', { is: 'immutable', kind: 'StatefulSet', namespace: 't', name: 'db' }],
    ['deployment', { is: 'immutable', kind: 'Deployment', field: 'spec.selector' }],
    ['job', { is: 'immutable', kind: 'Job', field: 'spec.template' }],
    ['claim', { is: 'immutable', kind: 'PersistentVolumeClaim', apiVersion: 'v1' }],
    ['shrink', { is: 'shrink', name: 's' }],
    ['port', { is: 'invalid', field: 'spec.ports[0].port' }],
    ['type', { is: 'invalid', kind: 'Service' }],
    ['field', { is: 'unknown-field', apiVersion: 'v1' }],
    ['kind', { is: 'unknown-kind' }],
    ['foreign', { is: 'foreign-object', kind: 'Service', namespace: 't', name: 'taken' }],
    ['nil', { is: 'template' }],
    ['yaml', { is: 'template' }],
    ['guard', { is: 'chart-guard' }],
    ['schema', { is: 'schema' }],
    ['quota', { is: 'quota', by: 'tenant-quota' }],
    ['terminating', { is: 'terminating', namespace: 'gone' }],
  ])('is classed rightly: %s', (name, expected) => {
    expect(rejectionIn(errors[name])).toMatchObject(expected);
  });
});
