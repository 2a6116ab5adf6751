import { describe, expect, it } from 'vitest';
import { releaseFailed } from '../../../src/checks/releases/release-failed.js';
import { rejectionIn } from '../../../src/facts/releases/rejections.js';
import { platformPackage } from '../../support/builders/platform.js';
import { applicationRelease, CHART_VERSION, failing } from '../../support/builders/releases.js';
import { commandsOf, findingOf, said } from '../../support/diagnose.js';

const STATEFUL_SET = `cannot patch "db" with kind StatefulSet: StatefulSet.apps "db" is invalid: spec: Forbidden: updates to statefulset spec for fields other than 'replicas', 'ordinals' and 'template' are forbidden`;
const JOB =
  'server-side apply failed for object tenant-a/init batch/v1, Kind=Job: Job.batch "init" is invalid: spec.template: Invalid value: {}: field is immutable';
const CLAIM =
  'PersistentVolumeClaim "data" is invalid: spec: Forbidden: spec is immutable after creation except resources.requests';
const INVALID = 'Service "db" is invalid: spec.ports[0].port: Invalid value: 70000: must be between 1 and 65535';
const FRACTION =
  'cannot patch "db" with kind VerticalPodAutoscaler: admission webhook "vpa.k8s.io" denied the request: MinAllowed: CPU [62500u] must be a whole number of milli CPUs';
const QUOTA = 'services "db" is forbidden: exceeded quota: tenant-quota, requested: services.loadbalancers=1';
const RBAC = 'roles "db" is forbidden: User "system:serviceaccount:cozy-fluxcd:flux" cannot create resource "roles"';
const TEMPLATE = 'template: db/templates/db.yaml:4:18: executing "db/templates/db.yaml" at <.Values.a.b>: nil pointer';

describe('the class of an error', () => {
  it.each([
    [STATEFUL_SET, { is: 'immutable', kind: 'StatefulSet', name: 'db' }],
    [JOB, { is: 'immutable', kind: 'Job', name: 'init', field: 'spec.template' }],
    [INVALID, { is: 'invalid', kind: 'Service', field: 'spec.ports[0].port' }],
    [FRACTION, { is: 'denied', by: 'vpa.k8s.io' }],
    [QUOTA, { is: 'quota', by: 'tenant-quota' }],
    [RBAC, { is: 'rbac', by: 'system:serviceaccount:cozy-fluxcd:flux' }],
    [TEMPLATE, { is: 'template' }],
    ['execution error at (db/templates/db.yaml:4:5): the storage class is immutable', { is: 'chart-guard' }],
    ['failed calling webhook "vcluster.cnpg.io": connection refused', { is: 'webhook-down', by: 'vcluster.cnpg.io' }],
    [
      'Secret "db" in namespace "tenant-a" exists and cannot be imported into the current release',
      { is: 'foreign-object', name: 'db' },
    ],
    ['spec.resources.requests.storage: Forbidden: field can not be less than status.capacity', { is: 'shrink' }],
    ['unable to create new content in namespace tenant-a because it is being terminated', { is: 'terminating' }],
  ])('of %s', (message, expected) => {
    expect(rejectionIn(message)).toMatchObject(expected);
  });

  it('is none for a wait or a network error', () => {
    expect(["timeout waiting for: [Job/a/b status: 'InProgress']", 'dial tcp: i/o timeout'].map(rejectionIn)).toEqual([
      undefined,
      undefined,
    ]);
  });
});

describe('the remedy of a refusal', () => {
  const EDITED = { metadata: { generation: 2 } };
  const NO_VALUES = { spec: { values: undefined } };
  const attempting = (chart, config) => ({
    status: { lastAttemptedRevision: chart, lastAttemptedConfigDigest: config },
  });
  const NEW_CHART = attempting('0.0.0+ffffffffffff', 'sha256:aaaa');
  const NEW_VALUES = attempting(CHART_VERSION, 'sha256:bbbb');
  const spec = { values: { replicas: 2 }, valuesFrom: [{ kind: 'Secret', name: 'cozystack-values' }] };
  const failed = (error, ...patches) =>
    applicationRelease('tenant-a/redis-db', 'Redis', 'db', { spec }, failing(error), ...patches);
  const remedyOf = (...objects) => findingOf(releaseFailed, objects).remediation;
  const blamed = (subject) =>
    remedyOf(subject).flatMap(({ description }) =>
      Object.entries({ values: /Redis application/, platform: /cozystack-platform/, chart: /release notes/ })
        .filter(([, words]) => words.test(description))
        .map(([input]) => input),
    );

  it.each([
    ['a guard of the chart', failed('execution error at (db.yaml:4): size is required', NEW_CHART), ['values']],
    ['an edit', failed(INVALID, NEW_VALUES, EDITED), ['values', 'platform']],
    ['new values without an edit', failed(INVALID, NEW_VALUES), ['platform']],
    ['a new chart on the same values', failed(INVALID, NEW_CHART, EDITED), ['chart']],
    ['a release without values', failed(INVALID, NO_VALUES), ['platform', 'chart']],
    ['a broken template', failed(TEMPLATE), ['chart', 'values']],
    ['a key of the platform', failed(TEMPLATE.replace('.a.b', '._cluster.b')), ['platform']],
    ['a quota', failed(QUOTA), []],
    ['a missing permission', failed(RBAC), []],
    ['an error of no class', failed('boom'), []],
  ])('points only at what can be at fault after %s', (_, subject, inputs) => {
    expect(blamed(subject)).toEqual(inputs);
  });

  it.each([
    [4, 5],
    [3, 5],
    [8, 10],
    [undefined, 10],
  ])('raises a CPU ratio of %s to %s, on a condition', (cpuAllocationRatio, even) => {
    const objects = [failed(FRACTION), platformPackage({ resources: { cpuAllocationRatio } })];
    expect(said(findingOf(releaseFailed, objects))).toContain('cpuAllocationRatio');
    expect(remedyOf(...objects).find(({ effect }) => effect === 'write')).toMatchObject({
      risk: 'disruptive',
      onlyIf: expect.any(String),
      command: expect.stringContaining(`{"platform":{"values":{"resources":{"cpuAllocationRatio":${even}}}}}`),
    });
  });

  it.each([
    [STATEFUL_SET, ['kubectl -n tenant-a delete statefulset db --cascade=orphan']],
    [JOB, ['kubectl -n tenant-a delete job init --wait=false']],
    [CLAIM, []],
  ])('replaces an immutable object only where no data goes with it (%#)', (error, commands) => {
    const deletions = remedyOf(failed(error)).filter(({ command }) => command?.includes(' delete '));
    expect(commandsOf({ remediation: deletions })).toEqual(commands);
    expect(deletions.filter(({ onlyIf }) => !onlyIf)).toEqual([]);
  });

  it("lets no error aim a change outside the release's namespace", () => {
    const elsewhere = failed(JOB.replace('tenant-a/init', 'cozy-system/init'));
    expect(commandsOf({ remediation: remedyOf(elsewhere) }).join()).not.toContain('delete');
  });

  it('looks for no CRD when a built-in kind lacks a field', () => {
    const error =
      'server-side apply failed for object tenant-a/db /v1, Kind=Service: .spec.x: field not declared in schema';
    expect(blamed(failed(error, NO_VALUES))).toEqual(['platform', 'chart']);
  });

  it("deletes nothing here for a release of a tenant's own cluster", () => {
    const remote = failed(JOB, { spec: { kubeConfig: { secretRef: { name: 'admin' } } } });
    expect(commandsOf({ remediation: remedyOf(remote) }).join()).not.toContain('delete');
  });
});
