import { describe, expect, it } from 'vitest';
import { deletionStuck } from '../../../src/checks/cluster/deletion-stuck.js';
import { KafkaTopic } from '../../../src/resources/kinds/applications.js';
import { Namespace } from '../../../src/resources/kinds/core.js';
import { DataStore, EtcdCluster, Machine, TenantControlPlane } from '../../../src/resources/kinds/tenant-clusters.js';
import { Job } from '../../../src/resources/kinds/workloads.js';
import { claimIn, deleting, deployed, mounting, silentNode } from '../../support/builders/cluster.js';
import { condition, conditions, object, ownedBy } from '../../support/builders/object.js';
import { release } from '../../support/builders/releases.js';
import { controlPlane, unavailable } from '../../support/builders/services.js';
import { pod } from '../../support/builders/workloads.js';
import { causesOf, commandsOf, findingOf, findingsOf, reportOf, said } from '../../support/diagnose.js';

const topic = (name, since = '1h') =>
  object(KafkaTopic, `tenant-a/${name}`, deleting(since, 'orphan', 'strimzi.io/topic-operator'));
const claim = claimIn('Bound', 'tenant-a/data', deleting('1h', 'kubernetes.io/pvc-protection', 'example.org/backup'));
const uninstalling = (path, message, ...patches) =>
  release(
    path,
    deleting('1h', 'finalizers.fluxcd.io'),
    conditions(condition('Ready', 'False', '1h', 'UninstallFailed', message)),
    ...patches,
  );

