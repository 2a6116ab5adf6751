import { describe, expect, it } from 'vitest';
import { releaseLoop } from '../../../src/checks/releases/release-loop.js';
import { releaseTimeout } from '../../../src/checks/releases/release-timeout.js';
import { PersistentVolumeClaim } from '../../../src/resources/kinds/storage.js';
import { Job, StatefulSet } from '../../../src/resources/kinds/workloads.js';
import {
  ago,
  condition,
  conditions,
  labels,
  object,
  ownedBy,
  patched,
  renderedBy,
} from '../../support/builders/object.js';
import {
  applicationRelease,
  failing,
  inventory,
  release,
  REMEDIATING,
  timingOutOn,
} from '../../support/builders/releases.js';
import { down, loopingVm, vmDisk, vmInstance } from '../../support/builders/vms.js';
import { deployment, pod } from '../../support/builders/workloads.js';
import { commandsOf, findingOf, said } from '../../support/diagnose.js';

const web = deployment('tenant-a/web', {}, { status: { availableReplicas: 0, readyReplicas: 0 } });
const printed = (check, objects) => commandsOf(findingOf(check, objects)).join('\n');

describe('the remedy of a failed action', () => {
  it('keeps the wait of a VM that is down, though not yet for long enough to be reported', () => {
    const { all } = vmInstance('tenant-a/web', { vm: down('Starting', '12m'), attempts: 1 });
    expect(printed(releaseTimeout, all)).not.toContain('disableWait');
  });

  it('ends the rollbacks of a VM release as well as its wait', () => {
    const { all } = loopingVm('tenant-a/web', { release: REMEDIATING });
    expect(printed(releaseLoop, all)).toMatch(/disableWait.*RetryOnFailure.*wait helmrelease/s);
  });

  it('doubles the timeout only for an object that may still get ready', () => {
    const late = release('tenant-a/app', timingOutOn([web]));
    const failed = patched(web, conditions(condition('Progressing', 'False', '1h', 'ProgressDeadlineExceeded')));
    expect(printed(releaseTimeout, [late, web])).toContain('"timeout":"20m"');
    expect(printed(releaseTimeout, [late, failed])).not.toContain('"timeout"');
  });

  const waitingPod = (reason, ...patches) =>
    pod(
      'tenant-a/web-0',
      conditions(condition('Ready', 'False', '9m')),
      { status: { containerStatuses: [{ name: 'main', state: { waiting: { reason } } }] } },
      ...patches,
    );
  const job = object(Job, 'tenant-a/init', { status: { failed: 4, startTime: ago('5m') } });
  const claim = object(PersistentVolumeClaim, 'tenant-a/data', {
    spec: { storageClassName: 'gone' },
    status: { phase: 'Pending' },
  });

  it.each([
    ['a pod that cannot pull its image', [web, waitingPod('ImagePullBackOff', labels({ app: 'web' }))]],
    ['a Job whose pods fail', [job]],
    ['a claim of a class that does not exist', [claim]],
    ['a VM that cannot be scheduled', [vmInstance('tenant-a/web', { vm: down('ErrorUnschedulable', '1h') }).vm]],
    ['a child release that fails', [release('tenant-a/child', failing('boom'))]],
  ])('gives no more time to %s', (_, objects) => {
    const late = release('tenant-a/app', timingOutOn(objects.slice(0, 1)));
    expect(printed(releaseTimeout, [late, ...objects])).not.toContain('"timeout"');
  });

  it('reads a StatefulSet with a crashing pod as Failed', () => {
    const set = object(StatefulSet, 'tenant-a/web', { spec: { replicas: 1 }, status: { replicas: 1 } });
    const error = "failed early due to stalled resources: [StatefulSet/tenant-a/web status: 'Failed']";
    const objects = [release('tenant-a/app', failing(error)), set, waitingPod('CrashLoopBackOff', ownedBy(set))];
    expect(said(findingOf(releaseTimeout, objects))).toMatch(/web is Failed.*CrashLoopBackOff.*Waiting cannot help/);
    expect(printed(releaseTimeout, objects.slice(0, 2))).not.toContain('"timeout"');
  });

  it("lays a legacy hook's timeout to the hook, not to the workload", () => {
    const error = 'post-upgrade hooks failed: 1 error occurred: * timed out waiting for the condition';
    const hooked = release('tenant-a/app', failing(error), inventory([web]));
    const hook = patched(job, renderedBy(hooked));
    expect(findingOf(releaseTimeout, [hooked, web, hook]).summary).toMatch(/on its hook Job init\.$/);
    expect(printed(releaseTimeout, [hooked, web])).toContain('get jobs,pods');
  });

  it.each([
    ['within its class', 'replicated', true],
    ['across classes', 'local', false],
  ])('judges a clone %s, which reports no progress', (_, storageClassName, turnsOffTheWait) => {
    const source = { spec: { source: { http: undefined, pvc: { namespace: 'cozy-public', name: 'ubuntu' } } } };
    const { disk, release: own } = vmDisk('tenant-a/root', 'CSICloneInProgress', '12m', source);
    const image = object(PersistentVolumeClaim, 'cozy-public/ubuntu', { spec: { storageClassName } });
    const commands = printed(releaseTimeout, [patched(own, timingOutOn([disk])), disk, image]);
    expect(commands.includes('disableWait')).toBe(turnsOffTheWait);
  });

  it('does not make a loop critical by raising its timeout', () => {
    const raised = release('tenant-a/app', timingOutOn([web], 3), { spec: { upgrade: { timeout: '20m' } } });
    expect(findingOf(releaseLoop, [raised, web]).severity).toBe('warning');
  });

  it('follows a suspension by its undo, and runs neither unattended', () => {
    const { remediation } = findingOf(releaseLoop, [release('tenant-a/app', timingOutOn([web], 5)), web]);
    expect(remediation.filter(({ command }) => command?.includes('suspend'))).toMatchObject([
      { command: expect.stringContaining('true'), onlyIf: expect.any(String) },
      { command: expect.stringContaining('false'), onlyIf: expect.any(String) },
    ]);
  });

  it('says that a write to the application undoes a suspension', () => {
    const loop = applicationRelease('tenant-a/app', 'Redis', 'app', timingOutOn([web], 5));
    const suspend = findingOf(releaseLoop, [loop, web]).remediation.find(({ command }) => command?.includes('suspend'));
    expect(suspend.description).toContain('The next write to the application resumes it.');
  });
});
