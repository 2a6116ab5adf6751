import { BlockList, isIP } from 'node:net';
import { DoctorError } from '../../support/errors.js';
import type { Access } from './access.js';
import { textOf } from './kubeconfig-files.js';

export const withoutBrackets = (hostname: string): string => hostname.replace(/^\[(.*)\]$/, '$1');

export const isLoopback = (hostname: string): boolean => /^(localhost|127(\.\d+){3}|\[::1\])$/.test(hostname);

function inNetwork(host: string, cidr: string): boolean {
  const [network = '', bits = ''] = cidr.split('/');
  const family = isIP(host);
  if (!family || isIP(network) !== family || !/^\d+$/.test(bits) || Number(bits) > (family === 4 ? 32 : 128))
    return false;
  const type = family === 4 ? 'ipv4' : 'ipv6';
  const networks = new BlockList();
  networks.addSubnet(network, Number(bits), type);
  return networks.check(host, type);
}

/** One entry of NO_PROXY, read as Go reads it. Node's proxy libraries know no networks, and differ on subdomains. */
function exempts(entry: string, server: URL): boolean {
  const host = withoutBrackets(server.hostname);
  if (entry === '*' || entry === host) return true;
  if (entry.includes('/')) return inNetwork(host, entry);
  const [, name = '', port] = /^\*?(.*?)(?::(\d+))?$/.exec(entry) ?? [];
  if (!name || (port && port !== (server.port || (server.protocol === 'https:' ? '443' : '80')))) return false;
  if (isIP(host)) return withoutBrackets(name) === host;
  return name.startsWith('.') ? host.endsWith(name) : `.${host}`.endsWith(`.${name}`);
}

function fromEnvironment(server: URL, env: NodeJS.ProcessEnv): string | undefined {
  const variable = (name: string) => textOf(env[name]) ?? textOf(env[name.toLowerCase()]);
  const exempt = (variable('NO_PROXY') ?? '').split(',').map((entry) => entry.trim().toLowerCase());
  if (isLoopback(server.hostname) || exempt.some((entry) => exempts(entry, server))) return undefined;
  return variable(server.protocol === 'https:' ? 'HTTPS_PROXY' : 'HTTP_PROXY');
}

/** The proxy that kubectl would use. */
export function proxyFor({ cluster, server, env }: Pick<Access, 'cluster' | 'server' | 'env'>): URL | undefined {
  const given = textOf(cluster['proxy-url']) ?? fromEnvironment(server, env);
  if (!given) return undefined;
  const address = given.includes('://') ? given : `http://${given}`;
  if (/^(https?|socks5h?):/i.test(address) && URL.canParse(address)) return new URL(address);
  throw new DoctorError(
    `The proxy in ${cluster['proxy-url'] ? "the kubeconfig's proxy-url" : 'HTTPS_PROXY or HTTP_PROXY'} is not an http, https or socks5 URL.`,
    'Write it like http://HOST:3128.',
  );
}
