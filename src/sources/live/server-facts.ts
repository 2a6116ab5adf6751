import { ETCD_LOST } from '../../snapshot/coverage.js';
import type { Coverage } from '../../snapshot/coverage.js';
import { ApiError } from './api-error.js';
import type { ApiClient } from './client.js';

export async function kubernetesVersion(client: ApiClient): Promise<string | undefined> {
  try {
    const reply = await client.json<{ gitVersion?: unknown } | null>({ path: '/version' });
    return typeof reply?.gitVersion === 'string' ? reply.gitVersion : undefined;
  } catch (error) {
    if (error instanceof ApiError) return undefined;
    throw error;
  }
}

/** The names of the server's own checks that fail. Undefined if it did not say. */
async function failingChecks(client: ApiClient): Promise<string[] | undefined> {
  try {
    await client.text({ path: '/readyz' }, { retry: false });
    return [];
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    if (error.status === 404) return [];
    const names = [...(error.said ?? '').matchAll(/^\[-\](\S+)/gm)].map(([, name = '']) => name);
    return names.length > 0 ? names : undefined;
  }
}

const isEtcd = (check: string) => /^etcd\b/.test(check);
const isStartUp = (check: string) => /^(poststarthook\/|informer-sync|autoregister-completion)/.test(check);

export interface Readiness {
  /** Without etcd the API server goes on answering from its cache. */
  readonly hasLostEtcd: boolean;
  /** For its first seconds it denies having custom resources. */
  readonly isStarting: boolean;
  /** It is silent while it restarts, and then refuses the question until it has read who may ask. */
  readonly hasAnswered: boolean;
}

/** About etcd it is asked twice, as one slow probe means little. */
export async function readinessOf(client: ApiClient): Promise<Readiness> {
  const failing = await failingChecks(client);
  return {
    hasLostEtcd: Boolean(failing?.some(isEtcd) && (await failingChecks(client))?.some(isEtcd)),
    isStarting: Boolean(failing?.some(isStartUp)),
    hasAnswered: failing !== undefined,
  };
}

const STARTING = 'the API server is still starting, and does not serve every kind yet';

/** What a reading is worth, given the state of the server that gave it. */
export function discounted(coverage: Coverage, { hasLostEtcd, isStarting }: Readiness): Coverage {
  if (isStarting && coverage.state === 'absent') return { state: 'unreadable', reason: STARTING };
  if (!hasLostEtcd || coverage.state === 'absent') return coverage;
  return { state: coverage.state === 'complete' ? 'partial' : coverage.state, reason: ETCD_LOST };
}
