import { describe, expect, it } from 'vitest';
import { drainHeldByBudget } from '../../../src/checks/nodes/drain-held-by-budget.js';
import { PodDisruptionBudget } from '../../../src/resources/kinds/budget.js';
import { cordoned, crashing, deployed, onNode, readyNode, unready } from '../../support/builders/cluster.js';
import { condition, conditions, labels, object, patched } from '../../support/builders/object.js';
import { pod } from '../../support/builders/workloads.js';
import { causesOf, commandsOf, findingOf, findingsOf, reportOf, said } from '../../support/diagnose.js';

const draining = readyNode('node-1', cordoned('2h'));
const db = (...patches) => deployed('tenant-a/db', [patched(onNode('node-1'), ...patches)]);
const budget = (...patches) =>
  object(
    PodDisruptionBudget,
    'tenant-a/db',
    {
      spec: { selector: { matchLabels: { app: 'db' } } },
      status: { disruptionsAllowed: 0, currentHealthy: 1, desiredHealthy: 1, expectedPods: 1 },
    },
    conditions(condition('DisruptionAllowed', 'False', '9d')),
    ...patches,
  );
const OPEN = { status: { disruptionsAllowed: 1 } };

describe('drain-held-by-budget', () => {
  it.each([
    ['a node that is not cordoned', [readyNode('node-1'), ...db(), budget()]],
    ['a young drain', [readyNode('node-1', cordoned('20m')), ...db(), budget()]],
    ['a budget with room', [draining, ...db(), budget(OPEN)]],
    [
      'a budget that has just closed',
      [draining, ...db(), budget(conditions(condition('DisruptionAllowed', 'False', '2m')))],
    ],
    ['a budget without a selector', [draining, ...db(), budget({ spec: { selector: undefined } })]],
    ['a launcher', [draining, ...db(labels({ 'kubevirt.io': 'virt-launcher' })), budget()]],
    ['an unready pod that its budget can spare', [draining, ...db(unready('1h')), budget()]],
  ])('is quiet about %s', (_, objects) => {
    expect(findingsOf(drainHeldByBudget, objects)).toEqual([]);
  });

  it.each([
    ['warning', 'needs 1 healthy pod and has 1 of 1', [draining, ...db(), budget()]],
    ['warning', 'both select it', [draining, ...db(), budget(OPEN), budget(OPEN, { metadata: { name: 'all' } })]],
    ['info', 'would not end', [draining, ...db(), budget(), ...deployed('tenant-a/web', [onNode('node-1')])]],
    ['info', 'is cordoned', [readyNode('node-1', { spec: { unschedulable: true } }), ...db(), budget()]],
  ])('is %s and says "%s"', (severity, fact, objects) => {
    const finding = findingOf(drainHeldByBudget, objects);
    expect([finding.severity, said(finding)]).toEqual([severity, expect.stringContaining(fact)]);
  });

  it('offers to delete only a pod that would come back, and only on a condition', () => {
    const { remediation } = findingOf(drainHeldByBudget, [draining, ...db(), budget()]);
    expect(remediation.find(({ operation }) => operation.type === 'delete').onlyIf).toContain('outage');
    const bare = pod('tenant-a/db', labels({ app: 'db' }), onNode('node-1'));
    expect(commandsOf(findingOf(drainHeldByBudget, [draining, bare, budget()])).join()).not.toContain('delete');
  });

  it('is caused by the crashing replica that uses up the budget', () => {
    const pods = deployed('tenant-a/db', [onNode('node-1'), patched(crashing('2h'), onNode('node-2'))]);
    const report = reportOf([draining, ...pods, budget({ status: { expectedPods: 2 } })]);
    expect(causesOf(report, 'drain-held-by-budget')).toEqual(['pods-failing']);
  });

  it('says so when the budgets could not be read', () => {
    const options = { checks: [drainHeldByBudget], unreadable: [PodDisruptionBudget] };
    expect(reportOf([draining, ...db()], options).notChecked).toMatchObject([{ check: 'drain-held-by-budget' }]);
  });
});
