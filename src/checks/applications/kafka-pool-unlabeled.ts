import { podsOfPool, STRIMZI_CLUSTER } from '../../facts/applications/kafka.js';
import { labelPools } from '../../remedies/applications/kafka.js';
import { mergePatch } from '../../remedies/changes.js';
import { disruptive } from '../../remedies/step.js';
import { Kafka, KafkaNodePool } from '../../resources/kinds/applications.js';
import { HelmRelease } from '../../resources/kinds/helm-release.js';
import { Pod } from '../../resources/kinds/workloads.js';
import { APP_NAME, RELEASE_NAME } from '../../resources/labels.js';
import { walkLineage } from '../../resources/lineage.js';
import type { Lineage } from '../../resources/lineage.js';
import { isDeleting, keyOf, kindIdOf, labelOf, nameOf, pathOf, refOf } from '../../resources/object.js';
import type { KubeObject } from '../../resources/object.js';
import { need } from '../../snapshot/needs.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { count, listOf } from '../../support/words.js';
import type { Group } from '../../verdicts/verdict.js';
import { defineCheck } from '../check.js';

const lineageOf = (snapshot: Snapshot, object: KubeObject): Lineage =>
  walkLineage(object, (ref) => {
    const kind = snapshot.kinds.get(kindIdOf(ref));
    const named = kind?.ref(ref.namespace, ref.name) ?? ref;
    return snapshot.find(named) ?? (kind && snapshot.isMissing(kind, named.namespace, ref.name) ? 'missing' : 'unread');
  });

const poolsOf = (kafka: KubeObject, release: HelmRelease): Group => ({
  key: `kafka-pool-unlabeled/${keyOf(kafka)}`,
  describe: (members, { snapshot }) => ({
    title: `${members.length} node pools of Kafka ${pathOf(kafka)} do not lead to its application`,
    explanation:
      'The lineage webhook cannot give their pods the application labels, so a SecurityGroup attached to this Kafka silently covers none of them.',
    remedy: labelPools(snapshot, members.map(({ resource }) => refOf(resource).name).sort(), kafka, release),
  }),
});

function whyLost(pool: KafkaNodePool, reached: HelmRelease | undefined): string {
  const owners = (pool.metadata.ownerReferences ?? []).map(({ kind, name }) => `${kind} ${name}`);
  const label = labelOf(pool, RELEASE_NAME);
  const end = reached ? `release ${reached.metadata.name}` : 'no application';
  if (owners.length > 0) return `The walk follows its owner ${listOf(owners)}, never its labels, and reaches ${end}.`;
  return label
    ? `Its label ${RELEASE_NAME}=${label} leads to ${end}.`
    : `It has no owner and no ${RELEASE_NAME} label, so the walk from its pods ends at the pool.`;
}

export const kafkaPoolUnlabeled = defineCheck({
  id: 'kafka-pool-unlabeled',
  area: 'applications',
  title: 'Kafka pods are not tied to their application',
  explanation: {
    detects:
      "A KafkaNodePool of a Kafka application from which the lineage walk, replayed as Cozystack's webhook runs it, does not reach that application's release.",
    why: 'From 1.7 a Helm hook creates the pools with kubectl, so they have neither an owner nor the label helm.toolkit.fluxcd.io/name. The walk from a broker pod ends at its pool, the pod gets no application labels, and SecurityGroups, which select by them, cover no broker.',
    lookAlikes:
      'A Strimzi cluster that no application release made. A labelled pool whose pods are still rolling. ZooKeeper clusters, which have no pools.',
    remedy:
      "Label the pool with the release's name, not the application's. Strimzi then rolls its pods. Until a restart suits you, label the running pods.",
    never: 'Do not delete a pool to have it made again: its brokers go with it.',
  },
  examines: [need(KafkaNodePool)],
  requires: [need(Kafka), need(HelmRelease)],
  consults: [need(Pod)],
  subjects: ({ snapshot }) => snapshot.all(KafkaNodePool),
  examine(pool, { snapshot, note }) {
    const { namespace, name, ownerReferences = [] } = pool.metadata;
    const kafka = snapshot.get(Kafka, namespace, labelOf(pool, STRIMZI_CLUSTER));
    const release = kafka && lineageOf(snapshot, kafka).release;
    if (!kafka || !release || isDeleting(pool)) return undefined;
    const { release: reached, unread } = lineageOf(snapshot, pool);
    if (reached === release) return undefined;
    if (unread[0]) {
      note(`The lineage of ${nameOf(pool)} passes through ${nameOf(unread[0])}, which was not read.`);
      return undefined;
    }
    const application = labelOf(release, APP_NAME);
    const pods = podsOfPool(snapshot, kafka, name);
    const unlabelled = pods.filter((pod) => labelOf(pod, APP_NAME) !== application);
    const isOwned = ownerReferences.length > 0;
    return {
      severity: 'warning',
      summary: `Kafka node pool ${pathOf(pool)} does not lead to application ${application}, so SecurityGroups miss its pods.`,
      evidence: [
        whyLost(pool, reached),
        `Kafka ${kafka.metadata.name} belongs to release ${release.metadata.name}.`,
        pods.length > 0 &&
          `The application labels are missing on ${unlabelled.length} of ${count(pods.length, 'pod')}.`,
      ],
      remedy: [
        isOwned &&
          disruptive(
            `Remove the owner references of node pool ${pathOf(pool)}, which hide its labels from the walk. The pool then outlives those owners.`,
            mergePatch(pool, { metadata: { ownerReferences: null } }),
          ),
        ...labelPools(snapshot, [name], kafka, release),
      ],
      hurts: [release],
      ...(!isOwned && { group: poolsOf(kafka, release) }),
      columns: {
        pool: name,
        roles: pool.spec?.roles?.join(', ') ?? '',
        'unlabelled pods': pods.length > 0 ? `${unlabelled.length} of ${pods.length}` : '',
      },
    };
  },
});
