import { Pod } from '../../resources/kinds/workloads.js';
import type { KubeObject } from '../../resources/object.js';
import type { Snapshot } from '../../snapshot/snapshot.js';

export const STRIMZI_CLUSTER = 'strimzi.io/cluster';
export const STRIMZI_POOL = 'strimzi.io/pool-name';

export const podsOfPool = (snapshot: Snapshot, { metadata }: KubeObject, pool: string): readonly Pod[] =>
  snapshot.select(Pod, metadata.namespace, { matchLabels: { [STRIMZI_CLUSTER]: metadata.name, [STRIMZI_POOL]: pool } });
