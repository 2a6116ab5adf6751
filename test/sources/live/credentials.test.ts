import { readFileSync, writeFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { Pod } from '../../../src/resources/kinds/workloads.js';
import { need } from '../../../src/snapshot/needs.js';
import { LiveCluster } from '../../../src/sources/live/index.js';
import { scratchFile } from '../../support/cli.js';
import { failureOf, listOf, mockApi, pathOf, read, SERVER } from './mock-api.js';

const EMPTY = [200, listOf([])];
const MANY = Array.from({ length: 20 }, (_, n) => need(Pod, { namespace: `n${n}` }));
const API_VERSION = 'client.authentication.k8s.io/v1';

/** Prints token-1, then token-2, and logs what it was told. Its tokens look long expired, as on a skewed clock. */
function plugin(more = {}) {
  const log = scratchFile('log', '');
  const script = `const fs = require('fs'), log = process.env.LOG;
    fs.appendFileSync(log, process.env.KUBERNETES_EXEC_INFO + '\\n');
    const token = 'token-' + fs.readFileSync(log, 'utf8').trim().split('\\n').length;
    console.log(JSON.stringify({ status: { token, expirationTimestamp: '2001-01-01T00:00:00Z' } }));`;
  const exec = {
    apiVersion: API_VERSION,
    command: process.execPath,
    args: ['-e', script],
    env: [{ name: 'LOG', value: log }],
    ...more,
  };
  const calls = () =>
    readFileSync(log, 'utf8')
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
  return { user: { exec }, calls };
}

const accepting = (token: string) =>
  mockApi({ '*': ({ headers }) => (headers.authorization === `Bearer ${token}` ? EMPTY : [401, {}]) });
const isWhole = (snapshot) => MANY.every((wanted) => snapshot.knowsAll(Pod, wanted));

describe('a login plugin', () => {
  it('runs once for all requests, and is told about the cluster', async () => {
    const { user, calls } = plugin({ provideClusterInfo: true });
    accepting('token-1');
    expect(isWhole(await read(MANY, { user }))).toBe(true);
    expect(calls()).toEqual([
      { kind: 'ExecCredential', apiVersion: API_VERSION, spec: { interactive: false, cluster: { server: SERVER } } },
    ]);
  });

  it('runs once more when its token has expired', async () => {
    const { user, calls } = plugin();
    accepting('token-2');
    expect(isWhole(await read(MANY, { user }))).toBe(true);
    expect(calls()).toHaveLength(2);
  });

  it('does not run in a loop when no token is accepted', async () => {
    const { user, calls } = plugin();
    const asked = accepting('none');
    expect(await failureOf(read(MANY, { user }))).toContain('refused the credentials of context prod');
    expect(calls()).toHaveLength(2);
    expect(asked.length).toBeLessThanOrEqual(12);
  });

  it.each([
    [
      { command: 'no-such-plugin', installHint: 'Get it from krew.' },
      'cannot be started: there is no such file or folder. Get it from krew.',
    ],
    [{ args: ['-e', 'process.exit(7)'] }, 'failed with exit status 7.'],
    [{ args: ['-e', 'console.log("s3cr3t")'] }, 'printed no credential.'],
    [{ interactiveMode: 'Always' }, 'needs a terminal.'],
  ])('that fails is named: %j', async (more, message) => {
    expect(await failureOf(read(MANY, plugin(more)))).toContain(`of context prod ${message}`);
  });
});

describe('a token', () => {
  it('in a file is read again when it is refused', async () => {
    const tokenFile = scratchFile('token', 'old\n');
    mockApi({
      '*': ({ headers }) => {
        writeFileSync(tokenFile, 'new\n');
        return headers.authorization === 'Bearer new' ? EMPTY : [401, {}];
      },
    });
    expect(isWhole(await read(MANY, { user: { tokenFile } }))).toBe(true);
  });

  it('that expires during the run leaves named gaps, and is not sent again', async () => {
    const asked = mockApi({ '*': () => (asked.length <= 5 ? EMPTY : [401, {}]) });
    const snapshot = await read(MANY, { concurrency: 1 });
    expect(snapshot.coverage(Pod, { namespace: 'n9' }).reason).toContain('the credentials were refused');
    expect(asked).toHaveLength(6);
  });

  it('that has expired is dated, not printed', async () => {
    accepting('none');
    const token = `head.${Buffer.from('{"exp":1000000000}').toString('base64url')}.signature`;
    expect(await failureOf(read(MANY, { user: { token } }))).toBe(
      'The token of context prod expired at 2001-09-09T01:46:40Z. Log in again, or get a new kubeconfig.',
    );
  });

  it('is not sent to another machine in the clear', async () => {
    const server = 'http://cluster.invalid';
    const asked = mockApi({ '*': EMPTY }, server);
    await read([need(Pod)], { cluster: { server } });
    expect(asked.to(pathOf(Pod))[0].headers).not.toHaveProperty('authorization');
  });
});

describe('a request', () => {
  it("goes under the server's path, as the user of --as", async () => {
    const asked = mockApi({ '*': EMPTY });
    await read([need(Pod)], { cluster: { server: `${SERVER}/k8s/clusters/c-1/` }, as: 'dev' });
    expect(asked.to(`/k8s/clusters/c-1${pathOf(Pod)}`)).toMatchObject([{ headers: { 'impersonate-user': 'dev' } }]);
  });

  it('is not made with a certificate that is missing or damaged', async () => {
    expect(await failureOf(read(MANY, { user: { 'client-certificate': '/no/such' } }))).toContain(
      '/no/such: there is no such file',
    );
    expect(await failureOf(read(MANY, { user: { 'client-certificate-data': 'AAAA' } }))).toContain('is damaged');
    expect(await failureOf(LiveCluster.open({ kubeconfig: '/' }))).toContain('it is a folder');
  });
});
