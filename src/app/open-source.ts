import type { LiveCluster } from '../sources/live/index.js';
import type { Source } from '../sources/source.js';
import type { ConnectionOptions, DoctorOptions } from './options.js';

export async function openCluster(options: ConnectionOptions): Promise<LiveCluster> {
  const { LiveCluster } = await import('../sources/live/index.js');
  return LiveCluster.open(options);
}

export async function openSource(options: DoctorOptions): Promise<Source> {
  const { from, assumeComplete, context, kubeconfig, cluster, user, as, asGroup } = options;
  if (!from) return openCluster(options);
  const { openDump } = await import('../sources/dump/index.js');
  const dump = openDump({ paths: from, assumeComplete });
  if (![context, kubeconfig, cluster, user, as, asGroup].some(Boolean)) return dump;
  // A dump names no cluster, so its commands go where these options say.
  const { targetAsGiven } = await import('../sources/live/access.js');
  const target = targetAsGiven(options);
  return { ...dump, read: async (...args) => (await dump.read(...args)).aimedAt(target) };
}
