import { podsOfPool } from '../../facts/applications/kafka.js';
import { KafkaNodePool } from '../../resources/kinds/applications.js';
import type { HelmRelease } from '../../resources/kinds/helm-release.js';
import { APP_GROUP, APP_KIND, APP_NAME, RELEASE_NAME, RELEASE_NAMESPACE } from '../../resources/labels.js';
import { labelOf, pathOf } from '../../resources/object.js';
import type { KubeObject } from '../../resources/object.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import type { Maybe } from '../../support/collections.js';
import { listOf } from '../../support/words.js';
import { label } from '../changes.js';
import { disruptive, step } from '../step.js';
import type { Step } from '../step.js';
import { untilResolved } from '../waits.js';

/** Ties node pools of a Kafka, and their running pods, to the release of its application. */
export function labelPools(
  snapshot: Snapshot,
  pools: readonly string[],
  kafka: KubeObject,
  release: HelmRelease,
): Maybe<Step>[] {
  const { namespace = '' } = kafka.metadata;
  const pods = pools.flatMap((pool) => podsOfPool(snapshot, kafka, pool));
  const podLabels = {
    ...Object.fromEntries([APP_GROUP, APP_KIND, APP_NAME].map((key) => [key, labelOf(release, key) ?? ''])),
    'internal.cozystack.io/managed-by-cozystack': 'true',
  };
  const named = `node ${pools.length === 1 ? 'pool' : 'pools'} ${listOf(pools)} of Kafka ${pathOf(kafka)}`;
  return [
    pods.length > 0 &&
      disruptive(
        `Label the running pods of ${named}, as a stopgap. Nothing restarts, but attached SecurityGroups start to apply. A recreated pod loses the labels.`,
        label(pods, podLabels),
      ),
    disruptive(
      `Label ${named} with its release, which lasts. Strimzi then restarts the pods one at a time; a single broker is down meanwhile.`,
      label(
        pools.map((pool) => KafkaNodePool.ref(namespace, pool)),
        { [RELEASE_NAME]: release.metadata.name, [RELEASE_NAMESPACE]: namespace },
      ),
    ),
    step(`Wait until the node pools of Kafka ${pathOf(kafka)} lead to its application.`, untilResolved(2)),
  ];
}
