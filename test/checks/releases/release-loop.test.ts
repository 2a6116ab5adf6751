import { describe, expect, it } from 'vitest';
import { releaseLoop } from '../../../src/checks/releases/release-loop.js';
import { releaseTimeout } from '../../../src/checks/releases/release-timeout.js';
import { VirtualMachine } from '../../../src/resources/kinds/kubevirt.js';
import { Job } from '../../../src/resources/kinds/workloads.js';
import { ago, condition, conditions, labels, object, patched } from '../../support/builders/object.js';
import {
  failing,
  inventory,
  NO_WAIT,
  release,
  REMEDIATING,
  revision,
  timingOutOn,
} from '../../support/builders/releases.js';
import { midAttempt, notReady } from '../../support/builders/shards.js';
import { down, loopingVm, vmDisk } from '../../support/builders/vms.js';
import { deployment } from '../../support/builders/workloads.js';
import { commandsOf, findingOf, findingsOf, reportOf, said } from '../../support/diagnose.js';

const web = deployment('tenant-a/web', {}, { status: { availableReplicas: 0, readyReplicas: 0 } });
const looping = (attempts, ...patches) => release('tenant-a/app', timingOutOn([web], attempts), ...patches);
const history = (...entries) => ({ status: { history: entries } });
const succeeding = (top, digestOf, length = 5, minutesApart = 3) =>
  history(
    ...Array.from({ length }, (_, i) =>
      revision(top - i, i ? 'superseded' : 'deployed', `${1 + i * minutesApart}m`, {
        configDigest: digestOf(i),
        ociDigest: 'sha256:bbbb',
        action: i ? undefined : 'upgrade',
      }),
    ),
  );
const withoutDigests = [
  revision(2870, 'deployed', '1m', { ociDigest: undefined }),
  revision(2869, 'superseded', '4m', { ociDigest: undefined }),
];

describe('release-loop stays quiet for', () => {
  it.each([
    ['a high revision', release('tenant-a/app', history(revision(200, 'deployed', '3d')))],
    [
      'old counters under Ready',
      release('tenant-a/app', REMEDIATING, { status: { upgradeFailures: 40, failures: 40 } }),
    ],
    ['a first attempt', midAttempt(release('tenant-a/app'))],
    ['two failed attempts', looping(2)],
    ['a suspended loop', looping(20, { spec: { suspend: true } })],
    [
      'an old error behind an unmet dependency',
      looping(20, notReady('DependencyNotReady', "dependency 'a/b' is not ready")),
    ],
    [
      'a burst of different edits',
      release(
        'tenant-a/app',
        succeeding(6, (i) => `edit-${i}`),
      ),
    ],
    [
      'churn that has ended',
      release(
        'tenant-a/app',
        succeeding(2870, (i) => `${i % 2}`),
        history(revision(2870, 'deployed', '2h')),
      ),
    ],
    [
      'two revisions without digests after counted failures',
      release('tenant-a/app', REMEDIATING, history(...withoutDigests), { status: { upgradeFailures: 900 } }),
    ],
    [
      'the success that ends a rollback loop',
      release(
        'tenant-a/app',
        REMEDIATING,
        history(
          revision(2000, 'deployed', '1m', { ociDigest: 'sha256:bbbb' }),
          revision(1999, 'superseded', '2m', { action: undefined }),
        ),
      ),
    ],
  ])('%s', (_, healthy) => {
    expect(findingsOf(releaseLoop, [healthy, web])).toEqual([]);
  });
});

