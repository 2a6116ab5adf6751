import { beforeEach, describe, expect, it } from 'vitest';
import { failing, release } from '../support/builders/releases.js';
import { doctor, doctorJson, kubectl, loadOnly, shell } from './support/cluster.js';

const suspended = release('tenant-a/vpn', failing('boom'), { spec: { suspend: true } });
const ONE_CHECK = ['--check', 'release-suspended'];

describe('cozy doctor on a real API server', () => {
  beforeEach(() => loadOnly([suspended, release('tenant-b/db')]));

  it('finds a fault, and prints a command that mends it', async () => {
    const { report, status } = await doctorJson(ONE_CHECK);
    expect(status).toBe(1);
    expect(report).toMatchObject({ clock: 'server', notChecked: [], counts: { releases: 2 } });
    expect(report.cluster).toMatchObject({ name: 'admin', kubernetesVersion: expect.stringMatching(/^v1\./) });

    const { command } = report.findings[0].remediation.find(({ effect }) => effect === 'write');
    expect(command).toContain('--context admin');
    expect(await shell(command)).toMatchObject({ status: 0 });
    const after = await kubectl(['-n', 'tenant-a', 'get', 'helmrelease', 'vpn', '-o', 'jsonpath={.spec.suspend}']);
    expect(after.stdout).toBe('false');
  });

  it('looks at one namespace with -n', async () => {
    const { report, status } = await doctorJson([...ONE_CHECK, '-n', 'tenant-b']);
    expect(status).toBe(0);
    expect(report).toMatchObject({ namespace: 'tenant-b', findings: [], counts: { releases: 1 } });
  });

  it('does not call a namespace that does not exist healthy', async () => {
    const { status, stdout, stderr } = await doctor(['-n', 'tenant-typo']);
    expect({ status, stdout }).toEqual({ status: 2, stdout: '' });
    expect(stderr).toContain('There is no namespace "tenant-typo" in admin.');
  });

  it('tells a user without rights so', async () => {
    const { status, stderr } = await doctor(['--context', 'nobody']);
    expect(status).toBe(2);
    expect(stderr).toMatch(/^Error: User nobody is forbidden to list anything.*\n.*-n.*\n$/);
  });
});
