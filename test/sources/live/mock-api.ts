import nock from 'nock';
import { onTestFinished } from 'vitest';
import type { Kind } from '../../../src/resources/kind.js';
import { planReads } from '../../../src/snapshot/needs.js';
import type { Need } from '../../../src/snapshot/needs.js';
import { LiveCluster } from '../../../src/sources/live/index.js';
import type { LiveOptions } from '../../../src/sources/live/index.js';
import type { ReadOptions } from '../../../src/sources/source.js';
import { scratchFile } from '../../support/cli.js';

export const SERVER = 'https://127.0.0.1:1';

interface Parts {
  cluster?: object;
  user?: object;
  namespace?: string;
}

export const kubeconfigOf = (name: string, { cluster, user = { token: 'first' }, namespace }: Parts = {}) => ({
  'current-context': name,
  clusters: [{ name, cluster: { server: SERVER, ...cluster } }],
  users: [{ name, user }],
  contexts: [{ name, context: { cluster: name, user: name, namespace } }],
});

export const kubeconfigFile = (config: object) => scratchFile('config', JSON.stringify(config));

export const pathOf = ({ apiVersion, group, plural }: Kind, namespace?: string) =>
  `/${group ? 'apis' : 'api'}/${apiVersion}${namespace ? `/namespaces/${namespace}` : ''}/${plural}`;

export const listOf = (items: object[], next?: string) => ({ kind: 'List', metadata: { continue: next }, items });

export const forbidden = (user = 'dev') => [403, { kind: 'Status', message: `forbidden: User "${user}" cannot list` }];

export const discoveryOf = (...kinds: Kind[]) => ({
  items: kinds.map(({ group, apiVersion, plural }) => ({
    metadata: { name: group },
    versions: [{ version: apiVersion.split('/')[1], resources: [{ resource: plural }] }],
  })),
});

/** [status, body, headers] */
type Reply = unknown[];
export interface Asked {
  url: URL;
  headers: Record<string, string>;
  /** 1 for the first request for this path. */
  attempt: number;
}

/** An API that answers the given paths, and 404 for any other. Returns what it was asked. */
export function mockApi(routes: Record<string, Reply | ((asked: Asked) => Reply | Promise<Reply>)>, server = SERVER) {
  const asked: Asked[] = [];
  if (!nock.isActive()) nock.activate();
  nock.disableNetConnect();
  nock(server)
    .persist()
    .get(() => true)
    .reply(async function (uri) {
      const url = new URL(uri, server);
      const attempt = asked.filter((other) => other.url.pathname === url.pathname).length + 1;
      const request = { url, attempt, headers: this.req.headers };
      asked.push(request);
      const route = routes[url.pathname] ?? routes['*'] ?? [404, {}];
      return (typeof route === 'function' ? await route(request) : route) as nock.ReplyFnResult;
    });
  onTestFinished(() => {
    nock.abortPendingRequests();
    nock.cleanAll();
    nock.restore();
  });
  return Object.assign(asked, { to: (path: string) => asked.filter(({ url }) => url.pathname === path) });
}

export async function read(
  needs: Need[],
  given: Parts & Omit<LiveOptions, keyof Parts> & ReadOptions & { only?: string } = {},
) {
  const kubeconfig = kubeconfigFile(kubeconfigOf('prod', given));
  const options = { ...given, cluster: undefined, user: undefined };
  const cluster = await LiveCluster.open({ kubeconfig, env: {}, firstPause: 1, ...options });
  return cluster.read(planReads(needs, options.only), options);
}

export const failureOf = (work: Promise<unknown>) =>
  work.then(
    () => Promise.reject(new Error('It did not fail.')),
    (error) => `${error.message} ${error.nextStep}`,
  );