describe('release-loop', () => {
  it('gives revision, attempts, duration and the rule that holds the blocker', () => {
    const finding = findingOf(releaseLoop, [looping(4), web]);
    expect(finding.severity).toBe('warning');
    expect(finding.evidence.slice(0, 2)).toEqual([
      'Revision 5, 4 failed attempts in a row, for at least 40m.',
      'Deployment tenant-a/web is InProgress: 0 of 1 replicas are available. Waiting helps only if it is making progress.',
    ]);
    expect(commandsOf(finding).join()).not.toMatch(/disableWait|delete/);
  });

  it.each([
    ['ten attempts', release('tenant-a/app', failing('boom', 10, '5m'), history())],
    ['an hour', release('tenant-a/app', failing('boom', 3, '61m'))],
    ['six timeouts of ten minutes, whose text has just changed', release('tenant-a/app', timingOutOn([web], 6, '5s'))],
    ['a rollback', looping(3, REMEDIATING)],
  ])('is critical with %s', (_, loop) => {
    expect(findingOf(releaseLoop, [loop]).severity).toBe('critical');
  });

  it('says the same in the middle of an attempt, when Ready is Unknown', () => {
    const [paused, running] = [looping(12), midAttempt(looping(12))].map((one) => findingOf(releaseLoop, [one, web]));
    expect(running).toMatchObject({ id: paused.id, severity: paused.severity, summary: paused.summary });
  });

  it('tells of a newer error that keeps the next attempt from starting', () => {
    const loop = looping(12);
    const ready = condition('Ready', 'False', '1h', 'RESTClientError', 'no kubeconfig');
    const cutOff = patched(loop, conditions(ready, loop.status.conditions.at(-1)));
    expect(said(findingOf(releaseLoop, [cutOff, web]))).toContain('Ready=False (RESTClientError): no kubeconfig');
  });

  it('counts the history when an edit has reset the counters', () => {
    expect(said(findingOf(releaseLoop, [looping(30, { status: { upgradeFailures: 1 } })]))).toContain(
      '5 failed attempts',
    );
  });

  it('says that a rollback drops the change, and offers the retry strategy', () => {
    const finding = findingOf(releaseLoop, [
      looping(14, REMEDIATING, history(revision(35, 'deployed', '1m'), revision(34, 'failed', '6m'))),
      web,
    ]);
    expect(finding.summary).toMatch(/and is rolled back\.$/);
    expect(finding.remediation.find(({ command }) => command?.includes('RetryOnFailure'))).toMatchObject({
      risk: 'disruptive',
      onlyIf: expect.stringContaining('can bear the change'),
    });
  });

  it('warns that a reinstall loop uninstalls', () => {
    const failed = conditions(
      condition('Ready', 'False', '1m', 'UninstallSucceeded'),
      condition('Released', 'False', '1h', 'InstallFailed', 'context deadline exceeded'),
    );
    const loop = release('tenant-a/app', REMEDIATING, failed, history(revision(1, 'uninstalled', '6m')), {
      status: { installFailures: 7 },
    });
    expect(said(findingOf(releaseLoop, [loop]))).toMatch(
      /every install times out after 5m and is uninstalled.*can delete its data/s,
    );
  });

  it('says that waiting cannot help a Failed object', () => {
    const stalled = patched(web, conditions(condition('Progressing', 'False', '1h', 'ProgressDeadlineExceeded')));
    const loop = release(
      'tenant-a/app',
      failing("failed early due to stalled resources: [Deployment/tenant-a/web status: 'Failed']", 900),
    );
    expect(said(findingOf(releaseLoop, [loop, stalled]))).toMatch(
      /fails at once on Deployment web.*Waiting cannot help/s,
    );
  });

  it('finds the blockers of a legacy wait in the inventory', () => {
    const loop = release(
      'tenant-a/app',
      failing('context deadline exceeded', 5),
      inventory([web, deployment('tenant-a/fine')]),
    );
    expect(findingOf(releaseLoop, [loop, web, deployment('tenant-a/fine')]).summary).toMatch(/on Deployment web\.$/);
  });

  it("never looks up a remote release's blockers here", () => {
    const finding = findingOf(releaseLoop, [
      looping(5, { spec: { kubeConfig: { secretRef: { name: 'admin' } } } }),
      web,
    ]);
    expect(said(finding)).toContain("lives in the tenant's own cluster");
    expect(commandsOf(finding).join()).not.toContain('deployment');
  });

  it("prints no patch of a Package's release, which the operator would revert", () => {
    const finding = findingOf(releaseLoop, [
      looping(5, REMEDIATING, labels({ 'cozystack.io/package': 'cozystack.app' })),
      web,
    ]);
    expect(commandsOf(finding).join()).not.toContain('RetryOnFailure');
  });

  it.each([
    [
      'two configurations that alternate',
      release(
        'tenant-a/app',
        succeeding(12, (i) => `${i % 2}`),
      ),
    ],
    [
      'a high rate of different ones',
      release(
        'tenant-a/app',
        succeeding(2870, (i) => `${i}`),
      ),
    ],
    [
      'a high rate where history keeps two',
      release(
        'tenant-a/app',
        REMEDIATING,
        succeeding(2870, (i) => `${i}`, 2),
      ),
    ],
    [
      'an upgrade that is running',
      midAttempt(
        release(
          'tenant-a/app',
          succeeding(12, (i) => `${i % 2}`),
        ),
        '2s',
      ),
    ],
    ['two revisions of a chart that has no digest', release('tenant-a/app', REMEDIATING, history(...withoutDigests))],
  ])('finds successful churn from %s', (_, churning) => {
    expect(findingOf(releaseLoop, [churning])).toMatchObject({
      severity: 'warning',
      summary: expect.stringContaining('upgraded every 3m'),
    });
  });

  it('goes by the rate where history keeps two, so long as both are recent', () => {
    const apart = (minutes) => release('tenant-a/app', REMEDIATING, succeeding(2870, String, 2, minutes));
    expect(findingOf(releaseLoop, [apart(10)]).summary).toContain('upgraded every 10m');
    expect(findingsOf(releaseLoop, [apart(31)])).toEqual([]);
  });

  it('reports the revisions gained since the previous run', () => {
    const { id } = findingOf(releaseLoop, [looping(12)]);
    const previous = { [id]: { value: 10, since: ago('15m'), at: ago('15m') } };
    expect(said(findingOf(releaseLoop, [looping(12)], { previous }))).toContain(
      'gained 3 revisions since the previous run, 15m ago',
    );
  });

  it('takes its threshold from the settings', () => {
    const settings = { thresholds: { 'release-loop': { attempts: 6 } } };
    const { findings } = reportOf([looping(5)], { checks: [releaseLoop, releaseTimeout], settings });
    expect(findings.map(({ check }) => check)).toEqual(['release-timeout']);
  });
});

