import { describe, expect, it } from 'vitest';
import { releaseFailed } from '../../../src/checks/releases/release-failed.js';
import { releaseTimeout } from '../../../src/checks/releases/release-timeout.js';
import { releaseUnreconciled } from '../../../src/checks/releases/release-unreconciled.js';
import { Job } from '../../../src/resources/kinds/workloads.js';
import { ago, condition, conditions, created, labels, object, ownedBy } from '../../support/builders/object.js';
import { failing, release, timingOutOn } from '../../support/builders/releases.js';
import { midAttempt, notReady, onShard, shard } from '../../support/builders/shards.js';
import { pod } from '../../support/builders/workloads.js';
import { causesOf, findingOf, reportOf, said } from '../../support/diagnose.js';

describe('the cause of a release that fails', () => {
  it('is the finding on any object of its inventory that it waits for', () => {
    const server = object(
      { apiVersion: 'k8s.mariadb.com/v1alpha1', kind: 'MariaDB' },
      'tenant-a/db',
      conditions(condition('Ready', 'False', '1h', 'Failed', 'Error creating StatefulSet')),
    );
    const report = reportOf([server, release('tenant-a/app', timingOutOn([server], 5))]);
    expect(causesOf(report, 'release-loop')).toEqual(['mariadb-unhealthy']);
  });

  const job = object(Job, 'tenant-a/hook', { status: { failed: 2, startTime: ago('5m') } });
  const attempt = (name, age) =>
    pod(`tenant-a/${name}`, ownedBy(job), created(age), conditions(condition('Ready', 'False', age)), {
      status: { phase: 'Failed', containerStatuses: [{ name: 'main', state: { terminated: { exitCode: 1 } } }] },
    });
  const awaited = "timeout waiting for: [Job/tenant-a/hook status: 'InProgress']";
  const uninstall = `Helm uninstall failed for release tenant-a/app.v1 with chart c@1: ${awaited}`;

  it.each([
    ['an upgrade', releaseTimeout, failing(`post-upgrade hooks failed: ${awaited}`)],
    ['an uninstall', releaseFailed, notReady('UninstallFailed', uninstall)],
  ])('is quoted from the newest pod of the hook of %s', (_, check, state) => {
    const objects = [release('tenant-a/app', state), job, attempt('b-old', '4m'), attempt('a-new', '1m')];
    const logs = { 'tenant-a/b-old/main': 'ERROR: an old cause', 'tenant-a/a-new/main': 'ERROR: role "app" is in use' };
    const text = said(findingOf(check, objects, { logs }));
    expect(text).toContain('role "app" is in use');
    expect(text).not.toContain('an old cause');
  });

  it('is quoted from the log of its own shard when an attempt hangs', () => {
    const controller = pod('cozy-fluxcd/shard0', labels({ 'app.kubernetes.io/name': 'helm-controller-shard0' }), {
      spec: { containers: [{ name: 'helm-controller' }] },
    });
    const line = (name, error) =>
      JSON.stringify({
        level: 'error',
        msg: 'Reconciler error',
        HelmRelease: { name, namespace: 'tenant-a' },
        name,
        namespace: 'tenant-a',
        error,
      });
    const logs = {
      'cozy-fluxcd/shard0/helm-controller': `${line('app', 'storage is full')}\n${line('other', 'unrelated')}\n`,
    };
    const hanging = midAttempt(release('tenant-a/app', onShard('shard0')), '1h');
    const text = said(findingOf(releaseUnreconciled, [shard('shard0'), controller, hanging], { logs }));
    expect(text).toContain('storage is full');
    expect(text).not.toContain('unrelated');
  });
});
