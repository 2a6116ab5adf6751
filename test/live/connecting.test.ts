import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { createServer as createHttpServer } from 'node:http';
import { connect, createServer } from 'node:net';
import type { Server, Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { connect as connectSecurely, createServer as createSecureServer } from 'node:tls';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { scratch, start } from '../support/cli.js';
import { clusterEnv, doctor, kubeconfig, kubectl, reset, server } from './support/cluster.js';
import { freePorts, listen, until } from './support/http.js';
import { writeKubeconfig } from './support/kubeconfig.js';
import { startServer } from './support/server.js';

const PORT = Number(new URL(server.url).port);
const CONNECTED = { status: 0, stderr: '' };
const refused = (message: string) => ({ status: 2, stderr: expect.stringContaining(message) });

/** Runs the doctor and kubectl alike, and expects both to connect or both to fail. */
async function likeKubectl(KUBECONFIG: string, more = {}) {
  const env = { KUBECONFIG, ...more };
  const [own, theirs] = await Promise.all([
    doctor(['--check', 'release-suspended'], { env }),
    kubectl(['get', 'pods'], { env }),
  ]);
  expect(own.status === 0, own.stderr + theirs.stderr).toBe(theirs.status === 0);
  return own;
}

/** Whatever a proxy is asked for, it connects to the test server. */
function splice(client: Socket, upstream = connect(PORT, '127.0.0.1')) {
  client
    .on('error', () => upstream.destroy())
    .pipe(upstream.on('error', () => client.destroy()))
    .pipe(client);
}

async function addressOf(proxy: Server) {
  onTestFinished(() => void proxy.close());
  return `127.0.0.1:${await listen(proxy)}`;
}

async function httpProxy() {
  const asked: string[] = [];
  const proxy = createHttpServer().on('connect', ({ url, headers }, client: Socket) => {
    if (headers['proxy-authorization'] !== `Basic ${btoa('me:s3cr3t')}`)
      return void client.end('HTTP/1.1 407 No\r\n\r\n');
    asked.push(String(url));
    client.write('HTTP/1.1 200 OK\r\n\r\n');
    splice(client);
  });
  return { asked, address: await addressOf(proxy) };
}

beforeAll(reset);

describe('TLS', () => {
  it.each([
    [{ 'tls-server-name': 'kubernetes.default' }, CONNECTED],
    [{ 'tls-server-name': 'other.invalid' }, refused('was issued for another name')],
    [{ 'certificate-authority-data': undefined }, refused('is not signed by an authority that the kubeconfig trusts')],
    [{ 'certificate-authority-data': undefined, 'insecure-skip-tls-verify': true }, CONNECTED],
    [{ 'certificate-authority-data': undefined, 'certificate-authority': 'certs/apiserver.crt' }, CONNECTED],
    [{ server: `http://127.0.0.1:${PORT}` }, { status: 2 }],
  ])('with %j', async (cluster, expected) => {
    expect(await likeKubectl(kubeconfig({ cluster }))).toMatchObject(expected);
  });
});

it('trusts an intermediate authority as kubectl does, and not its sibling', async () => {
  const cwd = scratch();
  const issue = (name: string, signer?: string) => {
    const request = `req -x509 -newkey ed25519 -nodes -subj /CN=${name} -addext subjectAltName=IP:127.0.0.1`;
    const signed = signer ? ` -CA ${signer}.crt -CAkey ${signer}.key` : '';
    const words = `${request} -out ${name}.crt -keyout ${name}.key${signed}`.split(' ');
    execFileSync('openssl', words, { cwd, env: clusterEnv, stdio: 'ignore' });
    return readFileSync(join(cwd, `${name}.crt`), 'utf8');
  };
  issue('root');
  const [issuer, sibling, cert] = [issue('issuer', 'root'), issue('sibling', 'root'), issue('leaf', 'issuer')];
  const gateway = createSecureServer({ cert, key: readFileSync(join(cwd, 'leaf.key')) }, (client) =>
    splice(client, connectSecurely(PORT, '127.0.0.1', { ca: server.ca })),
  );
  const address = `https://${await addressOf(gateway)}`;
  const trusting = (ca: string) =>
    likeKubectl(kubeconfig({ cluster: { server: address, 'certificate-authority-data': btoa(ca) } }));
  expect(await trusting(issuer)).toMatchObject(CONNECTED);
  expect(await trusting(sibling)).toMatchObject(refused('is not signed by an authority'));
});

it.each([
  [['--user', 'nobody'], refused('User nobody is forbidden')],
  [['--context', 'nobody', '--user', 'admin', '--cluster', 'test'], CONNECTED],
  [['--as', 'nobody', '--as-group', 'system:masters', '--as-group', 'other'], CONNECTED],
  [['--as', 'nobody', '--as-group', 'other'], refused('User nobody is forbidden')],
])('takes %j as kubectl does', async (flags, expected) => {
  const [own, theirs] = await Promise.all([
    doctor([...flags, '--check', 'release-suspended']),
    kubectl([...flags, 'get', 'pods']),
  ]);
  expect(own).toMatchObject(expected);
  expect(theirs.status === 0).toBe(own.status === 0);
});

it('does not blame the VPN for a server that takes requests and stays silent', async () => {
  const address = await addressOf(createServer((client) => client.on('error', () => undefined).resume()));
  const env = { KUBECONFIG: kubeconfig({ cluster: { server: `http://${address}` } }) };
  expect(await doctor(['--request-timeout', '1s'], { env })).toMatchObject(refused('took the requests, but gave no'));
});

describe('a client certificate', () => {
  const folder = mkdtempSync(join(tmpdir(), 'cozy-certs-'));
  const issue = (name: string) => {
    const [certificate, key] = [join(folder, `${name}.crt`), join(folder, `${name}.key`)];
    const request = 'req -x509 -newkey ed25519 -nodes -days 2 -subj /O=system:masters/CN=admin'.split(' ');
    execFileSync('openssl', [...request, '-out', certificate, '-keyout', key], { env: clusterEnv, stdio: 'ignore' });
    return { 'client-certificate': certificate, 'client-key': key };
  };
  const trusted = issue('trusted');
  let own: Awaited<ReturnType<typeof startServer>>;
  beforeAll(async () => void (own = await startServer([`--client-ca-file=${trusted['client-certificate']}`])));
  afterAll(() => {
    own.stop();
    rmSync(folder, { recursive: true });
  });

  it('logs in; on a cluster without Cozystack the report says so', async () => {
    const stdout = expect.stringContaining('Neither Cozystack nor Flux');
    expect(await likeKubectl(writeKubeconfig(own.info, { user: trusted }))).toMatchObject({ ...CONNECTED, stdout });
  });

  it('of another cluster is refused', async () => {
    expect(await likeKubectl(writeKubeconfig(own.info, { user: issue('other') }))).toMatchObject(refused('talosctl'));
  });
});

describe('a proxy', () => {
  const elsewhere = { server: 'https://api.invalid:6443', 'tls-server-name': 'kubernetes' };

  it('in HTTPS_PROXY carries few connections', async () => {
    const { asked, address } = await httpProxy();
    const env = { KUBECONFIG: kubeconfig({ cluster: elsewhere }), HTTPS_PROXY: `http://me:s3cr3t@${address}` };
    expect(await doctor(['--concurrency', '6'], { env })).toMatchObject(CONNECTED);
    expect(new Set(asked)).toEqual(new Set(['api.invalid:6443']));
    expect(asked.length).toBeLessThanOrEqual(12);
  });

  it('in proxy-url is used even for loopback', async () => {
    const { asked, address } = await httpProxy();
    expect(await likeKubectl(kubeconfig({ cluster: { 'proxy-url': `http://me:s3cr3t@${address}` } }))).toMatchObject(
      CONNECTED,
    );
    expect(asked).toContain(`127.0.0.1:${PORT}`);
  });

  it('that refuses is named, and its password is not', async () => {
    const { address } = await httpProxy();
    const result = await likeKubectl(kubeconfig({ cluster: { 'proxy-url': `http://me:wr0ng@${address}` } }));
    expect(result).toMatchObject(refused(`through the proxy ${address}: the proxy answered 407`));
    expect(result.stderr).not.toContain('wr0ng');
  });

  it('that never answers does not hang the run', async () => {
    const address = await addressOf(createServer((client) => client.on('error', () => undefined).resume()));
    const env = { KUBECONFIG: kubeconfig({ cluster: { 'proxy-url': `http://${address}` } }) };
    expect(await doctor(['--request-timeout', '1s'], { env })).toMatchObject(refused('no full answer within 1s'));
  });

  it('may be SOCKS, as ssh -D makes', async () => {
    const socks = createServer((client) =>
      client.once('data', () => {
        client.write(Buffer.from([5, 0]));
        client.once('data', () => {
          client.write(Buffer.from([5, 0, 0, 1, 127, 0, 0, 1, 0, 0]));
          splice(client);
        });
      }),
    );
    const cluster = { ...elsewhere, 'proxy-url': `socks5://${await addressOf(socks)}` };
    expect(await likeKubectl(kubeconfig({ cluster }))).toMatchObject(CONNECTED);
  });

  it('may be kubectl proxy, on plain HTTP and under a path', async () => {
    const [port] = await freePorts(1);
    const { child, output } = start('kubectl', ['proxy', `--port=${port}`, '--api-prefix=/prod/'], { env: clusterEnv });
    onTestFinished(() => void child.kill());
    await until('kubectl proxy', () => output.stdout);
    const cluster = { server: `http://127.0.0.1:${port}/prod` };
    expect(await likeKubectl(kubeconfig({ cluster, user: {} }))).toMatchObject(CONNECTED);
  });
});
