import { DRAIN_NEEDS, wasDrained } from '../../facts/nodes/drains.js';
import { cordonedSince, instancesOn } from '../../facts/nodes/occupancy.js';
import { nodeOutageOf } from '../../facts/nodes/outages.js';
import { PLACEMENT_NEEDS } from '../../facts/pods/placement.js';
import { hindranceOf, migrationsOf, unfinishedMigrationsOf } from '../../facts/vms/migrations.js';
import { uncordonStep } from '../../remedies/nodes/recovery.js';
import { describe } from '../../remedies/reads.js';
import { step } from '../../remedies/step.js';
import { restartVm } from '../../remedies/vms/virtctl.js';
import { untilResolved } from '../../remedies/waits.js';
import { conditionIf, describeCondition } from '../../resources/conditions.js';
import { Node } from '../../resources/kinds/node.js';
import { VirtualMachineInstance, VirtualMachineInstanceMigration } from '../../resources/kinds/kubevirt.js';
import { isDeleting, pathOf } from '../../resources/object.js';
import { need } from '../../snapshot/needs.js';
import { present } from '../../support/collections.js';
import { earliest } from '../../support/time.js';
import { count } from '../../support/words.js';
import type { Context } from '../../verdicts/verdict.js';
import { defineCheck } from '../check.js';

const MOST_RESTARTS = 3;

type DrainContext = Context<'cordoned' | 'migration'>;

const isMigrating = ({ status }: VirtualMachineInstance) =>
  status?.migrationState !== undefined && !status.migrationState.completed && !status.migrationState.failed;

const isPinned = (instance: VirtualMachineInstance) => conditionIf(instance, 'LiveMigratable', 'False') !== undefined;

/** Dates a drain whose taint carries no time. */
const firstEvacuation = (instances: readonly VirtualMachineInstance[], { snapshot }: DrainContext) =>
  earliest(
    instances
      .filter(({ status }) => status?.evacuationNodeName)
      .flatMap((instance) => unfinishedMigrationsOf(snapshot, instance))
      .map(({ metadata }) => metadata.creationTimestamp),
  );

/** Why a VM does not leave, or undefined while it is on its way or was never asked to. */
function obstacleFor(
  instance: VirtualMachineInstance,
  drain: { isUnderWay: boolean; isMoving: boolean },
  context: DrainContext,
): string | undefined {
  const { snapshot, age, ago, limits } = context;
  const isAsked = Boolean(instance.status?.evacuationNodeName);
  // Cozystack's default. KubeVirt refuses to evict such a VM outright, and never marks it for evacuation.
  const mustMigrate = (instance.spec?.evictionStrategy ?? 'LiveMigrate') === 'LiveMigrate';
  const pinned = conditionIf(instance, 'LiveMigratable', 'False');
  if (pinned && (isAsked || (mustMigrate && drain.isUnderWay))) return describeCondition(pinned);
  if (!isAsked || isMigrating(instance)) return undefined;
  const unfinished = unfinishedMigrationsOf(snapshot, instance);
  const [hindrance] = unfinished.flatMap((migration) => hindranceOf(snapshot, migration) ?? []);
  if (hindrance) return hindrance.brief;
  const { failed, failureReason } = instance.status?.migrationState ?? {};
  if (failed) return `its last migration failed${failureReason ? `: ${failureReason}` : ''}`;
  const failures = migrationsOf(snapshot, instance).filter(({ status }) => status?.phase === 'Failed').length;
  if (failures > 1) return `${failures} migrations have failed`;
  if (drain.isMoving || unfinished.some(({ metadata }) => age(metadata.creationTimestamp) < limits.migration))
    return undefined;
  const [waiting] = unfinished;
  if (waiting)
    return `its migration has been ${waiting.status?.phase ?? 'Pending'} for ${ago(waiting.metadata.creationTimestamp)}`;
  return instance.spec?.evictionStrategy === 'External'
    ? "it waits for Cluster API to drain the tenant cluster's node inside it"
    : 'it is marked for evacuation, but no migration is under way';
}

export const drainBlocked = defineCheck({
  id: 'drain-blocked',
  area: 'cluster',
  title: 'A VM that cannot move blocks a drain',
  explanation: {
    detects:
      'A node that has long been cordoned and holds a VM which was asked to leave and cannot, or holds nothing but VMs, one of which cannot be live-migrated at all.',
    why: 'The drain, and the node upgrade that waits for it, never end. Rebooting the node anyway powers those VMs off.',
    lookAlikes: 'A cordon without a drain, and VMs that are migrating or queued behind others that are.',
    remedy:
      'Remove what stops the migration, or agree a restart of the VM with its owner: it then starts on another node if its disks allow.',
    never: 'Do not delete launcher pods or drain with --disable-eviction: that pulls the plug on running guests.',
  },
  examines: [need(Node)],
  consults: [need(VirtualMachineInstance), need(VirtualMachineInstanceMigration), ...DRAIN_NEEDS, ...PLACEMENT_NEEDS],
  thresholds: {
    cordoned: { default: '30m', meaning: 'How long a drain may take.' },
    migration: { default: '10m', meaning: 'How long a migration may wait to start.' },
  },
  subjects: ({ snapshot }) => snapshot.all(Node),
  examine(node, context) {
    const { snapshot } = context;
    const { name } = node.metadata;
    if (!node.spec?.unschedulable || nodeOutageOf(node)) return undefined;
    const instances = instancesOn(snapshot, node).filter((one) => !isDeleting(one) && one.status?.phase !== 'Failed');
    const since = cordonedSince(node) ?? firstEvacuation(instances, context);
    if (since && context.age(since) < context.limits.cordoned) return undefined;
    if (!snapshot.knowsAll(VirtualMachineInstance, { namespace: context.namespace }))
      context.notChecked(`the VMs on cordoned node ${name} could not all be read`);
    const drain = {
      isUnderWay: instances.some(({ status }) => status?.evacuationNodeName) || wasDrained(snapshot, node),
      isMoving: instances.some(isMigrating),
    };
    const stuck = present(
      instances.map((instance) => {
        const obstacle = obstacleFor(instance, drain, context);
        // With no date for the drain, only a VM that no waiting can move counts.
        return obstacle && (since ?? isPinned(instance)) && { instance, obstacle };
      }),
    );
    const first = stuck[0]?.instance;
    if (!first) return undefined;
    return {
      severity: 'warning',
      summary: `Node ${name} ${since ? `has been cordoned for ${context.ago(since)}` : 'is cordoned'}, and ${stuck.length > 1 ? count(stuck.length, 'VM') : `VM ${pathOf(first)}`} cannot leave it.`,
      since,
      evidence: stuck.map(({ instance, obstacle }) => `${pathOf(instance)}: ${obstacle}`),
      covers: stuck.flatMap(({ instance }) => [instance, ...unfinishedMigrationsOf(snapshot, instance)]),
      remedy: [
        step(`Read why VM ${pathOf(first)} cannot migrate, and remove that obstacle if you can.`, describe(first)),
        ...stuck
          .slice(0, MOST_RESTARTS)
          .map(({ instance }) =>
            restartVm(
              instance,
              `while node ${name} is cordoned. If its disk or a device exists only there, it stays down until the node is back`,
            ),
          ),
        uncordonStep(node, 'you put the maintenance off, and have stopped the drain'),
        step(`Wait until no VM is held on node ${name}.`, untilResolved(15)),
      ],
    };
  },
});
