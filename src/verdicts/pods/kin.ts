import type { PullFailure } from '../../facts/pods/pull-causes.js';
import type { Obstacle } from '../../facts/pods/obstacles.js';
import type { Trouble } from '../../facts/pods/trouble.js';
import type { Workload } from '../../facts/pods/workloads.js';
import type { Kin } from '../verdict.js';

const kin = (trouble: string, least = 3): Kin => ({
  key: `pods ${trouble}`,
  least,
  title: (count) => `The pods of ${count} workloads ${trouble}.`,
});

function byObstacle(obstacle: Obstacle): Kin | undefined {
  switch (obstacle.type) {
    case 'scheduler':
      return kin(`get no answer from the scheduler ${obstacle.scheduler}`, 2);
    case 'cordon':
    case 'taint':
    case 'down':
      return kin(`find no node, as ${obstacle.brief.replace(', which it does not tolerate', '')}`);
    case 'selector':
    case 'affinity':
      return kin(`find no node, as ${obstacle.brief.replace(/^its /, 'their ')}`);
    case 'resources':
      return obstacle.never ? undefined : kin(`find no node with enough free ${obstacle.resource}`);
    default:
      return undefined;
  }
}

function byPull({ cause, image, registry }: PullFailure): Kin | undefined {
  if (!cause) return undefined;
  if (['name', 'absent', 'platform', 'policy'].includes(cause)) return kin(`cannot pull image ${image}`);
  if (cause === 'disk') return kin('cannot pull images to a full disk');
  return cause === 'access'
    ? kin(`are denied images by registry ${registry}`)
    : kin(`cannot pull from registry ${registry}`);
}

/** A cause that several workloads may share and that has no finding of its own. Plain crashes have none. */
export function kinOf({ owner }: Workload, { faults: [worst], refused }: Trouble): Kin | undefined {
  const missing = (refused ?? worst)?.missing;
  if (missing)
    return kin(
      `need ${missing.key ? `key ${missing.key} of ` : ''}${missing.kind} ${owner.namespace}/${missing.name}`,
      2,
    );
  if (refused) return undefined;
  const obstacle = worst?.placement?.obstacles[0];
  return obstacle ? byObstacle(obstacle) : worst?.pull && byPull(worst.pull);
}
