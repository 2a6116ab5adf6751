import { describe, expect, it } from 'vitest';
import { quotaExceeded } from '../../../src/checks/cluster/quota-exceeded.js';
import { quotaFull } from '../../../src/checks/cluster/quota-full.js';
import { ResourceQuota } from '../../../src/resources/kinds/core.js';
import { VirtualMachine } from '../../../src/resources/kinds/kubevirt.js';
import { instanceOn, refused } from '../../support/builders/cluster.js';
import { ago, condition, conditions, object, ownedBy, patched } from '../../support/builders/object.js';
import { failing, release } from '../../support/builders/releases.js';
import { findingOf, findingsOf, reportOf, said } from '../../support/diagnose.js';

const refusal = (name = 'tenant-quota') =>
  `pods "web" is forbidden: exceeded quota: ${name}, requested: limits.cpu=500m,limits.memory=2Gi, used: limits.cpu=4,limits.memory=7Gi, limited: limits.cpu=4,limits.memory=8Gi`;
const quota = (path, hard = [4, '8Gi'], used = [4, '7Gi']) => {
  const amounts = ([cpu, memory]) => ({ 'limits.cpu': cpu, 'limits.memory': memory });
  return object(ResourceQuota, path, {
    spec: { hard: amounts(hard) },
    status: { hard: amounts(hard), used: amounts(used) },
  });
};
const OWN = 'tenant-a-b/tenant-quota';
const web = (since) => refused('tenant-a-b/web', refusal(), since);

const changeIn = ({ remediation }) => remediation.find(({ effect }) => effect === 'write');

