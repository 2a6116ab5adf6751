import { FLUX_PODS } from '../../facts/platform/components.js';
import { containerLog } from '../../facts/pods/container-log.js';
import { lastFailedPodOf } from '../../facts/releases/hooks.js';
import { shardByRelease, SHARDS_NEED } from '../../facts/releases/shards.js';
import type { HelmRelease } from '../../resources/kinds/helm-release.js';
import { Pod } from '../../resources/kinds/workloads.js';
import { refOf } from '../../resources/object.js';
import type { Referent } from '../../resources/object.js';
import type { LogRequest } from '../../snapshot/evidence-requests.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { logAbout } from '../platform/components.js';

/** The log of a hook's Job or pod, from the container that failed. */
export function hookLog(snapshot: Snapshot, hook: Referent): LogRequest | undefined {
  const found = snapshot.find(hook);
  return containerLog(Pod.is(found) ? found : lastFailedPodOf(snapshot, hook));
}

/** What the helm-controller that selects a release logs about it. It reads HELM_LOG_NEEDS. */
export function helmLogAbout(snapshot: Snapshot, release: HelmRelease): LogRequest | undefined {
  const shard = shardByRelease(snapshot).get(release);
  return shard && logAbout(refOf(shard.deployment), release, 'helm-controller');
}

export const HELM_LOG_NEEDS = [SHARDS_NEED, FLUX_PODS];
