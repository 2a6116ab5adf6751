import { describe, expect, it } from 'vitest';
import { apiserviceUnavailable } from '../../../src/checks/cluster/apiservice-unavailable.js';
import { APIService } from '../../../src/resources/kinds/cluster.js';
import { crashing, served } from '../../support/builders/cluster.js';
import { condition, conditions, created, object } from '../../support/builders/object.js';
import { causesOf, commandsOf, findingsOf, reportOf } from '../../support/diagnose.js';

const api = (name, since = '9m', reason = 'MissingEndpoints', ...patches) =>
  object(
    APIService,
    name,
    { spec: { service: { namespace: 'cozy-system', name: 'api' } } },
    conditions(condition('Available', 'False', since, reason)),
    ...patches,
  );
const APPS = 'v1alpha1.apps.cozystack.io';

describe('apiservice-unavailable', () => {
  it.each([
    ['a minute without pods', api(APPS, '1m')],
    ['a fresh install', api(APPS, '5m', 'MissingEndpoints', created('5m'))],
    ['a local API', api('v1.apps', '9m', 'Local', { spec: { service: undefined } })],
  ])('is quiet about %s', (_, one) => {
    expect(findingsOf(apiserviceUnavailable, [one])).toEqual([]);
  });

  it("is critical only for Cozystack's groups, and prints no deletion", () => {
    const findings = findingsOf(apiserviceUnavailable, [
      api(APPS),
      api('v1beta1.metrics.k8s.io', '9m', 'ServiceNotFound'),
    ]);
    expect(findings.map(({ severity }) => severity)).toEqual(['critical', 'warning']);
    expect(findings.flatMap(commandsOf).join()).not.toContain('delete');
  });

  it('gives one incident for the APIs of one backend', () => {
    const [incident, ...others] = reportOf([
      api(APPS),
      api('v1alpha1.core.cozystack.io'),
      ...served('cozy-system/api', []),
    ]).incidents;
    expect(others).toEqual([]);
    expect(commandsOf(incident)).toEqual(['kubectl -n cozy-system scale deployment api --replicas=1']);
  });

  it('shows a tenant its cause', () => {
    const report = reportOf([api(APPS), ...served('cozy-system/api', [crashing('9m')])], { namespace: 'tenant-a' });
    expect(causesOf(report, 'apiservice-unavailable')).toEqual(['pods-failing']);
  });
});
