import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { conditions } from '../support/builders/object.js';
import { failing, release } from '../support/builders/releases.js';
import { vmDisk } from '../support/builders/vms.js';
import { cozy, dumpFile, scratch, scratchFile, startCozy } from '../support/cli.js';
import { receiver } from '../support/receiver.js';

const HEALTHY = [release('tenant-a/web')];
const FAULTY = [release('tenant-a/web', { spec: { suspend: true } }, conditions())];

const argsFor = (objects, dir, ...more) => [
  ...['doctor', 'report', '--from', dumpFile(objects), '--assume-complete', '--check', 'release-suspended'],
  ...['--cluster-name', 'prod', '--dir', dir, ...more],
];

test('fault, no change, fix are two messages, and the URL is written nowhere', async () => {
  const [hook, dir] = [await receiver(), scratch()];
  const env = { COZY_DOCTOR_WEBHOOK_URL: `${hook.url}\n` };
  const runs = [];
  for (const objects of [FAULTY, FAULTY, HEALTHY]) runs.push(await cozy(argsFor(objects, dir), { env }));
  expect(runs.map(({ status }) => status)).toEqual([0, 0, 0]);
  expect(runs.map(({ stderr }) => stderr.includes('starts afresh'))).toEqual([true, false, false]);
  expect(hook.accepted).toMatchObject([
    { cluster: 'prod', changes: [{ type: 'new', severity: 'warning', tenants: ['tenant-a'] }] },
    { cluster: 'prod', changes: [{ type: 'resolved' }] },
  ]);
  const files = readdirSync(dir).map((file) => readFileSync(join(dir, file), 'utf8'));
  expect(JSON.stringify([runs, files])).not.toMatch(/s3cr3t|127\.0\.0\.1/);
});

test('the previous run is evidence: revisions gained, and an import that has not moved', async () => {
  const dir = scratch();
  const importing = vmDisk('tenant-a/data', 'ImportInProgress', '20m', { status: { progress: '40.00%' } });
  const run = async (attempts, time) => {
    const from = dumpFile([release('tenant-a/web', failing('boom', attempts)), ...importing.all]);
    const flags = ['--assume-complete', '--check', 'release-loop,disk-not-populated', '--dir', dir, '-o', 'json'];
    const { stdout } = await cozy(['doctor', 'report', '--from', from, '--now', `2026-08-28T${time}:00Z`, ...flags]);
    return JSON.parse(stdout).findings;
  };
  expect(await run(10, '14:00')).toMatchObject([{ check: 'release-loop' }]);
  const findings = await run(16, '15:00');
  expect(findings.map(({ check }) => check).sort()).toEqual(['disk-not-populated', 'release-loop']);
  expect(JSON.stringify(findings)).toContain('gained 6 revisions since the previous run');
});

test("every command is for the reader's context", async () => {
  const hook = await receiver();
  const connection = ['--kubeconfig', '/only/here', '--context', 'inside', '--command-context', 'eu'];
  await cozy(argsFor(FAULTY, scratch(), '--webhook', hook.url, ...connection));
  const [{ doctorCommand, changes }] = hook.accepted;
  const [{ showCommand, fixCommand, remediation, shortId }] = changes;
  expect([doctorCommand, showCommand, fixCommand]).toEqual(
    ['', ` show ${shortId}`, ` fix ${shortId}`].map((words) => `cozy doctor${words} --context eu`),
  );
  const commands = remediation.flatMap(({ command }) => command ?? []);
  expect(new Set(commands.map((command) => command.match(/--(context|kubeconfig) \S+/g).join()))).toEqual(
    new Set(['--context eu']),
  );
});

test('a kubeconfig that does not open is told, although the ConfigMap is lost with it', async () => {
  const hook = await receiver();
  const flags = ['--kubeconfig', join(scratch(), 'none'), '--configmap', 'a', '--cluster-name', 'prod'];
  const { status, stderr } = await cozy(['doctor', 'report', ...flags, '--webhook', hook.url, '--schedule', 'often']);
  expect([status, stderr]).toEqual([2, expect.stringContaining('--schedule is not a cron schedule')]);
  expect(hook.accepted).toMatchObject([{ cluster: 'prod', changes: [{ type: 'new', id: 'blind' }] }]);
});

