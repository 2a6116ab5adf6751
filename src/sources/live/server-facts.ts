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

async function blamesEtcd(client: ApiClient): Promise<boolean> {
  try {
    await client.text({ path: '/readyz' }, { retry: false });
    return false;
  } catch (error) {
    if (error instanceof ApiError) return /^\[-\]etcd\b/m.test(error.said ?? '');
    throw error;
  }
}

/** Without etcd the API server goes on answering from its cache. It is asked twice, as one slow probe means little. */
export const hasLostEtcd = async (client: ApiClient): Promise<boolean> =>
  (await blamesEtcd(client)) && blamesEtcd(client);
