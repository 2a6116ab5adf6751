import { describe, expect, it } from 'vitest';
import { etcdUnhealthy } from '../../../src/checks/tenant-clusters/etcd-unhealthy.js';
import { LegacyEtcdCluster } from '../../../src/resources/kinds/upgrade.js';
import { Job, Pod, StatefulSet } from '../../../src/resources/kinds/workloads.js';
import { mounting } from '../../support/builders/cluster.js';
import { condition, conditions, created, labels, object, ownedBy } from '../../support/builders/object.js';
import {
  claim,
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
} from '../../support/builders/services.js';
import { pod } from '../../support/builders/workloads.js';
import { causesOf, commandsOf, findingOf, findingsOf, reportOf, said } from '../../support/diagnose.js';

describe('etcd-unhealthy', () => {
  it.each([
    ['all members ready', [etcd(), etcdMember('a'), etcdMember('b'), etcdMember('c')]],
    ['a paused etcd', [etcd({ spec: { replicas: 0 } }, conditions(condition('Available', 'False', '9d', 'Paused')))]],
    ['a new etcd', [etcd(quorumLost('8m'), created('8m'))]],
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
      [
        etcd(),
        ...['a', 'b', 'c'].map((name) => etcdMember(name)),
        etcdMember('job', unready('9d'), ownedBy(object(Job, 'tenant-root/snapshot'))),
      ],
    ],
  ])('is quiet about %s', (_, objects) => {
    expect(findingsOf(etcdUnhealthy, objects)).toEqual([]);
  });

  it('shows a lost quorum early, unless a member has been missing for long', () => {
    expect(findingOf(etcdUnhealthy, [etcd(quorumLost('1m'))]).early).toBe(true);
    const members = [etcdMember('a'), etcdMember('b', unready('1h')), etcdMember('c', unready('1m'))];
    expect(findingOf(etcdUnhealthy, [etcd(), ...members]).severity).toBe('warning');
  });

  it('doubts a healthy status without member pods, if pods were read and something bears that out', () => {
    const data = claim('tenant-root/data-etcd-a', 'Bound', labels({ 'etcd-operator.cozystack.io/cluster': 'etcd' }));
    expect(findingOf(etcdUnhealthy, [etcd(), data]).summary).toContain('has no member pods');
    expect(findingOf(etcdUnhealthy, [etcd(), controlPlane('NotReady')]).severity).toBe('critical');
    expect(findingsOf(etcdUnhealthy, [etcd(), data], { unreadable: [Pod] })).toEqual([]);
    expect(findingsOf(etcdUnhealthy, [etcd()])).toEqual([]);
  });

  it('recreates an etcd that never formed, but none that a control plane has run on', () => {
    const failed = etcd(
      { status: { clusterID: undefined, readyMembers: 0 } },
      conditions(condition('Available', 'False', '1m', 'BootstrapFailed')),
    );
    expect(commandsOf(findingOf(etcdUnhealthy, [failed])).join('\n')).toMatch(
      /delete etcdcluster[^]*--for=delete[^]*forceAt/,
    );
    expect(commandsOf(findingOf(etcdUnhealthy, [failed, controlPlane('NotReady')])).join()).not.toContain('delete');
  });

  describe('before Cozystack 1.6', () => {
    const legacy = (status) =>
      object(LegacyEtcdCluster, 'tenant-root/etcd', conditions(condition('Ready', status, '1h')));
    const set = (readyReplicas) =>
      object(StatefulSet, 'tenant-root/etcd', { spec: { replicas: 3 }, status: { readyReplicas } });
    const down = (at) => pod(`tenant-root/etcd-${at}`, ownedBy(set(0)), unready('1h'));

    it.each([
      [[], [legacy('True')]],
      [[], [legacy('False'), set(3)]],
      [[], [legacy('False'), etcd(), ...['a', 'b', 'c'].map((name) => etcdMember(name))]],
      [['warning'], [legacy('False')]],
      [['warning'], [legacy('False'), set(2), down(2)]],
      [['critical'], [legacy('True'), set(1), down(1), down(2)]],
    ])('finds %j in state %#', (severities, objects) => {
      expect(findingsOf(etcdUnhealthy, objects).map(({ severity }) => severity)).toEqual(severities);
    });
  });

  it('warns about a missing member', () => {
    const finding = findingOf(etcdUnhealthy, [etcd(degraded('11m'))]);
    expect(finding).toMatchObject({
      severity: 'warning',
      summary: 'EtcdCluster tenant-root/etcd has had only 2 of 3 members ready for 11m.',
    });
    expect(finding.remediation.map(({ effect }) => effect)).toEqual(['read', 'read']);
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

  it.each([
    ['1m', ['info']],
    ['3m', ['warning']],
  ])('gives a quorum that only the operator has lost for %s the usual grace', (since, severities) => {
    const members = ['a', 'b', 'c'].map((name) => etcdMember(name));
    const findings = findingsOf(etcdUnhealthy, [etcd(quorumLost(since)), ...members]);
    expect(findings.map(({ severity }) => severity)).toEqual(severities);
  });

  it('offers no restore while every member is ready', () => {
    const members = ['a', 'b', 'c'].map((name) => etcdMember(name));
    const { remediation } = findingOf(etcdUnhealthy, [etcd(quorumLost('8m')), ...members, controlPlane('NotReady')]);
    expect(remediation.map(({ risk }) => risk)).not.toContain('destructive');
  });

  it('counts members that ended with their node, and has those with a claim started again', () => {
    const ended = (name, ...patches) => etcdMember(name, unready('3h'), { status: { phase: 'Succeeded' } }, ...patches);
    const members = [ended('a', mounting('data-a')), ended('b', mounting('data-b')), ended('c')];
    const finding = findingOf(etcdUnhealthy, [etcd(), ...members]);
    expect(finding).toMatchObject({ severity: 'critical', summary: expect.stringContaining('0 of 3 members') });
    expect(commandsOf(finding)).toContain('kubectl -n tenant-root delete pod etcd-a etcd-b --wait=false');
  });

  it('keeps the quorum of a dump that holds only the failing member', () => {
    expect(findingOf(etcdUnhealthy, [etcd(degraded('11m')), etcdMember('b', unready('11m'))])).toMatchObject({
      severity: 'warning',
      summary: expect.stringContaining('2 of 3 members'),
    });
  });

  it('counts a member without a pod against the quorum', () => {
    expect(findingOf(etcdUnhealthy, [etcd(), etcdMember('a'), etcdMember('b', unready('3m'))]).severity).toBe(
      'critical',
    );
  });
});
