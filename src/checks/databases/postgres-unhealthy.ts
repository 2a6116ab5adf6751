import { logAbout } from '../../facts/controllers/controller.js';
import { POSTGRES_OPERATOR } from '../../facts/controllers/data-controllers.js';
import { claimsOf, GROWTH_NEEDS, resizingClaimsOf } from '../../facts/databases/postgres-growth.js';
import {
  fencedInstancesOf,
  instancesOf,
  isDiskFull,
  isInSoundPhase,
  isResting,
  unchangedSince,
  unhealthySince,
} from '../../facts/databases/postgres.js';
import type { Instances } from '../../facts/databases/postgres.js';
import { containerLog } from '../../facts/pods/container-log.js';
import { lacksPods } from '../../facts/pods/missing-pods.js';
import { areRebooting, podFact } from '../../facts/pods/pod-state.js';
import { readLogAbout } from '../../remedies/controllers/controller-log.js';
import { growDisk } from '../../remedies/databases/grow-disk.js';
import { liftFence, rebuildReplica, wayOutOfPhase } from '../../remedies/databases/instances.js';
import { inspect } from '../../remedies/pods/inspect.js';
import { describe } from '../../remedies/reads.js';
import { step } from '../../remedies/step.js';
import { untilCondition } from '../../remedies/waits.js';
import { conditionIf } from '../../resources/conditions.js';
import { HelmRelease } from '../../resources/kinds/helm-release.js';
import { PostgresCluster } from '../../resources/kinds/postgres.js';
import { Job } from '../../resources/kinds/workloads.js';
import { pathOf } from '../../resources/object.js';
import { isStuck, restartsOf } from '../../resources/pods.js';
import { need } from '../../snapshot/needs.js';
import { ownedBy } from '../../snapshot/relations.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { count } from '../../support/words.js';
import { causesInOperator, causesOfPods, POD_CAUSE_NEEDS } from '../../verdicts/pods/pod-causes.js';
import { findingsOn } from '../../verdicts/verdict.js';
import type { Context, Verdict } from '../../verdicts/verdict.js';
import { defineCheck } from '../check.js';

const RESTARTS_BEFORE_REBUILD = 3;

function describeFault(cluster: PostgresCluster, { ready, isPrimaryDown }: Instances, lasting: string): string {
  const wanted = cluster.spec?.instances ?? 1;
  const tally = `${ready} of ${count(wanted, 'instance')} ready`;
  if (isDiskFull(cluster)) return `has run out of disk space, and has ${tally}`;
  if (isPrimaryDown)
    return `has been unhealthy${lasting}, and its primary ${cluster.status?.currentPrimary} is not ready`;
  return ready < wanted ? `has had ${tally}${lasting}` : `is held up${lasting}: ${cluster.status?.phase}`;
}

/** A replica that keeps crashing beside a ready primary, and that the operator is not promoting. */
const brokenReplicaOf = ({ status }: PostgresCluster, { primary, isPrimaryDown, instancesDown }: Instances) =>
  primary && !isPrimaryDown
    ? instancesDown.find(
        (pod) => restartsOf(pod) >= RESTARTS_BEFORE_REBUILD && pod.metadata.name !== status?.targetPrimary,
      )
    : undefined;

const unboundClaimsOf = (cluster: PostgresCluster, snapshot: Snapshot) =>
  claimsOf(cluster, snapshot).filter(({ status }) => status?.phase !== 'Bound');

/** A resize that has only just begun. One that lasts is stuck. */
const isGrowing = (cluster: PostgresCluster, { snapshot, age, limits }: Context<'unhealthy'>) =>
  resizingClaimsOf(cluster, snapshot).some(({ status }) =>
    status?.conditions?.some(
      ({ type = '', lastTransitionTime }) =>
        /^(Resizing|FileSystemResizePending)$/.test(type) && age(lastTransitionTime) < limits.unhealthy,
    ),
  );

