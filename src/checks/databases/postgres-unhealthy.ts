import { isDiskFull, isResting, OPERATOR_NAMESPACE } from '../../facts/databases/postgres.js';
import { areRebooting, podFact } from '../../facts/pods/pod-state.js';
import { lacksPods } from '../../facts/pods/missing-pods.js';
import type { Run } from '../../facts/run.js';
import { growDisk } from '../../remedies/databases/postgres.js';
import { on } from '../../remedies/on.js';
import { inspect } from '../../remedies/pods/inspect.js';
import { describe } from '../../remedies/reads.js';
import { disruptive, step } from '../../remedies/step.js';
import type { Step } from '../../remedies/step.js';
import { conditionIf, isReady } from '../../resources/conditions.js';
import { PersistentVolumeClaim } from '../../resources/kinds/storage.js';
import { Node } from '../../resources/kinds/node.js';
import { HelmRelease } from '../../resources/kinds/helm-release.js';
import { PostgresCluster } from '../../resources/kinds/postgres.js';
import { Job, Pod } from '../../resources/kinds/workloads.js';
import { annotationOf, labelOf, pathOf } from '../../resources/object.js';
import { isJobPod, restartsOf, unreadySince } from '../../resources/pods.js';
import { isAtLeast, lineOf } from '../../resources/version.js';
import { need } from '../../snapshot/needs.js';
import { ownedBy } from '../../snapshot/relations.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { unique } from '../../support/collections.js';
import { earliest } from '../../support/time.js';
import { count } from '../../support/words.js';
import { causesInOperator, causesOfPods } from '../../verdicts/pods/pod-causes.js';
import { findingsOn } from '../../verdicts/verdict.js';
import { defineCheck } from '../check.js';

const MEMBER_OF = 'cnpg.io/cluster';
// The second only waits for its turn in a rollout that the operator spreads out.
const SOUND_PHASES = new Set(['Cluster in healthy state', 'Cluster upgrade delayed']);

/** The phases that no waiting ends, and what ends them. */
const NEEDS_A_PERSON: readonly (readonly [RegExp, string?])[] = [
  [/disk space/],
  [/plugin/, `See that the plugin which it names is installed and runs, in ${OPERATOR_NAMESPACE}.`],
  [/image catalog/, 'Add the major version that it asks for to its image catalog.'],
  [/required cluster objects/, 'Remove the obstacle that the reason names; the operator then retries.'],
  [/user action/, 'Switch over to an updated replica, which completes the supervised update.'],
  [/unrecoverable/, 'Keep its claims. Restore the latest backup into a new application.'],
  [/architecture binary/, "Run an operator image that is built for the architecture of the instances' nodes."],
];

function instancesOf(cluster: PostgresCluster, snapshot: Snapshot) {
  const { namespace, name } = cluster.metadata;
  const { currentPrimary, readyInstances = 0 } = cluster.status ?? {};
  const pods = unique([
    ...snapshot.withLabel(Pod, namespace, MEMBER_OF, name),
    ...ownedBy(snapshot, cluster, Pod),
  ]).filter((pod) => !labelOf(pod, 'cnpg.io/poolerName'));
  // Pods of the Jobs that create an instance explain a fault, but an old failed one is no fault itself.
  const isInstance = (pod: Pod) => !isJobPod(pod);
  const down = pods
    .filter((pod) => !isReady(pod) && (isInstance(pod) || pod.status?.phase !== 'Succeeded'))
    .sort((a, b) => Number(isInstance(b)) - Number(isInstance(a)));
  const primary = snapshot.get(Pod, namespace, currentPrimary);
  const isPrimaryGone = pods.some(isInstance) && snapshot.isMissing(Pod, namespace, currentPrimary);
  return {
    down,
    instancesDown: down.filter(isInstance),
    ready: pods.some(isInstance) ? pods.filter((pod) => isInstance(pod) && isReady(pod)).length : readyInstances,
    primary,
    isPrimaryDown: primary ? !isReady(primary) : Boolean(currentPrimary) && (isPrimaryGone || readyInstances === 0),
  };
}

function rebuildStep(replica: Pod, { version }: Run): Step {
  const description = `If replica ${replica.metadata.name} cannot recover, have it cloned anew from the primary. Its own volume is deleted.`;
  // The operator of Cozystack 1.6 knows this annotation, and ignores it on a primary.
  return version && lineOf(version) && isAtLeast(version, '1.6.0')
    ? disruptive(description, on(replica, 'annotate')`--overwrite alpha.cnpg.io/unrecoverable=true`)
    : disruptive(`${description} The cnpg plugin of kubectl does so with "destroy".`);
}

