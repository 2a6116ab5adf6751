import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { createServer } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, it, onTestFinished } from 'vitest';
import { listen } from './live/support/http.js';
import { kubeconfigFile, kubeconfigOf } from './sources/live/mock-api.js';
import { BIN, cozy, dumpFile, start, startCozy } from './support/cli.js';
import { fleet } from './support/fleet/index.js';

const largeReport = () => [
  'doctor',
  '--from',
  dumpFile(fleet(20)),
  '--assume-complete',
  '--now',
  '2026-08-28T14:00:00Z',
  '-o',
  'json',
];

async function silentServer() {
  const server = createServer(() => undefined);
  const kubeconfig = kubeconfigFile(
    kubeconfigOf('prod', { cluster: { server: `http://127.0.0.1:${await listen(server)}` } }),
  );
  onTestFinished(() => server.close().closeAllConnections());
  return { server, kubeconfig };
}

describe('cozy', () => {
  it('prints its version and its commands', async () => {
    expect(await cozy(['--version'])).toMatchObject({ status: 0, stdout: expect.stringMatching(/^cozy-doctor\/\d/) });
    expect(await cozy([])).toMatchObject({ status: 0, stdout: expect.stringContaining('doctor platform') });
  });

  it('ends quietly on Ctrl-C', async () => {
    const { server, kubeconfig } = await silentServer();
    const { child, finished } = startCozy(['doctor', '--kubeconfig', kubeconfig]);
    await once(server, 'request');
    child.kill('SIGINT');
    expect(await finished).toMatchObject({ signal: 'SIGINT', stdout: '', stderr: '' });
  });

  it('ends quietly when its reader leaves', async () => {
    const { child, finished } = startCozy(largeReport());
    child.stdout.once('data', () => child.stdout.destroy());
    expect(await finished).toMatchObject({ status: 1, stderr: '' });
  });

  it('gives a slow reader all of a large report', async () => {
    const { child, finished } = startCozy(largeReport());
    await once(child.stdout, 'data');
    child.stdout.pause();
    await sleep(1500);
    child.stdout.resume();
    const { stdout } = await finished;
    expect(stdout.length).toBeGreaterThan(200_000);
    expect(JSON.parse(stdout).schemaVersion).toBe(1);
  });

  it.runIf(existsSync('/dev/full'))('says so when the disk is full', async () => {
    const { finished } = start('sh', ['-c', '"$0" "$1" doctor explain >/dev/full', process.execPath, BIN]);
    expect(await finished).toMatchObject({ status: 2, stderr: expect.stringContaining('Cannot write the output') });
  });

  it('says in two lines that there is no kubeconfig, or no server', async () => {
    const twoLines = (opening: string) => ({
      status: 2,
      stdout: '',
      stderr: expect.stringMatching(`^Error: ${opening}.*\n.+\n$`),
    });
    expect(await cozy(['doctor'])).toMatchObject(twoLines('No kubeconfig was found'));
    const { server, kubeconfig } = await silentServer();
    await new Promise((closed) => server.close(closed));
    expect(await cozy(['doctor', '--kubeconfig', kubeconfig])).toMatchObject(twoLines('Cannot reach .* was refused'));
  });
});
