import { renameSync, writeFileSync } from 'node:fs';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { FORMATS } from '../../../src/output/index.js';
import { failing, release } from '../../support/builders/releases.js';
import { cozy, dumpFile, scratchFile, startCozy } from '../../support/cli.js';

const broken = release('tenant-a/vpn', failing('boom'), { spec: { suspend: true } });
const doctorOn = (file: string) => ['doctor', '--from', file, '--assume-complete', '--check', 'release-suspended'];
const until = (holds: () => unknown) => vi.waitUntil(holds, { timeout: 50_000 });

function replace(file: string, object: object) {
  writeFileSync(`${file}.new`, JSON.stringify(object));
  renameSync(`${file}.new`, file);
}

function repeating(...flags: string[]) {
  const file = dumpFile([broken]);
  const run = startCozy([...doctorOn(file), '--interval', '50ms', ...flags]);
  onTestFinished(() => void run.child.kill());
  return { ...run, mend: () => replace(file, release('tenant-a/vpn')) };
}

describe('a diagnosing command', () => {
  it.each(FORMATS)('prints %s with the same exit status', async (format) => {
    const { status, stdout, stderr } = await cozy([...doctorOn(dumpFile([broken])), '-o', format]);
    expect({ status, stderr }).toEqual({ status: 1, stderr: '' });
    expect(stdout).toMatch(/suspended/);
  });

  it('counts what --config ignores, until the rule expires', async () => {
    const config = scratchFile('doctor.yaml', 'ignore:\n- { name: v*, reason: Moving, expires: 2026-09-01 }');
    const at = (now: string) => cozy([...doctorOn(dumpFile([broken])), '--config', config, '--now', now]);
    expect(await at('2026-08-31T23:59:59Z')).toMatchObject({ status: 0, stdout: expect.stringContaining('1 ignored') });
    expect(await at('2026-09-01T00:00:00Z')).toMatchObject({ status: 1, stdout: expect.stringContaining('expired') });
  });

  it('waits with progress on stderr and one report on stdout', async () => {
    const { output, finished, mend } = repeating('--wait', '1m', '-o', 'json');
    await until(() => output.stderr.includes('tenant-a/vpn is suspended'));
    expect(output.stdout).toBe('');
    mend();
    expect(await finished).toMatchObject({ status: 0 });
    expect(JSON.parse(output.stdout).findings).toEqual([]);
  });

  it('watches until Ctrl-C, and ends quietly', async () => {
    const { child, output, finished, mend } = repeating('--watch');
    await until(() => output.stdout.includes('1 warning'));
    mend();
    await until(() => output.stdout.includes('resolved'));
    child.kill('SIGINT');
    expect(await finished).toMatchObject({ signal: 'SIGINT', stderr: '' });
  });

  it('stops watching when its reader has gone', async () => {
    const { child, output, finished, mend } = repeating('--watch', '-o', 'json');
    await until(() => output.stdout);
    child.stdout.destroy();
    mend();
    expect(await finished).toMatchObject({ status: 0, stderr: '' });
  });

  it.each([
    [['--wait', '1h', '--from', 'none.yaml'], 'none.yaml'],
    [['--watch', '--from', '-'], 'Standard input can be read only once'],
    [['--watch', '-o', 'html'], '--watch cannot print html'],
    [['--watch', '--interval', '0'], '--interval must be more than zero'],
    [['--interval', '5s'], 'Add --wait or --watch'],
    [['--wait', '1h', '--config', 'none.yaml'], 'Cannot read none.yaml'],
  ])('refuses %j at once', async (flags, said) => {
    expect(await cozy(['doctor', ...flags])).toMatchObject({
      status: 2,
      stdout: '',
      stderr: expect.stringContaining(said),
    });
  });
});