function linksOf(
  cluster: PostgresCluster,
  { down }: Instances,
  snapshot: Snapshot,
): Pick<Verdict, 'causes' | 'symptoms'> {
  const { phase } = cluster.status ?? {};
  // On a full disk the instances stop on purpose, so their crashes are no cause.
  if (isDiskFull(cluster)) {
    return {
      causes: [conditionIf(cluster, 'ContinuousArchiving', 'False') && findingsOn(cluster, 'postgres-backup-failing')],
      symptoms: down.map((pod) => findingsOn(pod, 'pods-failing')),
    };
  }
  return {
    causes: [
      ...causesOfPods(snapshot, down),
      ...unboundClaimsOf(cluster, snapshot).map((claim) => findingsOn(claim)),
      // The Job that creates an instance may be refused its pod.
      ...ownedBy(snapshot, cluster, Job).map((job) => lacksPods(job) && findingsOn(job, 'pods-failing')),
      ...(!phase || phase.includes('plugin') ? causesInOperator(snapshot, POSTGRES_OPERATOR.namespace) : []),
    ],
  };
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
      "Read the instance's log. On a full disk, grow the claims first and the application's size afterwards: the operator resizes nothing in that phase. Rebuild a broken replica, one at a time and only while the primary is ready.",
    never: "Do not delete WAL files to make room, nor the primary's claim or the Cluster: each loses committed data.",
  },
  examines: [need(PostgresCluster)],
  consults: [need(Job), ...POD_CAUSE_NEEDS, need(HelmRelease), ...GROWTH_NEEDS],
  thresholds: {
    unhealthy: { default: '10m', meaning: 'How long it may be out of its healthy phase or lack an instance.' },
  },
  subjects: ({ snapshot }) => snapshot.all(PostgresCluster),
  examine(cluster, context) {
    if (isResting(cluster)) return undefined;
    const { snapshot, age, ago, limits } = context;
    const { phase, phaseReason, currentPrimary } = cluster.status ?? {};
    const instances = instancesOf(cluster, snapshot);
    const { down, instancesDown, ready, primary, isPrimaryDown } = instances;
    if (isInSoundPhase(cluster) && ready >= (cluster.spec?.instances ?? 1) && !isPrimaryDown) return undefined;

    const isFull = isDiskFull(cluster);
    const wayOut = wayOutOfPhase(cluster);
    const needsPerson = isFull || wayOut !== undefined;
    const since = unhealthySince(cluster, instances);
    const isOverdue = age(since ?? unchangedSince(cluster)) >= limits.unhealthy;
    const isFailing = phase === 'Failing over' || instancesDown.some(isStuck);
    const isRebooting = !isPrimaryDown && areRebooting(instancesDown, context);
    if (!needsPerson && (isRebooting || !(isOverdue || (isFailing && since)))) return undefined;

    const name = `Postgres ${pathOf(cluster)}`;
    const fenced = fencedInstancesOf(cluster);
    const suspect = isPrimaryDown && primary ? primary : down[0];
    const broken = needsPerson || fenced ? undefined : brokenReplicaOf(cluster, instances);
    const rebuild = broken && rebuildReplica(broken, context);
    return {
      severity: isPrimaryDown || phase?.includes('unrecoverable') ? 'critical' : 'warning',
      summary: `${name} ${describeFault(cluster, instances, since ? ` for ${ago(since)}` : '')}.`,
      since,
      grace: since && !needsPerson ? limits.unhealthy : undefined,
      logs: isFull ? [] : [containerLog(suspect, 'postgres'), logAbout(cluster, POSTGRES_OPERATOR)],
      evidence: [
        phase ? `Phase: ${phase}${phaseReason ? ` (${phaseReason})` : ''}` : 'The operator has not acted on it.',
        fenced && `Someone has fenced instances ${fenced}, which stops Postgres in them.`,
        ...down.map(podFact),
        ...unboundClaimsOf(cluster, snapshot).map(
          ({ metadata, status }) => `Claim ${metadata.name} is ${status?.phase ?? 'Pending'}.`,
        ),
        primary && !isPrimaryDown && `Its primary ${currentPrimary} is ready.`,
        isFull &&
          conditionIf(cluster, 'ContinuousArchiving', 'False') &&
          'WAL archiving fails, so a larger disk fills too until archiving works again.',
      ],
      remedy: isFull
        ? growDisk(cluster, snapshot)
        : [
            suspect
              ? step(`See why pod ${pathOf(suspect)} is not ready.`, inspect(suspect))
              : readLogAbout(cluster, POSTGRES_OPERATOR),
            step(`Read the status and events of ${name}.`, describe(cluster)),
            wayOut,
            fenced && liftFence(cluster),
            rebuild,
            (fenced || rebuild) && step(`Wait for ${name} to be ready.`, untilCondition(cluster, 'Ready', 30)),
          ],
      afterCauses: rebuild,
      settling: isFull && isGrowing(cluster, context),
      ...linksOf(cluster, instances, snapshot),
    };
  },
});
