import { POSTGRES_OPERATOR } from '../../facts/controllers/data-controllers.js';
import { FENCED } from '../../facts/databases/postgres.js';
import type { Run } from '../../facts/run.js';
import type { PostgresCluster } from '../../resources/kinds/postgres.js';
import type { Pod } from '../../resources/kinds/workloads.js';
import { pathOf } from '../../resources/object.js';
import { isAtLeast, lineOf } from '../../resources/version.js';
import { annotate } from '../changes.js';
import { deleteWithClaims } from '../pods/claims.js';
import { list } from '../reads.js';
import { UNRECOVERABLE } from '../risk.js';
import { destructive, disruptive, step } from '../step.js';
import type { Step } from '../step.js';

/** The phases that no waiting ends, besides a full disk, and what ends them. */
const WAYS_OUT: readonly (readonly [RegExp, (name: string) => Step])[] = [
  [
    /plugin/,
    (name) =>
      step(
        `Check that the plugin which ${name} needs is installed and runs.`,
        list('pods', POSTGRES_OPERATOR.namespace)``,
      ),
  ],
  [/image catalog/, (name) => step(`Add the major version that ${name} asks for to its image catalog.`)],
  [
    /required cluster objects/,
    (name) => step(`Remove the obstacle that the phase of ${name} names; the operator then retries.`),
  ],
  [
    /user action/,
    (name) => disruptive(`Switch ${name} over to an updated replica, which completes the supervised update.`),
  ],
  [/unrecoverable/, (name) => step(`Restore the latest backup of ${name} into a new application. Keep the claims.`)],
  [
    /architecture binary/,
    (name) => step(`Run an operator image that is built for the architecture of the nodes of ${name}.`),
  ],
];

export const wayOutOfPhase = (cluster: PostgresCluster): Step | undefined =>
  WAYS_OUT.find(([phase]) => phase.test(cluster.status?.phase ?? ''))?.[1](`Postgres ${pathOf(cluster)}`);

export const liftFence = (cluster: PostgresCluster): Step =>
  disruptive(
    `Lift the fence of Postgres ${pathOf(cluster)}, which starts its fenced instances.`,
    annotate(cluster, { [FENCED]: null }),
    {
      onlyIf: 'whoever fenced the instances has finished with them',
    },
  );

export function rebuildReplica(replica: Pod, { version }: Run): Step {
  const { name } = replica.metadata;
  // Before CloudNativePG 1.28.2 the annotation is read only once every instance answers, which a broken one does not.
  const obeysAnnotation = version && lineOf(version) && isAtLeast(version, '1.6.1');
  return destructive(
    `Have replica ${pathOf(replica)} cloned anew from the primary. The replica's own volume is deleted.`,
    obeysAnnotation ? annotate(replica, { [UNRECOVERABLE]: 'true' }) : deleteWithClaims(replica),
    {
      onlyIf: `${name} is still a replica, and its log shows data beyond repair, such as lost WAL or a failed pg_rewind`,
    },
  );
}
