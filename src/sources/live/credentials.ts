import { readFileSync } from 'node:fs';
import type { OutgoingHttpHeaders } from 'node:http';
import type { RequestOptions } from 'node:https';
import { createSecureContext } from 'node:tls';
import { KubeConfig } from '@kubernetes/client-node/dist/config.js';
import { isRecord } from '../../support/collections.js';
import { DoctorError, messageOf, fileProblem } from '../../support/errors.js';
import type { Access } from './access.js';
import { runExecPlugin } from './exec-plugin.js';
import { textOf } from './kubeconfig-files.js';
import type { Entry } from './kubeconfig-files.js';
import { isLoopback } from './proxy.js';

/** What a request carries to prove who sends it, and to check who answers. */
export interface Credential extends Pick<RequestOptions, 'ca' | 'cert' | 'key' | 'auth' | 'rejectUnauthorized'> {
  readonly headers: OutgoingHttpHeaders;
}

// Node writes headers as Latin-1; the server reads UTF-8.
const headerValue = (value: unknown) => Buffer.from(String(value)).toString('latin1');

function impersonation(user: Entry): OutgoingHttpHeaders {
  if (!user.as) return {};
  const extra = isRecord(user['as-user-extra']) ? Object.entries(user['as-user-extra']) : [];
  const wanted = [
    ['user', user.as],
    ['uid', user['as-uid']],
    ['group', user['as-groups']],
    ...extra.map(([key, values]) => [`extra-${encodeURIComponent(key)}`, values]),
  ] as [string, unknown][];
  return Object.fromEntries(
    wanted.flatMap(([name, value]) => (value ? [[`impersonate-${name}`, [value].flat().map(headerValue)]] : [])),
  );
}

/** KubeConfig reads the certificates, static credentials and auth providers. It does the rest unlike kubectl. */
async function throughKubeConfig({ server, cluster }: Access, user: Entry): Promise<RequestOptions> {
  const name = 'chosen';
  const tokenFile = textOf(user.tokenFile);
  const token = tokenFile ? readFileSync(tokenFile, 'utf8') : textOf(user.token);
  const config = new KubeConfig();
  config.loadFromString(
    JSON.stringify({
      clusters: [{ name, cluster: { ...cluster, server: `https://${server.host}`, 'proxy-url': undefined } }],
      users: [{ name, user: { ...user, token: token?.trim(), exec: undefined, as: undefined } }],
      contexts: [{ name, context: { cluster: name, user: name } }],
      'current-context': name,
    }),
  );
  const options: RequestOptions = {};
  await config.applyToHTTPSOptions(options);
  return options;
}

async function obtain(access: Access): Promise<Credential> {
  const { server, choice } = access;
  // Credentials never cross a network in the clear.
  const user = server.protocol === 'https:' || isLoopback(server.hostname) ? access.user : {};
  try {
    const { ca, auth, rejectUnauthorized, ...own } = await throughKubeConfig(access, user);
    const bearer = (own.headers as OutgoingHttpHeaders).Authorization;
    const plugin =
      isRecord(user.exec) && !bearer && !auth && !own.cert
        ? await runExecPlugin(user.exec, access, ca as Buffer | undefined)
        : {};
    const { cert = own.cert, key = own.key, token } = plugin;
    if (cert) createSecureContext({ cert, key });
    const authorization = token ? `Bearer ${token}` : textOf(bearer);
    if (authorization && /[^ -~]/.test(authorization))
      throw new Error('the token holds a line break or other stray text');
    const headers = { ...impersonation(access.user), ...(authorization && { authorization }) };
    return { ca, cert, key, auth, rejectUnauthorized: rejectUnauthorized ?? true, headers };
  } catch (error) {
    if (error instanceof DoctorError) throw error;
    const { path, code } = error as NodeJS.ErrnoException;
    const unusable = code?.startsWith('ERR_OSSL') ? 'its client certificate or key is damaged' : messageOf(error);
    throw new DoctorError(
      `Cannot use the credentials of ${choice}: ${path ? `${path}: ${fileProblem(error)}` : unusable}.`,
      'Repair the kubeconfig, or download it again.',
    );
  }
}

const proofIn = ({ headers, cert, auth }: Credential) => JSON.stringify([headers.authorization, cert, auth]);

/**
 * One credential for all requests, renewed when the server refuses it. Its stated expiry is not consulted,
 * as that would trust this machine's clock.
 */
export class Credentials {
  #current?: Promise<Credential>;
  readonly #successors = new WeakMap<Credential, Promise<Credential>>();

  constructor(private readonly access: Access) {}

  get(): Promise<Credential> {
    return (this.#current ??= obtain(this.access));
  }

  /** Another credential to try, if there is one. Requests that were refused together share one renewal. */
  async renew(refused: Credential): Promise<Credential | undefined> {
    let successor = this.#successors.get(refused);
    if (!successor) {
      successor = obtain(this.access).catch(() => ({ ...refused }));
      this.#successors.set(refused, (this.#current = successor));
    }
    const renewed = await successor;
    return proofIn(renewed) === proofIn(refused) ? undefined : renewed;
  }
}