test('findings fail the run only on request', async () => {
  expect((await cozy(argsFor(FAULTY, scratch(), '--fail-on', 'warning'))).status).toBe(1);
});

test('a failing destination or an unreadable source exits 2', async () => {
  const [hook, dir] = [await receiver(), scratch()];
  const webhook = ['--webhook', hook.url, '--webhook-format', 'slack'];
  hook.answer = () => 404;
  const refused = await cozy(argsFor(FAULTY, dir, ...webhook));
  expect(refused).toMatchObject({ status: 2, stderr: expect.stringContaining('Webhook: failed: HTTP 404') });
  expect(refused.stderr).not.toContain('s3cr3t');
  hook.answer = () => 200;
  const blind = await cozy(['doctor', 'report', '--from', join(dir, 'none.yaml'), '--dir', dir, ...webhook]);
  expect(blind).toMatchObject({ status: 2, stderr: expect.stringContaining('none.yaml') });
  expect(hook.accepted).toEqual([
    {
      text: expect.stringMatching(/`prod`: 2 new[^]*cannot see the cluster.*none\.yaml/),
      unfurl_links: false,
      unfurl_media: false,
    },
  ]);
});

test.each([
  ['is answered', 200, 0],
  ['is never answered', undefined, 143],
])('after SIGTERM during a request that %s, the message arrives once', async (_, answer, status) => {
  const [hook, dir] = [await receiver(), scratch()];
  const args = argsFor(FAULTY, dir, '--webhook', hook.url);
  const reply = {};
  hook.answer = () => new Promise((resolve) => (reply.with = resolve));
  const { child, finished } = startCozy(args);
  await vi.waitUntil(() => reply.with, { timeout: 50_000 });
  child.kill('SIGTERM');
  if (answer) reply.with(answer);
  expect(await finished).toMatchObject({ status, signal: null });
  hook.answer = () => 200;
  await cozy(args);
  expect(hook.accepted).toMatchObject([{ changes: [{ type: 'new' }] }]);
});

test.each([
  [[], {}, 'The report has no destination.'],
  [['--webhok=http://127.0.0.1/s3cr3t'], {}, '--webhok'],
  [['--webhook', 's3cr3t'], {}, '--webhook does not hold'],
  [[], { COZY_DOCTOR_PUSHGATEWAY_URL: 's3cr3t' }, 'COZY_DOCTOR_PUSHGATEWAY_URL does not hold'],
  [['--configmap', 'a'], { COZY_DOCTOR_URLS_FROM: 'Secret urls' }, 'Secret urls does not exist or holds no URL.'],
  [['--configmap', 'a/b/c'], {}, '"a/b/c" is not'],
  [['--configmap', 'a', '--dir', 'b'], {}, 'cannot also be provided'],
  [['--configmap', 'a', '--alert-ttl', '0'], {}, 'under a minute'],
])('%j with %j is refused', async (args, env, message) => {
  const { status, stderr } = await cozy(['doctor', 'report', ...args], { env });
  expect([status, stderr]).toEqual([2, expect.stringContaining(message)]);
  expect(stderr).not.toContain('s3cr3t');
});

test('SIGTERM while the cluster is read ends the run with nothing written', async () => {
  const [cluster, dir] = [await receiver(), scratch()];
  cluster.answer = () => new Promise(() => undefined);
  const kubeconfig = {
    'current-context': 'test',
    clusters: [{ name: 'test', cluster: { server: cluster.url } }],
    contexts: [{ name: 'test', context: { cluster: 'test' } }],
  };
  const env = { KUBECONFIG: scratchFile('kubeconfig', JSON.stringify(kubeconfig)) };
  const { child, finished } = startCozy(['doctor', 'report', '--dir', dir, '--request-timeout', '0'], { env });
  await vi.waitUntil(() => cluster.requests.length > 0, { timeout: 50_000 });
  child.kill('SIGTERM');
  expect(await finished).toMatchObject({
    status: 143,
    stderr: expect.stringMatching(/^Stopped by SIGTERM\.[^\n]*\n$/),
  });
  expect(readdirSync(dir)).toEqual([]);
});
