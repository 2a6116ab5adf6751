import { describe, expect, it } from 'vitest';
import { etcdUnhealthy } from '../../../src/checks/services/etcd-unhealthy.js';
import { Job } from '../../../src/resources/kinds/workloads.js';
import { condition, conditions, created, object, ownedBy } from '../../support/builders/object.js';
import { causesOf, commandsOf, findingOf, findingsOf, reportOf, said } from '../../support/diagnose.js';
import {
  controlPlane,
  CORDONED,
  crashing,
  degraded,
  etcd,
  etcdMember,
  node,
  onNode,
  quorumLost,
  silent,
  unavailable,
  unready,
} from './builders.js';

describe('etcd-unhealthy', () => {
  it.each([
    ['all members ready', [etcd(), etcdMember('a'), etcdMember('b'), etcdMember('c')]],
    ['a healthy status without pods', [etcd()]],
    ['a paused etcd', [etcd({ spec: { replicas: 0 } }, conditions(condition('Available', 'False', '9d', 'Paused')))]],
    ['a new etcd', [etcd(quorumLost('8m'), created('8m'))]],
    ['an election', [etcd(quorumLost('1m'))]],
    ['a member that restarts', [etcd(degraded('9m'))]],
    [
      'a planned reboot',
      [
        etcd(degraded('12m')),
        etcdMember('a'),
        etcdMember('b'),
        etcdMember('c', onNode('n3'), unready('12m')),
        node('n3', CORDONED, silent('12m')),
      ],
    ],
    [
      "a failed Job's pod with its label",
      [etcd(), etcdMember('job', unready('9d'), ownedBy(object(Job, 'tenant-root/snapshot')))],
    ],
  ])('is quiet about %s', (_, objects) => {
    expect(findingsOf(etcdUnhealthy, objects)).toEqual([]);
  });

  it('warns about a missing member', () => {
    const finding = findingOf(etcdUnhealthy, [etcd(degraded('11m'))]);
    expect(finding).toMatchObject({
      severity: 'warning',
      summary: 'etcd tenant-root/etcd has had only 2 of 3 members ready for 11m.',
    });
    expect(finding.remediation.map(({ risk }) => risk)).toEqual(['safe']);
  });

  it('is critical without quorum, and names the clusters that it holds', () => {
    const finding = findingOf(etcdUnhealthy, [etcd(quorumLost('3m')), controlPlane('Ready')]);
    expect(finding.severity).toBe('critical');
    expect(said(finding)).toMatch(/quorum lost[^]*tenant-a\/kubernetes-shop/);
    expect(commandsOf(finding).join()).not.toMatch(/delete|patch/);
  });

  it('believes the pods over a healthy status', () => {
    const members = [etcdMember('a'), etcdMember('b', crashing('5m')), etcdMember('c', crashing('5m'))];
    const finding = findingOf(etcdUnhealthy, [etcd(), ...members]);
    expect(finding.severity).toBe('critical');
    expect(said(finding)).toContain('Pod etcd-b on node-1: CrashLoopBackOff');
  });

  it.each(['QuorumLost', 'DeadlineExceeded'])('only warns about %s while every member is ready', (reason) => {
    const stale = etcd(conditions(condition('Available', 'False', '1h', reason)));
    expect(findingOf(etcdUnhealthy, [stale, ...['a', 'b', 'c'].map((name) => etcdMember(name))]).severity).toBe(
      'warning',
    );
  });

  it('reports an etcd that its operator never touched', () => {
    expect(findingOf(etcdUnhealthy, [etcd({ status: undefined })]).summary).toContain('never started');
  });

  it('explains a control plane only when quorum is lost, also from another namespace', () => {
    const down = controlPlane('NotReady', unavailable('20m'));
    const causes = (state, options = {}) =>
      causesOf(reportOf([etcd(state), down], options), 'cluster-control-plane-down');
    expect(causes(quorumLost('20m'))).toEqual(['etcd-unhealthy']);
    expect(causes(quorumLost('20m'), { namespace: 'tenant-a' })).toEqual(['etcd-unhealthy']);
    expect(causes(degraded('20m'))).toEqual([]);
  });

  it('believes a lost quorum over ready pods when its control planes are down', () => {
    const members = ['a', 'b', 'c'].map((name) => etcdMember(name));
    const report = reportOf([etcd(quorumLost('8m')), ...members, controlPlane('NotReady', unavailable('7m'))]);
    expect(report.findings.map(({ severity }) => severity)).toEqual(['critical', 'critical']);
    expect(causesOf(report, 'cluster-control-plane-down')).toEqual(['etcd-unhealthy']);
  });
});
