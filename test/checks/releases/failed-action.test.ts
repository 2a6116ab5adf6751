import { describe, expect, it } from 'vitest';
import { releaseLoop } from '../../../src/checks/releases/release-loop.js';
import { releaseTimeout } from '../../../src/checks/releases/release-timeout.js';
import { condition, conditions, patched } from '../../support/builders/object.js';
import { applicationRelease, release, REMEDIATING, timingOutOn } from '../../support/builders/releases.js';
import { down, loopingVm, vmInstance } from '../../support/builders/vms.js';
import { deployment } from '../../support/builders/workloads.js';
import { commandsOf, findingOf } from '../../support/diagnose.js';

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

  it('does not make a loop critical by raising its timeout', () => {
    const raised = release('tenant-a/app', timingOutOn([web], 3), { spec: { upgrade: { timeout: '20m' } } });
    expect(findingOf(releaseLoop, [raised, web]).severity).toBe('warning');
  });

  it('says that a write to the application undoes a suspension', () => {
    const loop = applicationRelease('tenant-a/app', 'Redis', 'app', timingOutOn([web], 5));
    const suspend = findingOf(releaseLoop, [loop, web]).remediation.find(({ command }) => command?.includes('suspend'));
    expect(suspend.description).toContain('The next write to the application resumes it.');
  });
});
