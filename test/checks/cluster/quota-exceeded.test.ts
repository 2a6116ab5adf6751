import { describe, expect, it } from 'vitest';
import { quotaExceeded } from '../../../src/checks/cluster/quota-exceeded.js';
import { ResourceQuota } from '../../../src/resources/kinds/core.js';
import { VirtualMachine } from '../../../src/resources/kinds/kubevirt.js';
import { instanceOn, refused } from '../../support/builders/cluster.js';
import { condition, conditions, object, ownedBy } from '../../support/builders/object.js';
import { failing, release } from '../../support/builders/releases.js';
import { commandsOf, findingOf, findingsOf, reportOf, said } from '../../support/diagnose.js';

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
    expect(commandsOf(finding).at(-1)).toBe(
      `kubectl -n tenant-a patch tenants.apps.cozystack.io b --type=merge -p '{"spec":{"resourceQuotas":{"cpu":"<new cpu total>","memory":"<new memory total>"}}}'`,
    );
  });

  it('tells a share of a budget from the budget', () => {
    const objects = [
      quota(OWN),
      quota(`${OWN}-allocated`),
      ...refused('tenant-a-b/web', refusal('tenant-quota-allocated')),
    ];
    const finding = findingOf(quotaExceeded, objects);
    expect(finding.resource.name).toBe('tenant-quota-allocated');
    expect(commandsOf(finding).join()).not.toContain('patch');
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
});