export const postgresUnhealthy = defineCheck({
  id: 'postgres-unhealthy',
  area: 'cluster',
  title: 'A Postgres cluster is down or degraded',
  explanation: {
    detects:
      'A CloudNativePG Cluster that stays out of its healthy phase or lacks a ready instance. Phases that wait for a person, such as a full disk or a missing plugin, are reported at once. It is critical when the primary is not ready.',
    why: 'Without its primary the database takes no writes, whatever the replicas do. Without a replica, the next failure is an outage.',
    lookAlikes:
      'A hibernated cluster, a short switchover or rolling update, an update that the operator delays, and a replica on a node in a planned reboot.',
    remedy:
      "Read the instance's log. Raise the application's size for a full disk. Rebuild a broken replica, one at a time and only while the primary is ready.",
    never: "Do not delete WAL files to make room, nor the primary's claim or the Cluster: each loses committed data.",
  },
  examines: [need(PostgresCluster)],
  consults: [need(Pod), need(Job), need(PersistentVolumeClaim), need(Node), need(HelmRelease)],
  thresholds: {
    unhealthy: { default: '10m', meaning: 'How long it may be out of its healthy phase or lack an instance.' },
  },
  subjects: ({ snapshot }) => snapshot.all(PostgresCluster),
  examine(cluster, context) {
    if (isResting(cluster)) return undefined;
    const { snapshot, age, ago, limits } = context;
    const { namespace, name, creationTimestamp } = cluster.metadata;
    const { phase, phaseReason, currentPrimary } = cluster.status ?? {};
    const { down, instancesDown, ready, primary, isPrimaryDown } = instancesOf(cluster, snapshot);
    const wanted = cluster.spec?.instances ?? 1;
    const isSound = SOUND_PHASES.has(phase ?? '');
    if (isSound && ready >= wanted && !isPrimaryDown) return undefined;

    const blocker = NEEDS_A_PERSON.find(([pattern]) => pattern.test(phase ?? ''));
    const since = earliest([
      phase === 'Cluster upgrade delayed' ? undefined : conditionIf(cluster, 'Ready', 'False')?.lastTransitionTime,
      currentPrimary ? undefined : creationTimestamp,
      ...instancesDown.map(unreadySince),
    ]);
    const isExcused = age(since) < limits.unhealthy || (!isPrimaryDown && areRebooting(instancesDown, context));
    if (isExcused && !blocker) return undefined;

    const lasting = since ? ` for ${ago(since)}` : '';
    const tally = `${ready} of ${count(wanted, 'instance')} ready`;
    const what = isDiskFull(cluster)
      ? `has run out of disk space, and has ${tally}`
      : isPrimaryDown
        ? `has been unhealthy${lasting}, and its primary ${currentPrimary} is not ready`
        : ready < wanted
          ? `has had ${tally}${lasting}`
          : `is held up${lasting}: ${phase}`;
    const fenced = annotationOf(cluster, 'cnpg.io/fencedInstances')?.replace(/^\[\s*\]$/, '');
    const suspect = isPrimaryDown && primary ? primary : down[0];
    const crashing =
      primary && !isPrimaryDown && !blocker && !fenced ? instancesDown.find((pod) => restartsOf(pod) >= 3) : undefined;
    const unbound = snapshot
      .withLabel(PersistentVolumeClaim, namespace, MEMBER_OF, name)
      .filter(({ status }) => status?.phase !== 'Bound');
    return {
      severity: isPrimaryDown || phase?.includes('unrecoverable') ? 'critical' : 'warning',
      summary: `Postgres ${pathOf(cluster)} ${what}.`,
      evidence: [
        phase ? `Phase: ${phase}${phaseReason ? ` (${phaseReason})` : ''}` : 'The operator has not acted on it.',
        fenced && `Someone has fenced instances ${fenced}, which stops Postgres in them.`,
        ...down.map(podFact),
        ...unbound.map((claim) => `Claim ${claim.metadata.name} is ${claim.status?.phase ?? 'Pending'}.`),
        primary && !isPrimaryDown && `Its primary ${currentPrimary} is ready.`,
      ],
      remedy: [
        isDiskFull(cluster) && growDisk(cluster, snapshot),
        blocker?.[1] && step(blocker[1]),
        fenced && step('Learn why it was fenced, then remove the annotation cnpg.io/fencedInstances.'),
        suspect && step(`See why ${suspect.metadata.name} is not ready.`, inspect(suspect)),
        step("Read the operator's view and its events.", describe(cluster)),
        crashing && rebuildStep(crashing, context),
      ],
      // On a full disk the instances stop on purpose, so their crashes are no cause.
      ...(isDiskFull(cluster)
        ? {
            causes: [
              conditionIf(cluster, 'ContinuousArchiving', 'False') && findingsOn(cluster, 'postgres-backup-failing'),
            ],
            symptoms: down.map((pod) => findingsOn(pod, 'pods-failing')),
          }
        : {
            causes: [
              ...causesOfPods(snapshot, down),
              ...unbound.map((claim) => findingsOn(claim)),
              // The Job that creates an instance may be refused its pod.
              ...ownedBy(snapshot, cluster, Job).map((job) => lacksPods(job) && findingsOn(job, 'pods-failing')),
              ...(!phase || phase.includes('plugin') ? causesInOperator(snapshot, OPERATOR_NAMESPACE) : []),
            ],
          }),
    };
  },
});
