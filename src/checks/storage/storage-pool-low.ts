import { LINSTOR_PODS } from '../../facts/storage/linstor.js';
import { poolMetrics, poolsByNode } from '../../facts/storage/pools.js';
import type { Pool } from '../../facts/storage/pools.js';
import { list } from '../../remedies/reads.js';
import { step } from '../../remedies/step.js';
import { linstor } from '../../remedies/storage/linstor.js';
import { formatBytes } from '../../resources/bytes.js';
import { isTrue } from '../../resources/conditions.js';
import { LinstorSatellite } from '../../resources/kinds/linstor.js';
import { Node } from '../../resources/kinds/node.js';
import { refOf } from '../../resources/object.js';
import { need } from '../../snapshot/needs.js';
import { listOf } from '../../support/words.js';
import type { Group } from '../../verdicts/verdict.js';
import { defineCheck } from '../check.js';

const stateOf = ({ space }: Pool) =>
  space
    ? `${formatBytes(space.free)} of ${formatBytes(space.total)} free (${Math.floor(space.percentFree)}%)`
    : 'an unknown size';

const LIST_POOLS = step("See the space and the errors of LINSTOR's pools.", linstor('storage-pool', 'list'));

const makeRoom = (nodes: readonly string[]) => [
  LIST_POOLS,
  step('Look for Released volumes and old snapshots that nobody needs.', list('persistentvolumes,volumesnapshots')`-A`),
  step(`Add disks to the pools on ${listOf(nodes)}, or move replicas to nodes that have room.`),
];

const LOW_POOLS: Group = {
  key: 'storage pools that are low',
  describe: (members) => ({
    title: `LINSTOR's pools are running out of space on ${members.length} nodes.`,
    remedy: makeRoom(members.map(({ resource }) => refOf(resource).name)),
  }),
};

export const storagePoolLow = defineCheck({
  id: 'storage-pool-low',
  area: 'cluster',
  title: 'A LINSTOR pool is nearly full, or fails',
  explanation: {
    detects: "A storage pool with little free space, or with errors, as the LINSTOR controller's metrics tell it.",
    why: 'No volume can be created or grown in a full pool, and in a thin one the existing volumes then fail their writes.',
    lookAlikes: 'Diskless pools, which have no size, and the pools of a satellite that is offline.',
    remedy: 'Remove volumes and snapshots that nobody needs, add disks, or move replicas.',
    never: 'Do not destroy datasets or logical volumes on the node behind the back of LINSTOR.',
  },
  examines: [need(LinstorSatellite)],
  consults: [LINSTOR_PODS, need(Node)],
  advisory: true,
  thresholds: {
    low: { default: 20, meaning: "The percentage of free space below which it warns, as Cozystack's own alert does." },
    full: { default: 5, meaning: 'The percentage below which it is critical.' },
  },
  metrics: ({ snapshot }) => poolMetrics(snapshot),
  subjects: ({ snapshot }) => snapshot.all(LinstorSatellite),
  examine(satellite, { snapshot, limits }) {
    const node = satellite.metadata.name;
    const pools = isTrue(satellite, 'Available') ? (poolsByNode(snapshot).get(node) ?? []) : [];
    const isBelow =
      (percent: number) =>
      ({ space }: Pool) =>
        space !== undefined && space.percentFree < percent;
    const low = pools.find(isBelow(limits.low));
    const failing = pools.find(({ hasErrors }) => hasErrors);
    const evidence = pools.map(
      (pool) => `Pool ${pool.name} has ${stateOf(pool)}${pool.hasErrors ? ', and reports errors' : ''}.`,
    );
    if (low)
      return {
        severity: pools.some(isBelow(limits.full)) ? 'critical' : 'warning',
        summary: `Storage pool ${low.name} on ${node} has only ${stateOf(low)}.`,
        evidence,
        columns: { node, pool: low.name, space: stateOf(low) },
        group: LOW_POOLS,
        remedy: makeRoom([node]),
      };
    return (
      failing && {
        severity: 'warning',
        summary: `Storage pool ${failing.name} on ${node} reports errors.`,
        evidence,
        remedy: [LIST_POOLS, step(`Repair the zpool or volume group behind pool ${failing.name} on ${node}.`)],
      }
    );
  },
});
