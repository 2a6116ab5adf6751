import type { Kind } from '../../../src/resources/kind.js';
import { isRecord } from '../../../src/support/collections.js';
import { formatTime, parseDuration } from '../../../src/support/time.js';

export const NOW = Date.parse('2026-08-28T14:00:00Z');

/** A timestamp that long before NOW. */
export const ago = (duration: string) => formatTime(NOW - (parseDuration(duration) ?? NaN));

/** A raw object as an API server would serve it. Tests may reach into any part of it. */
// eslint-disable-next-line @typescript-eslint/no-explicit-any
export type Raw = Record<string, any>;

/** Merges maps at every depth, replaces lists, and unsets what a patch sets to undefined. */
export function patched(base: Raw, ...patches: Raw[]): Raw {
  const result = structuredClone(base);
  for (const [key, value] of patches.flatMap((patch) => Object.entries(patch))) {
    result[key] = isRecord(value) ? patched(isRecord(result[key]) ? result[key] : {}, value) : structuredClone(value);
  }
  return result;
}

/** A month-old object of a kind. `path` is `namespace/name`, or a name alone. */
export function object(kind: Pick<Kind, 'apiVersion' | 'kind'>, path: string, ...patches: Raw[]): Raw {
  const [name, namespace] = path.split('/').reverse();
  const uid = `${kind.kind}-${namespace ?? ''}-${name}`.toLowerCase();
  const metadata = { name, namespace, uid, generation: 1, creationTimestamp: ago('30d') };
  return patched({ apiVersion: kind.apiVersion, kind: kind.kind }, { metadata }, ...patches);
}

export const condition = (
  type: string,
  status: 'True' | 'False' | 'Unknown',
  since = '1h',
  reason = type,
  message = '',
) => ({
  type,
  status,
  reason,
  message,
  lastTransitionTime: ago(since),
});

export const conditions = (...list: Raw[]) => ({ status: { conditions: list } });
export const labels = (values: Record<string, string | undefined>) => ({ metadata: { labels: values } });
export const annotations = (values: Record<string, string | undefined>) => ({ metadata: { annotations: values } });
export const created = (duration: string) => ({ metadata: { creationTimestamp: ago(duration) } });

export const ownedBy = ({ apiVersion, kind, metadata }: Raw) => ({
  metadata: { ownerReferences: [{ apiVersion, kind, name: metadata.name, uid: metadata.uid, controller: true }] },
});

export const renderedBy = ({ metadata }: Raw) =>
  labels({ 'helm.toolkit.fluxcd.io/name': metadata.name, 'helm.toolkit.fluxcd.io/namespace': metadata.namespace });

export const applicationLabels = (kind: string, name: string) =>
  labels({
    'apps.cozystack.io/application.group': 'apps.cozystack.io',
    'apps.cozystack.io/application.kind': kind,
    'apps.cozystack.io/application.name': name,
  });
