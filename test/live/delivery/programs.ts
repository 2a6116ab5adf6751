import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { conditions } from '../../support/builders/object.js';
import { release } from '../../support/builders/releases.js';
import { ROOT, scratch, scratchFile, start } from '../../support/cli.js';
import { freePorts, send, until } from '../support/http.js';

export const CHART = join(ROOT, 'deploy/chart');
export const HEALTHY = [release('tenant-a/web')];
export const FAULTY = [release('tenant-a/web', { spec: { suspend: true } }, conditions())];

/** Starts one of Debian's Prometheus programs on loopback, until the test ends. */
async function serve(program: string, flags: string[]): Promise<string> {
  const [port] = await freePorts(1);
  const { child, finished } = start(program, [`--web.listen-address=127.0.0.1:${port}`, ...flags]);
  onTestFinished(() => void child.kill('SIGKILL'));
  const url = `http://127.0.0.1:${port}`;
  const ready = until(program, async () => (await send(`${url}/-/ready`)).status === 200);
  const ended = await Promise.race([finished, ready.then(() => undefined)]);
  if (ended) throw new Error(`${program} did not start: ${ended.stderr}`);
  return url;
}

/** It notifies the given webhook at once. */
export function alertmanager(notify: string): Promise<string> {
  const config = {
    route: { receiver: 'test', group_by: ['...'], group_wait: '0s', group_interval: '1s' },
    receivers: [{ name: 'test', webhook_configs: [{ url: notify, send_resolved: true }] }],
  };
  return serve('prometheus-alertmanager', [
    `--config.file=${scratchFile('alertmanager.yaml', JSON.stringify(config))}`,
    `--storage.path=${scratch()}`,
    '--cluster.listen-address=',
  ]);
}

export const pushgateway = () => serve('prometheus-pushgateway', ['--persistence.file=']);

export const promtool = (args: string[], input?: string) => start('promtool', args, { input }).finished;
