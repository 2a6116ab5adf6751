import { shardByRelease } from '../../facts/releases/shards.js';
import type { HelmRelease } from '../../resources/kinds/helm-release.js';
import { FLUX_NAMESPACE } from '../../resources/labels.js';
import type { Referent } from '../../resources/object.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import type { Read } from '../operation.js';
import { get, list, showLog } from '../reads.js';

export const listControllers = (): Read => list('deployments', FLUX_NAMESPACE)``;

/** The log of the helm-controller that selects a release, or the list in which to find that one. */
export function helmLog(snapshot: Snapshot, release: HelmRelease): Read {
  const shard = shardByRelease(snapshot).get(release);
  return shard ? showLog(shard.deployment, { container: 'helm-controller' }) : listControllers();
}

/** Who wrote a release and when, without its values, which may hold a password. */
export const listWriters = (release: HelmRelease): Read =>
  get(
    release,
  )`--show-managed-fields -o jsonpath=${'{range .metadata.managedFields[*]}{.time} {.manager} {.subresource}{"\\n"}{end}'}`;

export const conditionsOf = (object: Referent): Read => get(object)`-o jsonpath={.status.conditions}`;
