import type { Need } from '../../snapshot/needs.js';
import { present } from '../../support/collections.js';
import { ApiError, hasStatus } from './api-error.js';
import type { ApiClient } from './client.js';
import { ListParser } from './list-parser.js';

const PAGE_SIZE = 1000;

/** Served from the API server's memory: several times faster, and it spares etcd, which is often what is ill. */
const FROM_CACHE = { resourceVersion: '0' };

type OnItem = (item: unknown) => void;

function collectionOf({ kind, namespace }: Need, apiVersion: string): string {
  const scope = namespace && !kind.clusterScoped ? `/namespaces/${encodeURIComponent(namespace)}` : '';
  return `${kind.group ? '/apis' : '/api'}/${apiVersion}${scope}/${kind.plural}`;
}

async function listPages(client: ApiClient, need: Need, apiVersion: string, onItem: OnItem, limit?: number) {
  const path = collectionOf(need, apiVersion);
  const fieldSelector = present([need.name && `metadata.name=${need.name}`, need.fields]).join(',') || undefined;
  const seen = new Set<string>();
  let next: string | undefined;
  do {
    const query = { labelSelector: need.labels, fieldSelector, limit, ...(next ? { continue: next } : FROM_CACHE) };
    next = await client.stream({ path, query }, () => new ListParser(onItem, need.kind.keepsWriters));
    if (next && seen.has(next)) throw new ApiError('garbled', 'the server repeats the same page');
    if (next) seen.add(next);
  } while (next);
}

async function getOne(client: ApiClient, need: Need, apiVersion: string, onItem: OnItem): Promise<void> {
  const path = `${collectionOf(need, apiVersion)}/${encodeURIComponent(need.name ?? '')}`;
  try {
    onItem(await client.json({ path }));
  } catch (error) {
    if (!hasStatus(error, 404)) throw error;
  }
}

/** Reads all that a need asks for. After a fault, an object may be handed over again. */
export async function list(client: ApiClient, need: Need, apiVersion: string, onItem: OnItem): Promise<void> {
  try {
    await listPages(client, need, apiVersion, onItem, PAGE_SIZE);
  } catch (error) {
    // The pages expired under a slow reader. One unpaged reply cannot.
    if (hasStatus(error, 410)) return listPages(client, need, apiVersion, onItem);
    // A role may grant `get` without `list`.
    const isOneObject = need.name && (need.namespace ?? need.kind.clusterScoped);
    if (hasStatus(error, 403) && isOneObject) return getOne(client, need, apiVersion, onItem);
    throw error;
  }
}
