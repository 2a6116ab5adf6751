import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import type { AddressInfo, Socket } from 'node:net';
import { beforeEach, describe, expect, it, onTestFinished, vi } from 'vitest';
import { failing, release } from '../support/builders/releases.js';
import { startCozy } from '../support/cli.js';
import { doctor, kubeconfig, kubectl, loadOnly, server } from './support/cluster.js';

const until = (holds: () => unknown) => vi.waitUntil(holds, { timeout: 120_000 });
const resume = () =>
  kubectl(['-n', 'tenant-a', 'patch', 'helmrelease', 'vpn', '--type=merge', '-p', '{"spec":{"suspend":false}}']);

/** Runs the doctor through a relay to the API server, which can cut every connection or go silent. */
async function throughRelay(state: 'up' | 'down' | 'silent', ...flags: string[]) {
  const sockets = new Set<Socket>();
  const track = (socket: Socket) => {
    sockets.add(socket.on('error', () => undefined));
    return socket;
  };
  const set = (next: typeof state) => {
    state = next;
    for (const socket of sockets) socket.destroy();
  };
  const relay = createServer((client) => {
    track(client);
    if (state === 'down') client.destroy();
    if (state === 'up') client.pipe(track(connect(Number(new URL(server.url).port), '127.0.0.1'))).pipe(client);
  }).listen(0, '127.0.0.1');
  await once(relay, 'listening');
  const file = kubeconfig({ cluster: { server: `https://127.0.0.1:${(relay.address() as AddressInfo).port}` } });
  const run = startCozy([
    'doctor',
    '--kubeconfig',
    file,
    '--check',
    'release-suspended',
    '--interval',
    '200ms',
    ...flags,
  ]);
  onTestFinished(() => {
    run.child.kill();
    set('down');
    relay.close();
  });
  return { ...run, set };
}

describe('when the API server goes away', () => {
  beforeEach(() => loadOnly([release('tenant-a/vpn', failing('boom'), { spec: { suspend: true } })]));

  it('--wait outlasts it, also on the first look', async () => {
    const { output, finished, set } = await throughRelay('down', '--wait', '3m', '-o', 'json');
    await until(() => output.stderr.includes('Cannot reach'));
    set('up');
    await until(() => output.stderr.includes('is suspended'));
    set('down');
    await until(() => /is suspended[^]*Cannot reach/.test(output.stderr));
    await resume();
    set('up');
    expect(await finished).toMatchObject({ status: 0 });
    expect(JSON.parse(output.stdout)).toMatchObject({ findings: [], notChecked: [], counts: { releases: 1 } });
  });

  it('--wait ends at its deadline while a request hangs', async () => {
    const { finished } = await throughRelay('silent', '--wait', '2s', '--request-timeout', '0');
    expect(await finished).toMatchObject({
      status: 2,
      stdout: '',
      stderr: expect.stringContaining('Gave up after 2s'),
    });
  });

  it('--watch says so, and then tells what changed meanwhile', async () => {
    const { output, set } = await throughRelay('up', '--watch', '-o', 'json');
    await until(() => output.stdout.includes('"type":"report"'));
    set('down');
    await until(() => output.stdout.includes('"type":"lost"'));
    await resume();
    set('up');
    await until(() => /"type":"back"[^]*"resolved":\[\{"id":"release-suspended/.test(output.stdout));
    expect(output.stderr).toBe('');
  });

  it('a mistake is not taken for that', async () => {
    for (const mistake of [
      ['-n', 'tenant-typo'],
      ['--context', 'nobody'],
      ['--context', 'typo'],
    ])
      expect(await doctor(['--wait', '1h', ...mistake])).toMatchObject({ status: 2, stdout: '' });
  });
});
