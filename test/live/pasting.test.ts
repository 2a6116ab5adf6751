import { readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { beforeEach, expect, it } from 'vitest';
import { failing, release } from '../support/builders/releases.js';
import { BIN, scratch } from '../support/cli.js';
import { clusterEnv, doctor, doctorJson, kubeconfig, kubectl, loadOnly, server, shell } from './support/cluster.js';

const ONE_CHECK = ['--check', 'release-suspended'];
const SUSPEND = ['-n', 'tenant-a', 'get', 'helmrelease', 'vpn', '-o', 'jsonpath={.spec.suspend}'];

beforeEach(() => loadOnly([release('tenant-a/vpn', failing('boom'), { spec: { suspend: true } })]));

/** A folder of kubeconfigs, and another terminal, in which the same names lead to credentials that are refused. */
function desk() {
  const [cwd, elsewhere] = [scratch(), scratch()];
  const whole = JSON.parse(readFileSync(kubeconfig(), 'utf8'));
  const users = whole.users.map(({ name }) => ({ name, user: { token: 'of-another-cluster' } }));
  const files = {
    "ops' prod.yaml": whole,
    'my users': { users: whole.users },
    clusters: { ...whole, users: [] },
    decoy: { ...whole, users },
  };
  for (const [name, content] of Object.entries(files)) writeFileSync(join(cwd, name), JSON.stringify(content));
  symlinkSync(BIN, join(elsewhere, 'cozy'));
  const env = { KUBECONFIG: join(cwd, 'decoy'), PATH: [elsewhere, clusterEnv.PATH].join(delimiter) };
  return { cwd, paste: (line: string) => shell(line, { cwd: elsewhere, env }) };
}

it.each([
  ['a relative path with a space', ["ops' prod.yaml"], []],
  ['several files', ['my users', 'missing', 'clusters', 'decoy'], []],
  [
    'flags that choose the user',
    ["ops' prod.yaml"],
    ['--context', 'nobody', '--cluster', 'test', '--user', 'admin', '--as', 'a b', '--as-group', 'system:masters'],
  ],
])('commands printed under %s work in another terminal', async (_, files, flags) => {
  const { cwd, paste } = desk();
  const run = [[...ONE_CHECK, ...flags], { cwd, env: { KUBECONFIG: files.join(delimiter) } }] as const;
  const [{ report, stdout: json }, { stdout: text }] = await Promise.all([doctorJson(...run), doctor(...run)]);
  expect(json + text).not.toContain(server.tokens.admin);
  const [{ id, fixCommand, remediation }] = report.incidents;

  const [hint] = /^.*cozy doctor show ID.*$/m.exec(text);
  const [shown, planned] = await Promise.all([
    paste(hint.replace(' ID ', ` ${id} `)),
    paste(`${fixCommand} --dry-run`),
  ]);
  expect(shown).toMatchObject({ status: 1, stdout: expect.stringContaining('tenant-a/vpn') });
  expect(planned).toMatchObject({ status: 0, stdout: expect.stringContaining('spec.suspend') });
  expect(await paste(remediation.find(({ effect }) => effect === 'write').command)).toMatchObject({ status: 0 });
  expect((await kubectl(SUSPEND)).stdout).toBe('false');
});

it("a fleet's command names the file in KUBECONFIG, and the groups", async () => {
  const { cwd, paste } = desk();
  const flags = ['fleet', '--context', 'admin', '--as', 'dev', '--as-group', 'system:masters', ...ONE_CHECK];
  const { report } = await doctorJson(flags, { cwd, env: { KUBECONFIG: "ops' prod.yaml" } });
  expect(await paste(report.clusters[0].command)).toMatchObject({ status: 1, stdout: expect.stringContaining('vpn') });
});

it('a kubeconfig may come from a pipe', async () => {
  const line = `cozy doctor ${ONE_CHECK.join(' ')} --kubeconfig <(cat ${kubeconfig()})`;
  expect(await desk().paste(line)).toMatchObject({ status: 1, stderr: '' });
});
