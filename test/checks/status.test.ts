import { describe, expect, it } from 'vitest';
import { statusCheck } from '../../src/checks/status.js';
import { broken, byCondition, resting } from '../../src/resources/health.js';
import { describeKind } from '../../src/resources/kind.js';
import { Pod, StatefulSet } from '../../src/resources/kinds/workloads.js';
import { cordoned, deleting, silentNode, unready } from '../support/builders/cluster.js';
import { ago, condition, conditions, created, labels, object, ownedBy } from '../support/builders/object.js';
import { pod } from '../support/builders/workloads.js';
import { brief, commandsOf, findingOf, findingsOf, reportOf } from '../support/diagnose.js';
import { flagging, linksOf } from '../support/links.js';

const Widget = describeKind({ apiVersion: 'example.org/v1', kind: 'Widget', plural: 'widgets' });
const row = (more = {}) =>
  statusCheck({
    id: 'widget-unhealthy',
    area: 'applications',
    title: 'A widget fails',
    explanation: { detects: '', why: '', lookAlikes: '', remedy: '', never: '' },
    kinds: [Widget],
    health: (one) => byCondition(one, 'Ready', /Starting/),
    severity: 'critical',
    pods: 'owned',
    controller: { name: 'widget-operator', namespace: 'cozy-widgets', labels: 'app=operator' },
    ...more,
  });
const widget = (...patches) => object(Widget, 'tenant-a/w', ...patches);
const failed = (since) => conditions(condition('Ready', 'False', since, 'Failed', 'no quorum'));
const starting = (since) => conditions(condition('Ready', 'False', since, 'Starting'));
const BEHIND = { metadata: { generation: 3 }, status: { observedGeneration: 2 } };

describe('a row of the table of operator health', () => {
  it.each([
    ['a healthy object', [conditions(condition('Ready', 'True'))]],
    ['no status', []],
    ['an unknown condition', [conditions(condition('Ready', 'Unknown'), condition('Odd', 'False'))]],
    ['work within its time', [starting('29m')]],
    ['a stale status', [failed('1h'), BEHIND]],
    [
      'a stale condition',
      [conditions({ ...condition('Ready', 'False'), observedGeneration: 2 }), { metadata: { generation: 3 } }],
    ],
    ['an object that is being deleted', [failed('1h'), deleting('1m')]],
  ])('is quiet about %s', (_, patches) => {
    expect(findingsOf(row(), [widget(...patches)])).toEqual([]);
  });

  it('is quiet about an object at rest', () => {
    expect(findingsOf(row({ health: () => resting('paused') }), [widget(failed('1h'))])).toEqual([]);
  });

  it("quotes the operator, dates the fault and points at the operator's log", () => {
    const finding = findingOf(row(), [widget(failed('1h'))]);
    expect(finding).toMatchObject({
      severity: 'critical',
      since: ago('1h'),
      summary: 'Widget tenant-a/w is failing: Ready=False (Failed): no quorum.',
    });
    expect(commandsOf(finding).at(-1)).toContain('-n cozy-widgets logs -l app=operator');
  });

  it('shows a young error as early, for as long as its threshold says', () => {
    const young = [widget(failed('4m'))];
    expect(findingOf(row(), young)).toMatchObject({ severity: 'info', early: true });
    const settings = { thresholds: { 'widget-unhealthy': { grace: '3m' } } };
    expect(findingOf(row(), young, { settings }).severity).toBe('critical');
  });

  it('warns of work that does not end', () => {
    expect(findingOf(row(), [widget(starting('31m'))])).toMatchObject({
      severity: 'warning',
      summary: expect.stringContaining('still not ready after 31m'),
    });
  });

  it('reports an undated error at once, unless the object is new', () => {
    const check = row({ health: () => broken('no quorum', undefined) });
    expect(findingOf(check, [widget()]).severity).toBe('critical');
    expect(findingOf(check, [widget(created('1m'))]).early).toBe(true);
  });

  it('believes an error behind an old generation if the operator records only its successes', () => {
    expect(findingsOf(row({ observesOnSuccess: true }), [widget(failed('1h'), BEHIND)])).toHaveLength(1);
  });

  const subject = widget(failed('1h'));
  const set = object(StatefulSet, 'tenant-a/w', ownedBy(subject));
  const member = pod('tenant-a/w-0', ownedBy(set), unready('1h'));
  const operator = (name, ...patches) => pod(`cozy-widgets/${name}`, labels({ app: 'operator' }), ...patches);
  const down = operator('a', unready('1h'));

  it.each([
    ['its pod', Pod, member, [set]],
    ['its workload', StatefulSet, set, []],
    ['its only operator', Pod, down, []],
  ])('is a symptom of a finding on %s', (_, kind, cause, others) => {
    expect(linksOf([row(), flagging('pods-failing', kind, cause)], [subject, cause, ...others])).toEqual([
      'pods-failing > widget-unhealthy',
    ]);
  });

  it('does not blame an operator that has a Ready pod left', () => {
    expect(linksOf([row(), flagging('pods-failing', Pod, down)], [subject, down, operator('b')])).toEqual([]);
  });

  it('excuses a warning, but not an outage, while its pods wait for a planned reboot', () => {
    const objects = [subject, set, member, silentNode('node-1', '6m', cordoned('10m'))];
    expect(findingsOf(row({ severity: 'warning' }), objects)).toEqual([]);
    expect(findingsOf(row(), objects).map(brief)).toEqual(['critical widget-unhealthy w']);
  });

  it("tells a parent's failing parts as one incident, or as its symptoms", () => {
    const parts = ['a', 'b'].map((name) => object(Widget, `tenant-a/${name}`, failed('1h')));
    const parent = object(StatefulSet, 'tenant-a/server');
    const check = row({ parent: () => parent });
    expect(reportOf(parts, { checks: [check] }).incidents).toMatchObject([
      { title: '2 Widget objects of StatefulSet tenant-a/server are failing.' },
    ]);
    const checks = [check, flagging('fault', StatefulSet, parent)];
    expect(reportOf([...parts, parent], { checks }).incidents).toMatchObject([{ title: 'fault' }]);
  });
});
