import { readFileSync } from 'node:fs';
import { beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { diagnoseFleet, fleetExitStatus, renderFleet } from '../../src/app/index.js';
import { formatTime } from '../../src/support/time.js';
import { NOW } from '../support/builders/object.js';
import { scratchFile } from '../support/cli.js';
import { fleet } from '../support/fleet/index.js';
import { doctor, doctorJson, kubeconfig, loadOnly, server, shell } from './support/cluster.js';
import { startFaultProxy } from './support/fault-proxy.js';
import { freePorts } from './support/http.js';

const AT = ['--now', formatTime(NOW)];

/** A kubeconfig whose contexts all lead to the test server, but for what each overrides. */
function contexts(all: Record<string, { cluster?: object; user?: object }>): string {
  const { clusters, users } = JSON.parse(readFileSync(kubeconfig(), 'utf8'));
  const entries = Object.entries(all);
  const config = {
    clusters: entries.map(([name, { cluster = clusters[0].cluster }]) => ({ name, cluster })),
    users: entries.map(([name, { user = users[0].user }]) => ({ name, user })),
    contexts: entries.map(([name]) => ({ name, context: { cluster: name, user: name } })),
  };
  return scratchFile('config', JSON.stringify(config));
}

async function behind(handle) {
  const proxy = await startFaultProxy(server, handle);
  onTestFinished(proxy.stop);
  return { cluster: { server: proxy.url } };
}

const dead = async () => ({ cluster: { server: `https://127.0.0.1:${(await freePorts(1))[0]}` } });
const plugin = (script: string) => ({
  user: { exec: { apiVersion: 'client.authentication.k8s.io/v1', command: 'sh', args: ['-c', script] } },
});
const everyOne = (file: string, ...more: string[]) => ['fleet', '--kubeconfig', file, '--all-contexts', ...AT, ...more];

beforeAll(() => loadOnly(fleet(1, 2)));

describe('fleet', () => {
  it('gives each cluster the report that it gets alone, and finds what they share', async () => {
    const file = contexts({ ams: {}, skipped: {}, fra: {} });
    const flags = ['--kubeconfig', file, ...AT];
    const { report: all, status } = await doctorJson(['fleet', ...flags, '--context', 'fra', '--context', 'ams']);
    const { report: alone } = await doctorJson([...flags, '--context', 'fra']);
    expect(status).toBe(1);
    expect(all).toMatchObject({ schemaVersion: 1, clusters: [{ context: 'fra', report: alone }, { context: 'ams' }] });
    expect(all.shared[0].incidents).toEqual(['fra', 'ams'].map((context) => ({ context, id: alone.incidents[0].id })));
    for (const { context, report } of all.clusters) {
      const commands = report.incidents
        .flatMap(({ remediation, fixCommand }) => [fixCommand, ...remediation.map(({ command }) => command)])
        .filter(Boolean);
      expect(commands.length).toBeGreaterThan(2);
      expect(commands.filter((line) => !line.includes(`--context ${context}`))).toEqual([]);
    }
  });

  it('reads the clusters at the same time', async () => {
    // Neither answers until both have been asked.
    const asked = new Set();
    let open;
    const both = new Promise((resolve) => (open = resolve));
    const gate = (name) =>
      behind((exchange) => (asked.add(name).size === 2 && open(), both.then(() => exchange.pass())));
    const { report } = await doctorJson(everyOne(contexts({ a: await gate('a'), b: await gate('b') })));
    expect(report.clusters.map(({ error }) => error)).toEqual([undefined, undefined]);
  });

  it('is not held up by a cluster that is dead, or a login that prompts or hangs', async () => {
    const file = contexts({
      hanging: plugin('exec sleep 600'),
      prompting: plugin('echo Password: >&2; read answer'),
      dead: await dead(),
      ams: {},
    });
    const { report, status, stderr } = await doctorJson(everyOne(file), { input: 'typed\n' });
    expect({ status, stderr }).toEqual({ status: 1, stderr: '' });
    expect(report.clusters.map(({ error }) => error)).toEqual([
      expect.stringContaining('did not finish in time'),
      expect.stringContaining('exit status 1'),
      expect.stringContaining('127.0.0.1'),
      undefined,
    ]);
  });

  it('gives up on a silent cluster, and exits with 2 when it could read none', async () => {
    const { report, status } = await doctorJson(
      everyOne(contexts({ silent: await behind(() => undefined) }), '--timeout', '1s'),
    );
    expect(status).toBe(2);
    expect(report.clusters).toMatchObject([{ context: 'silent', error: 'Context silent was not read within 1s.' }]);
  });

  it('exits with 3 for a context that does not exist beside a quiet one, and 0 without it', async () => {
    const quiet = ['fleet', '--check', 'release-suspended', '--context', 'admin'];
    expect(await doctor([...quiet, '--context', 'typo'])).toMatchObject({
      status: 3,
      stdout: expect.stringContaining('1 not read'),
    });
    expect(await doctor(quiet)).toMatchObject({ status: 0, stdout: expect.stringContaining('1 healthy') });
  });

  it('applies an ignore rule to the cluster that it names', async () => {
    const config = scratchFile('doctor.yaml', 'ignore:\n- {cluster: fra, namespace: tenant-t0, reason: Being moved}\n');
    const { report } = await doctorJson(everyOne(contexts({ ams: {}, fra: {} }), '--config', config));
    expect(report.clusters.map(({ report: { ignored } }) => ignored.length > 0)).toEqual([false, true]);
    expect(report.clusters[1].command).toContain(`--config=${config}`);
  });

  it('keeps an odd context name text, and prints commands that reach it', async () => {
    const [odd, coloured] = ["a b'$(echo no);<i>", 'red\u001b[31m'];
    const file = contexts({ [odd]: {}, [coloured]: await dead() });
    const { report } = await doctorJson(everyOne(file));
    const { command } = report.clusters[0].report.incidents[0].remediation.find(({ effect }) => effect === 'write');
    expect(await shell(`${command} --dry-run=server`)).toMatchObject({ status: 0, stderr: '' });
    expect((await doctor(everyOne(file))).stdout).not.toContain('\u001b');
  });

  it.each([
    [[], 'No cluster was named'],
    [['--context', ''], 'A context has no name'],
    [['--all-contexts', '--check', 'nonsense'], 'nonsense'],
  ])('refuses %j at once', async (args, words) => {
    expect(await doctor(['fleet', ...args])).toMatchObject({
      status: 2,
      stdout: '',
      stderr: expect.stringContaining(words),
    });
  });

  it('is in the library', async () => {
    const all = await diagnoseFleet({ kubeconfig: contexts({ ams: {}, fra: {} }), now: NOW });
    expect(fleetExitStatus(all, 'warning')).toBe(1);
    expect(await renderFleet(all, 'markdown')).toContain('# 2 clusters: 2 with faults');
  });
});
