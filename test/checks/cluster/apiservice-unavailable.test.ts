import { describe, expect, it } from 'vitest';
import { apiserviceUnavailable } from '../../../src/checks/cluster/apiservice-unavailable.js';
import { APIService } from '../../../src/resources/kinds/cluster.js';
import { Service } from '../../../src/resources/kinds/network.js';
import { crashing, creating, deployed, served } from '../../support/builders/cluster.js';
import { ago, condition, conditions, created, object } from '../../support/builders/object.js';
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
    ['a fresh install', api(APPS, '5m', 'MissingEndpoints', created('5m'))],
    ['a local API', api('v1.apps', '9m', 'Local', { spec: { service: undefined } })],
  ])('is quiet about %s', (_, one) => {
    expect(findingsOf(apiserviceUnavailable, [one])).toEqual([]);
  });

  it('shows a minute without pods as early', () => {
    expect(findingsOf(apiserviceUnavailable, [api(APPS, '1m')])).toMatchObject([{ early: true, since: ago('1m') }]);
  });

  it("is critical only for Cozystack's groups, and deletes only what a person says is left over", () => {
    const findings = findingsOf(apiserviceUnavailable, [
      api(APPS),
      api('v1beta1.metrics.k8s.io', '9m', 'ServiceNotFound'),
    ]);
    expect(findings.map(({ severity }) => severity)).toEqual(['critical', 'warning']);
    expect(findings.flatMap(({ remediation }) => remediation).filter(({ effect }) => effect === 'write')).toMatchObject(
      [
        {
          command: expect.stringMatching(/delete.*metrics/),
          risk: 'destructive',
          onlyIf: expect.stringContaining('uninstalled'),
        },
      ],
    );
  });

  it('gives one incident for the APIs of one backend', () => {
    const [incident, ...others] = reportOf([
      api(APPS),
      api('v1alpha1.core.cozystack.io'),
      ...served('cozy-system/api', []),
    ]).incidents;
    expect(others).toEqual([]);
    expect(incident.remediation).toMatchObject([
      {
        command: 'kubectl -n cozy-system scale deployment/api --replicas=1',
        risk: 'disruptive',
        onlyIf: expect.stringContaining('on purpose'),
      },
      { command: expect.stringContaining('rollout status') },
    ]);
  });

  it('shows a tenant its cause', () => {
    const report = reportOf([api(APPS), ...served('cozy-system/api', [crashing('9m')])], { namespace: 'tenant-a' });
    expect(causesOf(report, 'apiservice-unavailable')).toEqual(['pods-failing']);
  });

  it('finds the backend by name when its Service was not read', () => {
    const report = reportOf(
      [api(APPS), ...deployed('cozy-system/api', [crashing('1h')]), ...deployed('cozy-system/other', [crashing('1h')])],
      { unreadable: [Service] },
    );
    expect(report.findings.flatMap(({ causedBy }) => causedBy)).toEqual([
      expect.stringMatching(/^pods-failing:.*\/api$/),
    ]);
  });

  it('asks for no log of a pod that has not started', () => {
    const findings = findingsOf(apiserviceUnavailable, [api(APPS), ...served('cozy-system/api', [creating('1h')])]);
    expect(findings.flatMap(commandsOf)).toEqual([expect.stringContaining('describe pod')]);
  });
});
