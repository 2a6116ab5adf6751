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