describe('a timeout that names nothing', () => {
  const unnamed = failing(
    'client rate limiter Wait returned an error: rate: Wait(n=1) would exceed context deadline',
    4,
  );

  it('is laid to what the inventory has that is not ready', () => {
    const fine = deployment('tenant-a/fine');
    const loop = release('tenant-a/app', unnamed, inventory([web, fine]));
    expect(findingOf(releaseLoop, [loop, web, fine]).summary).toMatch(/times out after 10m on Deployment web\.$/);
  });

  it.each([
    ['the poller', {}, /on VirtualMachine vm-instance-web\.$/],
    ['the legacy wait, which ignores VMs', { spec: { waitStrategy: { name: 'legacy' } } }, /times out after 10m\.$/],
  ])('is read by the rules of %s', (_, settings, summary) => {
    const { all } = loopingVm('tenant-a/web', { release: patched(unnamed, settings) });
    expect(findingOf(releaseLoop, all).summary).toMatch(summary);
  });
});

describe('turning off the wait', () => {
  const offersIt = (check, objects, options?) =>
    commandsOf(findingOf(check, objects, options))
      .join()
      .includes('disableWait');

  it('is offered for a healthy disk that waits for its upload', () => {
    const { disk, release: own } = vmDisk('tenant-a/iso', 'UploadReady', '20m');
    expect(offersIt(releaseTimeout, [patched(own, timingOutOn([disk])), disk])).toBe(true);
  });

  it('is not offered for a dead disk', () => {
    const { disk, release: own } = vmDisk('tenant-a/iso', 'ImportInProgress', '2h', { status: { restartCount: 30 } });
    expect(offersIt(releaseTimeout, [patched(own, timingOutOn([disk])), disk])).toBe(false);
  });

  it('is not offered for a VM that is down', () => {
    expect(offersIt(releaseLoop, loopingVm('tenant-a/web', { vm: down('ErrorUnschedulable', '3h') }).all)).toBe(false);
  });

  it('is not offered for a hook, whose log is', () => {
    const job = object(Job, 'tenant-a/init', { status: { failed: 4, startTime: ago('5m') } });
    const hooked = release(
      'tenant-a/db',
      NO_WAIT,
      failing("post-upgrade hooks failed: timeout waiting for: [Job/tenant-a/init status: 'InProgress']"),
    );
    const finding = findingOf(releaseTimeout, [hooked, job]);
    expect(said(finding)).toContain('not Complete; 4 of its pods failed');
    expect(commandsOf(finding)[0]).toBe('kubectl -n tenant-a logs job/init --all-containers --tail=100');
  });

  it('is conditional, and one incident, when the VMs were not read', () => {
    const objects = ['a', 'b', 'c'].flatMap((name) => loopingVm(`tenant-${name}/web`).all);
    const { incidents } = reportOf(objects, { checks: [releaseLoop], unreadable: [VirtualMachine] });
    expect(incidents.map(({ title }) => title)).toEqual([
      '3 VM releases keep timing out on their VirtualMachines, which were not read',
    ]);
    expect(incidents[0].remediation.slice(0, 2)).toMatchObject([
      { command: expect.stringContaining('get virtualmachines.kubevirt.io -A') },
      { effect: 'write', onlyIf: 'the VMs are Ready, or stopped on purpose' },
    ]);
  });
});