describe('quota-exceeded', () => {
  it.each([
    ['a full quota that refused nothing', [quota(OWN)]],
    ['a quota that has been raised', [quota(OWN, [8, '16Gi']), ...web('5m')]],
    ['an old refusal that would fit now', [quota(OWN, undefined, [0, 0]), ...web('2h')]],
    ["another tenant's quota", [quota('tenant-c/tenant-quota'), ...web('5m')]],
  ])('is quiet about %s', (_, objects) => {
    expect(findingsOf(quotaExceeded, objects)).toEqual([]);
  });

  it('repeats the figures of an old refusal that still holds, and raises the Tenant', () => {
    const finding = findingOf(quotaExceeded, [quota(OWN), ...web('2h')]);
    expect(said(finding)).toContain('requested: limits.cpu=500m,limits.memory=2Gi, used:');
    expect(finding.since).toBe(ago('2h'));
    expect(changeIn(finding)).toMatchObject({
      description: expect.stringContaining('cpu from 4 to 5 and memory from 8Gi to 10Gi'),
      command: `kubectl -n tenant-a patch tenants.apps.cozystack.io b --type=merge -p '{"spec":{"resourceQuotas":{"cpu":"5","memory":"10Gi"}}}'`,
      risk: 'disruptive',
    });
  });

  it.each([
    ['requests.cpu', '125m', { 'limits.cpu': 20, 'requests.cpu': 2 }, '1950m', 'cpu from 20 to 23'],
    ['requests.cpu', '1', { 'limits.cpu': 20, 'requests.cpu': 10 }, '10', 'cpu from 20 to 25'],
    ['requests.storage', '50Gi', { 'requests.storage': '100Gi' }, '90Gi', 'storage from 100Gi to 154Gi'],
    ['services.loadbalancers', '1', { 'services.loadbalancers': 2 }, '2', 'services.loadbalancers from 2 to 4'],
    ['services.loadbalancers', '1', { 'services.loadbalancers': 0 }, '0', 'services.loadbalancers from 0 to 2'],
  ])("turns a lack of %s (%s) into the Tenant's own value", (resource, asked, hard, used, words) => {
    const message = `exceeded quota: tenant-quota, requested: ${resource}=${asked}, used: ${resource}=${used}, limited: ${resource}=${hard[resource]}`;
    const full = object(ResourceQuota, OWN, { spec: { hard }, status: { hard, used: { [resource]: used } } });
    expect(changeIn(findingOf(quotaExceeded, [full, ...refused('tenant-a-b/web', message)])).description).toContain(
      words,
    );
  });

  it('makes room for every replica that is missing', () => {
    const four = web('1h').map((one) => patched(one, { spec: { replicas: 4 } }));
    expect(changeIn(findingOf(quotaExceeded, [quota(OWN), ...four])).description).toContain('memory from 8Gi to 17Gi');
  });

  it('never writes over a larger value that the release has yet to apply', () => {
    const tenant = release('tenant-a/tenant-b', { spec: { values: { resourceQuotas: { cpu: 64, memory: '1Ti' } } } });
    expect(changeIn(findingOf(quotaExceeded, [quota(OWN), tenant, ...web('1h')]))).toBeUndefined();
  });

  it('raises the budget that a share is taken from, by what the share lacks', () => {
    const objects = [
      quota('tenant-a/tenant-quota', [40, '80Gi']),
      quota(`${OWN}-allocated`),
      ...refused('tenant-a-b/web', refusal('tenant-quota-allocated')),
    ];
    const finding = findingOf(quotaExceeded, objects);
    expect(finding.resource.name).toBe('tenant-quota-allocated');
    expect(changeIn(finding).description).toContain(
      'Tenant tenant-root/a: cpu from 40 to 45 and memory from 80Gi to 90Gi',
    );
  });

  it('patches a quota that no Tenant renders', () => {
    const finding = findingOf(quotaExceeded, [quota('shop/caps'), ...refused('shop/web', refusal('caps'))]);
    expect(changeIn(finding).command).toContain('{"spec":{"hard":{"limits.cpu":"5","limits.memory":"10Gi"}}}');
  });

  it.each([
    ['tenant-a-b', 'tenant-quota', 'limits.memory', '929Gi', '1Gi', '1023Gi'],
    ['tenant-a-b', 'tenant-quota', 'requests.storage', '929Gi', '1.5Gi', '1Ti'],
    ['shop', 'caps', 'pods', '908', '1', '1k'],
  ])('ends the back-off in %s once %s shows the new %s', (namespace, name, resource, limit, asked, shown) => {
    const hard = { [resource]: limit };
    const message = `exceeded quota: ${name}, requested: ${resource}=${asked}, used: ${resource}=${limit}, limited: ${resource}=${limit}`;
    const full = object(ResourceQuota, `${namespace}/${name}`, { spec: { hard }, status: { hard, used: hard } });
    const { summary, remediation } = findingOf(quotaExceeded, [full, ...refused(`${namespace}/web`, message)]);
    expect(summary).toContain(`too ${resource === 'pods' ? 'few' : 'little'} ${resource} left`);
    expect(remediation.slice(2, 4).map(({ command }) => command)).toEqual([
      expect.stringContaining(`{.status.hard.${resource.replace('.', '\\.')}}=${shown}'`),
      expect.stringMatching(/ annotate replicaset\S* web-.*doctor-retry-at=/),
    ]);
  });

  it('heads the pods, releases and VMs that it refuses', () => {
    const vm = object(
      VirtualMachine,
      'tenant-a-b/vm',
      { spec: { runStrategy: 'Always' }, status: { printableStatus: 'Starting' } },
      conditions(condition('Ready', 'False')),
    );
    const instance = instanceOn(
      undefined,
      'tenant-a-b/vm',
      ownedBy(vm),
      { status: { phase: 'Pending' } },
      conditions(condition('Synchronized', 'False', '1h', 'FailedCreate', refusal())),
    );
    const report = reportOf([quota(OWN), ...web('9m'), release('tenant-a-b/db', failing(refusal(), 3)), vm, instance]);
    expect(report.incidents.map(({ roots }) => roots)).toEqual([[`quota-exceeded:ResourceQuota/${OWN}`]]);
    expect(report.findings).toHaveLength(4);
  });

  it('counts a refusal once that a release, its VM and the instance all repeat', () => {
    const failure = conditions(
      condition('Ready', 'False'),
      condition('Synchronized', 'False', '1h', 'FailedCreate', refusal()),
    );
    const objects = [
      object(VirtualMachine, 'tenant-a-b/vm', failure),
      instanceOn(undefined, 'tenant-a-b/vm', failure),
      release('tenant-a-b/vm', failing(refusal(), 3)),
    ];
    expect(changeIn(findingOf(quotaExceeded, [quota(OWN), ...objects])).description).toContain(
      'memory from 8Gi to 10Gi',
    );
  });
});

describe('quota-full', () => {
  it.each([
    ['a quota with room', [quota(OWN, undefined, [3, '7Gi'])]],
    ['a ban', [quota(OWN, [0, '8Gi'], [0, 0])]],
    ['a quota whose refusal is reported', [quota(OWN), ...web('5m')]],
  ])('is quiet about %s', (_, objects) => {
    expect(findingsOf(quotaFull, objects)).toEqual([]);
  });

  it('notes what is used up', () => {
    expect(findingOf(quotaFull, [quota(OWN)])).toMatchObject({
      severity: 'info',
      evidence: ['limits.cpu: 4 used of 4.'],
    });
  });
});
