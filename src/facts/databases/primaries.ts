import type { Node } from '../../resources/kinds/node.js';
import { PostgresCluster } from '../../resources/kinds/postgres.js';
import { Pod } from '../../resources/kinds/workloads.js';
import { labelOf, pathOf } from '../../resources/object.js';
import type { KubeObject } from '../../resources/object.js';
import { isJobPod } from '../../resources/pods.js';
import { need } from '../../snapshot/needs.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { listOf } from '../../support/words.js';
import { downPodsOf } from '../applications/operators.js';
import { POSTGRES_OPERATOR } from '../controllers/data-controllers.js';
import { livePodsOn } from '../nodes/drains.js';
import { EVACUATION_NEEDS, evacuationOf } from '../nodes/evacuation.js';
import { absenceOfPod, isOn } from '../nodes/quorums.js';
import { standInsFor } from '../nodes/stand-ins.js';
import { isServing } from '../pods/readiness.js';
import { CONTROLLER_NEEDS, isLive, replicasOf, workloadOf } from '../pods/workloads.js';
import type { Run } from '../run.js';
import { MEMBER_OF } from './postgres.js';

export const PRIMARY_NEEDS = [need(PostgresCluster), ...EVACUATION_NEEDS, ...CONTROLLER_NEEDS];

export interface Primary {
  readonly pod: Pod;
  readonly database: KubeObject;
  /** `Postgres tenant-a/db` */
  readonly name: string;
  /** It has no replica by design. */
  readonly isAlone: boolean;
  /** Why no replica would take over, as a clause. */
  readonly obstacle?: string;
}

const ALONE = 'it has no replica';

/** CloudNativePG leaves a cordoned node only once every replica is Ready, each on another node than the primary's. */
function switchoverObstacle(cluster: PostgresCluster, primary: Pod, node: Node, run: Run) {
  const { snapshot } = run;
  const { namespace, name } = cluster.metadata;
  const { currentPrimary, targetPrimary = currentPrimary } = cluster.status ?? {};
  const wanted = (cluster.spec?.instances ?? 1) - 1;
  if (wanted === 0) return ALONE;
  if (targetPrimary !== currentPrimary) return `a switchover from ${currentPrimary} to ${targetPrimary} is under way`;
  const replicas = snapshot
    .withLabel(Pod, namespace, MEMBER_OF, name)
    .filter((pod) => pod !== primary && isLive(pod) && !isJobPod(pod) && !labelOf(pod, 'cnpg.io/poolerName'));
  if (replicas.length < wanted) return `it has ${replicas.length} of ${wanted} replicas`;
  const tied = evacuationOf(node, run)?.stranded.find(({ pod }) => replicas.includes(pod));
  if (tied) return `replica ${tied.pod.metadata.name} is on the same node, and ${tied.why}`;
  // The drain moves a replica that is beside the primary, so this node's own cordon is no obstacle.
  const absent = replicas.flatMap((pod) =>
    isOn(node, pod) && isServing(pod) ? [] : (absenceOfPod(snapshot, pod) ?? []),
  );
  if (absent.length > 0) return listOf(absent);
  return downPodsOf(POSTGRES_OPERATOR, run).length > 0 ? `${POSTGRES_OPERATOR.name} is not Ready` : undefined;
}

function postgresPrimaries(node: Node, run: Run): Primary[] {
  const { snapshot } = run;
  return livePodsOn(snapshot, node).flatMap((pod) => {
    const cluster = snapshot.get(PostgresCluster, pod.metadata.namespace, labelOf(pod, MEMBER_OF));
    const { currentPrimary, targetPrimary } = cluster?.status ?? {};
    if (!cluster || ![currentPrimary, targetPrimary].includes(pod.metadata.name)) return [];
    const obstacle = switchoverObstacle(cluster, pod, node, run);
    return { pod, database: cluster, name: `Postgres ${pathOf(cluster)}`, isAlone: obstacle === ALONE, obstacle };
  });
}

const ROLES = [
  { engine: 'MariaDB', label: 'k8s.mariadb.com/role', primary: 'primary' },
  { engine: 'Redis', label: 'redisfailovers-role', primary: 'master' },
];

function labelledPrimaries(snapshot: Snapshot, node: Node): Primary[] {
  return livePodsOn(snapshot, node).flatMap((pod) => {
    const role = ROLES.find(({ label, primary }) => labelOf(pod, label) === primary);
    if (!role) return [];
    const { owner, object, pods } = workloadOf(snapshot, pod);
    const isAlone = Math.max(pods.length, replicasOf(object)?.wanted ?? 0) < 2;
    const hasStandIn = standInsFor(snapshot, pod).length > 0;
    const obstacle = isAlone ? ALONE : hasStandIn ? undefined : 'no replica is Ready on another node';
    return { pod, database: pod, name: `${role.engine} ${pathOf(owner)}`, isAlone, obstacle };
  });
}

/** The databases that are written to on a node. */
export const primariesOn = (node: Node, run: Run): Primary[] => [
  ...postgresPrimaries(node, run),
  ...labelledPrimaries(run.snapshot, node),
];
