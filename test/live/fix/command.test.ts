import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, describe, expect, it, onTestFinished } from 'vitest';
import { formatTime } from '../../../src/support/time.js';
import { NOW } from '../../support/builders/object.js';
import { loopingVm } from '../../support/builders/vms.js';
import { cozystack } from '../../support/builders/workloads.js';
import { BIN, scratch, scratchFile, start, startCozy } from '../../support/cli.js';
import { clusterEnv, doctor, doctorJson, kubeconfig, loadOnly, server, store } from '../support/cluster.js';
import { startFaultProxy } from '../support/fault-proxy.js';
import { until } from '../support/http.js';

const VMS = ['tenant-a/db', 'tenant-a/web', 'tenant-b/web'];
const ALL = ['tenant-a/vm-instance-db', 'tenant-a/vm-instance-web', 'tenant-b/vm-instance-web'];
const AT = ['--now', formatTime(NOW)];
const RELEASES = '/apis/helm.toolkit.fluxcd.io/v2';

const releases = async () => (await store.api('GET', `${RELEASES}/helmreleases`)).body.items;
const patched = async () =>
  (await releases())
    .filter(({ spec }) => spec.upgrade?.disableWait)
    .map(({ metadata }) => `${metadata.namespace}/${metadata.name}`);

let journal: string;
const fixArgs = (...more) => ['fix', ...AT, '--journal', journal, '--wait', '0', ...more];
const fix = (...more) => doctor(fixArgs(...more));
const undo = () => doctor(['fix', '--undo', journal, '--yes']);
const lines = () =>
  readFileSync(journal, 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));

/** Flags that send `fix` through a proxy, which hands the real writes to `onWrite` with their number. */
async function through(onWrite) {
  let writes = 0;
  const proxy = await startFaultProxy(server, (exchange) =>
    exchange.method === 'GET' || exchange.url.searchParams.has('dryRun')
      ? exchange.pass()
      : onWrite(exchange, ++writes),
  );
  onTestFinished(proxy.stop);
  return ['--kubeconfig', kubeconfig({ cluster: { server: proxy.url } })];
}

beforeEach(async () => {
  journal = join(scratch(), 'fix.jsonl');
  await loadOnly([cozystack('v1.5.4'), ...VMS.flatMap((path) => loopingVm(path).all)]);
});

describe('fix', () => {
  it('changes nothing in a dry run, or with nobody to ask', async () => {
    const before = await releases();
    const dry = await fix('--dry-run');
    expect(dry.status).toBe(0);
    for (const part of [server.url, ...ALL, 'spec.upgrade.disableWait: (not set) → true'])
      expect(dry.stdout).toContain(part);
    expect(await fix()).toMatchObject({ status: 2, stderr: expect.stringContaining('no terminal') });
    expect(await releases()).toEqual(before);
  });

  it('refuses a dump, and an id that is not open', async () => {
    expect((await fix('--from', scratchFile('a.yaml', ''))).stderr).toContain('live cluster only');
    expect(await fix('000000000000', '--yes')).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('No open incident'),
    });
  });

  it('takes the steps of the incident that the report names, and puts them back', async () => {
    const before = (await releases()).map(({ spec }) => spec);
    const { fixCommand } = (await doctorJson(AT)).report.incidents[0];
    await fix(fixCommand.split(' ')[3], '--yes');
    expect(await patched()).toEqual(ALL);
    expect(lines().flatMap(({ fields = [] }) => fields.map(({ path }) => path.at(-1)))).toEqual(
      Array(6).fill('disableWait'),
    );
    expect((await undo()).status).toBe(0);
    expect((await releases()).map(({ spec }) => spec)).toEqual(before);
  });

  it('spares what is ignored, and what lies outside -n', async () => {
    const config = scratchFile('c.yaml', 'ignore: [{ name: vm-instance-db, reason: under repair }]');
    await fix('--yes', '-n', 'tenant-a', '--config', config);
    expect(await patched()).toEqual(['tenant-a/vm-instance-web']);
  });

  it('does not call an incident gone while its releases still fail', async () => {
    const { status, stdout } = await doctor(['fix', ...AT, '--journal', journal, '--yes', '--wait', '1s']);
    expect({ status, stdout }).toMatchObject({ status: 1, stdout: expect.stringContaining('is still open') });
  });

  it('asks at a terminal, and takes no for an answer', async () => {
    for (const [answer, expected] of [
      ['n', []],
      ['y', ALL],
    ]) {
      const typist =
        'until grep -q "y/N" "$1"; do sleep 0.1; done; echo "$2"; until grep -q "not verified" "$1"; do sleep 0.1; done';
      const screen = scratchFile('screen', '');
      const command = [process.execPath, BIN, 'doctor', ...fixArgs()].join(' ');
      await start('bash', ['-c', `(${typist}) | script -qfc "$3" "$1"`, '-', screen, answer, command], {
        env: clusterEnv,
      }).finished;
      expect(await patched()).toEqual(expected);
    }
  });
});

describe('half-way', () => {
  it('a conflict is read again and retried', async () => {
    await fix('--yes', ...(await through((exchange, nth) => (nth === 2 ? exchange.refuse(409) : exchange.pass()))));
    expect(await patched()).toEqual(ALL);
    expect(lines().flatMap(({ outcome }) => outcome ?? [])).toEqual(['made', 'refused', 'made', 'made']);
  });

  it.each([
    ['a 403', (exchange) => exchange.refuse(403), ['made', 'refused'], 1],
    ['a lost answer', (exchange) => exchange.fetch().then(() => exchange.response.destroy()), ['made'], 2],
  ])('%s stops it with a true journal, and a second run goes on', async (_, fail, outcomes, made) => {
    const flags = await through((exchange, nth) => (nth === 2 ? fail(exchange) : exchange.pass()));
    expect((await fix('--yes', ...flags)).status).toBe(1);
    expect(lines().flatMap(({ outcome }) => outcome ?? [])).toEqual(outcomes);
    expect(await patched()).toEqual(ALL.slice(0, made));
    await fix('--yes', ...flags);
    expect(await patched()).toEqual(ALL);
    await doctor(['fix', '--undo', journal, '--yes', ...flags]);
    expect(await patched()).toEqual([]);
  });

  it('a kill leaves the change in flight in the journal, so it can be undone', async () => {
    const flags = await through((exchange, nth) => (nth === 2 ? exchange.fetch() : exchange.pass()));
    const { child, finished } = startCozy(['doctor', ...fixArgs('--yes', ...flags)], { env: clusterEnv });
    await until('the second change', async () => (await patched()).length === 2);
    child.kill('SIGKILL');
    await finished;
    await doctor(['fix', '--undo', journal, '--yes', ...flags]);
    expect(await patched()).toEqual([]);
  });
});
