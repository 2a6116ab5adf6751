import { spawn } from 'node:child_process';
import { generateKeyPairSync, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, mkdtempSync, openSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { kubernetesFolders } from './binaries.js';
import { freePorts, send, until } from './http.js';
import { startNetwork } from './network.js';

/** All that is needed to use a running server, as plain data. */
export interface ServerInfo {
  folder: string;
  url: string;
  etcd: string;
  ca: string;
  /** By user name. `admin` may do anything; the others have no rights until a test binds a role. */
  tokens: Record<string, string>;
  /** Finds kubectl and helm. */
  path: string;
}

const USERS = ['admin', 'nobody', 'tenant'];

/** Starts etcd and kube-apiserver on loopback. No controllers run, so objects stay as they are written. */
export async function startServer(extraFlags: string[] = []) {
  const path = [...kubernetesFolders(), process.env.PATH].join(delimiter);
  const folder = mkdtempSync(join(tmpdir(), 'cozy-live-'));
  const at = (name: string) => join(folder, name);
  const [port, etcdPort, peerPort] = await freePorts(3);
  const [url, etcd, peer] = [
    `https://127.0.0.1:${port}`,
    `http://127.0.0.1:${etcdPort}`,
    `http://127.0.0.1:${peerPort}`,
  ];
  const tokens = Object.fromEntries(USERS.map((user) => [user, randomUUID()]));
  const groupOf = (user: string) => (user === 'admin' ? ',system:masters' : '');
  writeFileSync(at('tokens.csv'), USERS.map((user) => `${tokens[user]},${user},${user}${groupOf(user)}\n`).join(''));
  const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  writeFileSync(at('accounts.key'), privateKey.export({ type: 'sec1', format: 'pem' }));

  const network = await startNetwork(folder);
  const daemon = (program: string, flags: string[]) => {
    const log = openSync(at(`${program}.log`), 'w');
    return spawn(program, flags, { env: { PATH: path }, stdio: ['ignore', log, log] });
  };
  const daemons = [
    daemon('etcd', [
      `--data-dir=${at('etcd')}`,
      `--listen-client-urls=${etcd}`,
      `--advertise-client-urls=${etcd}`,
      `--listen-peer-urls=${peer}`,
      `--initial-advertise-peer-urls=${peer}`,
      `--initial-cluster=default=${peer}`,
      '--max-request-bytes=33554432',
    ]),
    daemon('kube-apiserver', [
      `--etcd-servers=${etcd}`,
      '--bind-address=127.0.0.1',
      '--advertise-address=127.0.0.1',
      '--endpoint-reconciler-type=none',
      `--secure-port=${port}`,
      `--cert-dir=${at('certs')}`,
      `--token-auth-file=${at('tokens.csv')}`,
      '--authorization-mode=RBAC',
      '--service-account-issuer=https://127.0.0.1',
      `--service-account-key-file=${at('accounts.key')}`,
      `--service-account-signing-key-file=${at('accounts.key')}`,
      '--service-cluster-ip-range=10.96.0.0/16',
      '--allow-privileged=true',
      '--disable-admission-plugins=ServiceAccount',
      network.flag,
      ...extraFlags,
    ]),
  ];
  const stop = () => {
    for (const child of daemons) child.kill('SIGKILL');
    network.stop();
    rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  };
  process.once('exit', stop);

  const certificate = at('certs/apiserver.crt');
  const ended = () => daemons.find((child) => child.exitCode !== null);
  const isReady = async () => {
    const headers = { authorization: `Bearer ${tokens.admin}` };
    return (await send(`${url}/readyz`, { ca: readFileSync(certificate), headers })).status === 200;
  };
  await until('the API server', async () => ended() ?? (existsSync(certificate) && (await isReady())), 300_000);
  const failed = ended()?.spawnfile;
  if (failed) throw new Error(`${failed} did not start:\n${readFileSync(at(`${failed}.log`), 'utf8').slice(-2000)}`);
  const info: ServerInfo = { folder, url, etcd, tokens, path, ca: readFileSync(certificate, 'utf8') };
  /** Ends the API server as a crash would, and resolves when a new one is ready. */
  const restart = async () => {
    const [, old] = daemons;
    old.kill('SIGKILL');
    await once(old, 'exit');
    daemons[1] = daemon('kube-apiserver', old.spawnargs.slice(1));
    await until('the API server to be back', isReady, 300_000);
  };
  return { info, stop, restart, stopEtcd: () => daemons[0].kill('SIGKILL') };
}