describe('deletion-stuck', () => {
  it.each([
    ['a young deletion', [topic('t', '14m')]],
    ['a claim that a pod uses', [claim, pod('tenant-a/web', mounting('data'))]],
  ])('is quiet about %s', (_, objects) => {
    expect(findingsOf(deletionStuck, objects)).toEqual([]);
  });

  it('removes one finalizer last, and only if it is still in its place', () => {
    expect(findingOf(deletionStuck, [topic('t')]).remediation.at(-2)).toMatchObject({
      risk: 'destructive',
      onlyIf: expect.stringContaining('topic operator'),
      command: expect.stringContaining(
        '[{"op":"test","path":"/metadata/finalizers/1","value":"strimzi.io/topic-operator"},{"op":"remove"',
      ),
    });
  });

  it.each([
    ['a claim', claim],
    ['a release of this cluster', uninstalling('tenant-a/db', 'hook failed')],
    ['a pod', pod('tenant-a/web', deleting('1h'))],
  ])('never cuts %s loose', (_, one) => {
    expect(commandsOf(findingOf(deletionStuck, [one])).join()).not.toMatch(/patch|delete/);
  });

  it('lets go of an add-on whose cluster is gone', () => {
    const addOn = uninstalling('tenant-a/k-cilium', 'cluster unreachable', {
      spec: { kubeConfig: { secretRef: { name: 'k-admin-kubeconfig' } } },
    });
    const finding = findingOf(deletionStuck, [addOn]);
    expect(said(finding)).toMatch(/cluster unreachable[^]*cluster k, whose control plane no longer exists/);
    expect(commandsOf(finding).at(-2)).toContain('finalizers.fluxcd.io');
  });

  it("gives one finding for an owner's pods", () => {
    expect(said(findingOf(deletionStuck, deployed('tenant-a/web', [deleting('1h'), deleting('1h')], 0)))).toContain(
      '2 pods',
    );
  });

  it("follows a tenant's release through its namespace to the innermost objects", () => {
    const tenant = uninstalling(
      'tenant-root/tenant-a',
      "timeout waiting for: [Namespace/tenant-a status: 'Terminating']",
    );
    const report = reportOf([tenant, object(Namespace, 'tenant-a', deleting('1h')), topic('t'), topic('u')]);
    expect(report.incidents).toMatchObject([{ title: expect.stringContaining('2 objects in tenant-a') }]);
    expect(causesOf(report, 'deletion-stuck')).toEqual(['namespace-stuck']);
  });

  it('leads a control plane to its etcd', () => {
    const plane = object(TenantControlPlane, 'tenant-a/k', deleting('1h', 'finalizer.kamaji.clastix.io'), {
      spec: { dataStore: 'tenant-root' },
    });
    const etcd = object(
      EtcdCluster,
      'tenant-root/etcd',
      { spec: { replicas: 3 } },
      conditions(condition('Available', 'False', '2h', 'QuorumLost')),
    );
    expect(causesOf(reportOf([plane, etcd]), 'deletion-stuck')).toEqual(['etcd-unhealthy']);
  });

  it('leaves pods on a fallen node to that node, which then explains their namespace', () => {
    const report = reportOf([
      silentNode('node-1', '2h'),
      object(Namespace, 'tenant-a', deleting('1h')),
      pod('tenant-a/web', deleting('1h')),
    ]);
    expect(report.findings.filter(({ check }) => check === 'deletion-stuck')).toEqual([]);
    expect(causesOf(report, 'namespace-stuck')).toEqual(['node-not-ready']);
  });

  it("keeps an incident's id when another pod of the same owner is the first", () => {
    const idOf = (...pods) =>
      reportOf(deployed('tenant-a/web', pods), { checks: [deletionStuck] }).incidents.map(({ id }) => id);
    expect(idOf(deleting('1h'), deleting('1h'))).toHaveLength(1);
    expect(idOf({}, deleting('1h'))).toEqual(idOf(deleting('1h'), deleting('1h')));
  });

  it('never offers to remove the finalizer of a DataStore that a cluster uses', () => {
    const store = object(DataStore, 'tenant-root', deleting('1h', 'kamaji.clastix.io/TenantControlPlane'));
    const finding = findingOf(deletionStuck, [store, controlPlane('Ready')]);
    expect(finding.summary).toContain('waits for TenantControlPlane tenant-a/kubernetes-shop');
    expect(finding.remediation.map(({ risk }) => risk)).toEqual(['safe']);
    expect(commandsOf(findingOf(deletionStuck, [store])).join()).toContain('/metadata/finalizers/0');
  });

  it("quotes a Machine's drain and follows it to its control plane", () => {
    const machine = object(
      Machine,
      'tenant-a/m1',
      deleting('1h', 'machine.cluster.x-k8s.io'),
      { spec: { clusterName: 'kubernetes-shop' } },
      conditions(condition('DrainingSucceeded', 'False', '1h', 'DrainingFailed', 'connection refused')),
    );
    expect(said(findingOf(deletionStuck, [machine]))).toContain('connection refused');
    const report = reportOf([machine, controlPlane('NotReady', unavailable('2h'))]);
    expect(causesOf(report, 'deletion-stuck')).toEqual(['cluster-control-plane-down']);
  });

  it.each([
    "timeout waiting for: [Job/tenant-a/cleanup status: 'InProgress']",
    'job cleanup failed: BackoffLimitExceeded',
  ])('follows an uninstall to its hook: %s', (message) => {
    const hook = object(Job, 'tenant-a/cleanup', conditions(condition('Failed', 'True', '50m')));
    const report = reportOf([uninstalling('tenant-a/db', `pre-delete hooks failed: ${message}`), hook]);
    expect(causesOf(report, 'deletion-stuck')).toEqual(['pods-failing']);
  });

  it('quotes the log of a delete hook, and skips the hook only on a condition', () => {
    const hook = object(Job, 'tenant-a/cleanup');
    const objects = [
      uninstalling('tenant-a/db', "timeout waiting for: [Job/tenant-a/cleanup status: 'InProgress']"),
      pod('tenant-a/cleanup-x', ownedBy(hook), { status: { phase: 'Failed' } }),
    ];
    const logs = { 'tenant-a/cleanup-x/main': 'Error from server (Forbidden): helmreleases is forbidden' };
    const finding = findingOf(deletionStuck, objects, { logs });
    expect(finding.summary).toContain('waits for its delete hook, Job tenant-a/cleanup');
    expect(said(finding)).toContain('helmreleases is forbidden');
    expect(finding.remediation.filter(({ effect }) => effect === 'write')).toMatchObject([
      { command: expect.stringContaining('disableHooks'), risk: 'destructive', onlyIf: expect.any(String) },
    ]);
  });

  it('shows a young uninstall that has failed as early', () => {
    const young = uninstalling('tenant-a/db', 'hook failed', deleting('3m', 'finalizers.fluxcd.io'));
    expect(findingOf(deletionStuck, [young])).toMatchObject({ early: true });
  });

  it('does not promise that a running Kamaji frees an unused DataStore', () => {
    const store = object(DataStore, 'tenant-a', deleting('1h', 'kamaji.clastix.io/TenantControlPlane'));
    expect(findingOf(deletionStuck, [store]).remediation[1]).toMatchObject({
      description: expect.stringMatching(/^Restore Kamaji.*Even when it runs/),
      command: 'kubectl -n cozy-kamaji get pods',
    });
  });
});
