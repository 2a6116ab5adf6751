import { describe, expect, it } from 'vitest';
import { waitUntilHealthy } from '../../src/app/wait.js';
import { DoctorError } from '../../src/support/errors.js';
import { finding, report, reportWith } from '../support/builders/report.js';
import { HANGS, looksAt, OUTAGE, REFUSAL } from './sessions.js';

const HEALTHY = report();
const BROKEN = reportWith(finding('node-down', 'n1'));
const INCOMPLETE = report([], { notChecked: [{ check: 'node-down', reason: 'cannot list nodes' }] });
const NO_CUSTOM_RESOURCES = report([], { counts: { objects: 4, releases: 0, vms: 0 } });
const BRIEFLY = { duration: 1000 };

async function wait(outcomes: unknown[], options = {}) {
  const told: string[] = [];
  const tell = (line: string) => void told.push(line.replace(/^\[.*?\] /, ''));
  const defaults = { duration: 50_000, interval: 1, failOn: 'warning', tell } as const;
  return { ...(await waitUntilHealthy(looksAt(outcomes), { ...defaults, ...options })), told };
}

describe.concurrent('--wait', () => {
  it('goes on through outages, faults and gaps, and tells each once', async () => {
    expect(await wait([OUTAGE, OUTAGE, REFUSAL, BROKEN, BROKEN, OUTAGE, INCOMPLETE, HEALTHY])).toEqual({
      status: 0,
      report: HEALTHY,
      told: [
        'Cannot reach it.',
        'Forbidden.',
        '1 warning: n1 has node-down.',
        'Cannot reach it.',
        'No faults in what could be checked · 1 check not completed: cannot list nodes',
        'Done waiting.',
      ],
    });
  });

  it('ends at once on what waiting cannot mend', async () => {
    const typo = new DoctorError('There is no namespace "tenant-typo".');
    await expect(wait([typo, HEALTHY])).rejects.toBe(typo);
    await expect(wait([OUTAGE, typo, HEALTHY])).rejects.toBe(typo);
    await expect(wait([REFUSAL, HEALTHY])).rejects.toBe(REFUSAL);
  });

  it('gives the last report and its status when the time is up', async () => {
    expect(await wait([BROKEN], BRIEFLY)).toMatchObject({ status: 1, report: BROKEN });
    expect(await wait([INCOMPLETE], BRIEFLY)).toMatchObject({ status: 3, report: INCOMPLETE });
  });

  it('keeps its deadline in the middle of a read', async () => {
    expect(await wait([BROKEN, HANGS], BRIEFLY)).toMatchObject({ status: 1 });
    await expect(wait([HANGS], BRIEFLY)).rejects.toThrow('did not answer in time');
  });

  it('fails with the cause if it never saw the cluster', async () => {
    await expect(wait([OUTAGE], BRIEFLY)).rejects.toThrow(/Gave up after .*Cannot reach it/);
  });

  it('marks a stale report, and does not exit 0 on it', async () => {
    const { status, report: last } = await wait([BROKEN, OUTAGE], { ...BRIEFLY, failOn: 'never' });
    expect(status).toBe(3);
    expect(last.notes[0]).toMatch(/old, as later looks failed: Cannot reach it/);
  });

  it('does not take a server that is still starting for a healthy cluster', async () => {
    expect(await wait([OUTAGE, NO_CUSTOM_RESOURCES, BROKEN], BRIEFLY)).toMatchObject({ status: 1 });
    expect(await wait([BROKEN, NO_CUSTOM_RESOURCES, BROKEN], BRIEFLY)).toMatchObject({ status: 1 });
  });

  it('waits for what --fail-on names, and for warnings with never', async () => {
    expect(await wait([BROKEN, HEALTHY], { failOn: 'critical' })).toMatchObject({ status: 0, report: BROKEN });
    expect(await wait([BROKEN, HEALTHY], { failOn: 'never' })).toMatchObject({ status: 0, report: HEALTHY });
  });

  it('looks once with 0, and takes longer than a timer can hold', async () => {
    expect(await wait([BROKEN, HEALTHY], { duration: 0 })).toMatchObject({ status: 1 });
    expect(await wait([BROKEN, BROKEN, BROKEN, HEALTHY], { duration: 2 ** 33 })).toMatchObject({ status: 0 });
  });
});
