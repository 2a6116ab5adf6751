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

/** The path and the selectors that a list and its watch share. */
export function requestFor(need: Need, apiVersion: string) {
  const fieldSelector = present([need.name && `metadata.name=${need.name}`, need.fields]).join(',') || undefined;
  return { path: collectionOf(need, apiVersion), query: { labelSelector: need.labels, fieldSelector } };
}

async function listPages(client: ApiClient, need: Need, apiVersion: string, onItem: OnItem, limit?: number) {
  const { path, query: selectors } = requestFor(need, apiVersion);
  const seen = new Set<string>();
  const parsers: ListParser[] = [];
  const parse = () => {
    const parser = new ListParser(onItem, need.kind.keepsWriters);
    parsers.push(parser);
    return parser;
  };
  let next: string | undefined;
  do {
    const query = { ...selectors, limit, ...(next ? { continue: next } : FROM_CACHE) };
    next = await client.stream({ path, query }, parse);
    if (next && seen.has(next)) throw new ApiError('garbled', 'the server repeats the same page');
    if (next) seen.add(next);
  } while (next);
  const wasRetried = parsers.length > seen.size + 1;
  return wasRetried ? undefined : parsers.at(-1)?.resourceVersion;
}

async function getOne(client: ApiClient, need: Need, apiVersion: string, onItem: OnItem): Promise<void> {
  const path = `${collectionOf(need, apiVersion)}/${encodeURIComponent(need.name ?? '')}`;
  try {
    onItem(await client.json({ path }));
  } catch (error) {
    if (!hasStatus(error, 404)) throw error;
  }
}

/**
 * Reads all that a need asks for, and gives the version from which a watch can go on. After a fault an object may
 * be handed over again, or one that has gone since, and there is no such version.
 */
export async function list(
  client: ApiClient,
  need: Need,
  apiVersion: string,
  onItem: OnItem,
): Promise<string | undefined> {
  try {
    return await listPages(client, need, apiVersion, onItem, PAGE_SIZE);
  } catch (error) {
    // A role may grant `get` without `list`.
    const isOneObject = need.name && (need.namespace ?? need.kind.clusterScoped);
    // The pages expired under a slow reader. One unpaged reply cannot.
    if (hasStatus(error, 410)) await listPages(client, need, apiVersion, onItem);
    else if (hasStatus(error, 403) && isOneObject) await getOne(client, need, apiVersion, onItem);
    else throw error;
    return undefined;
  }
}

export type Lister = typeof list;
