import { cordonedSince, instancesOn } from '../../facts/nodes/occupancy.js';
import { nodeOutageOf } from '../../facts/nodes/outages.js';
import { isLive, podsOn } from '../../facts/pods/workloads.js';
import { migrationsOf, unfinishedMigrationsOf } from '../../facts/vms/migrations.js';
import { describe } from '../../remedies/reads.js';
import { disruptive, step } from '../../remedies/step.js';
import { conditionIf, describeCondition, isTrue } from '../../resources/conditions.js';
import { VirtualMachineInstanceMigration } from '../../resources/kinds/kubevirt.js';
import { Node } from '../../resources/kinds/node.js';
import { VirtualMachineInstance } from '../../resources/kinds/kubevirt.js';
import { Pod } from '../../resources/kinds/workloads.js';
import { isDeleting, pathOf } from '../../resources/object.js';
import { isLauncher } from '../../resources/pods.js';
import { need } from '../../snapshot/needs.js';
import { ownerRefs } from '../../snapshot/relations.js';
import { present } from '../../support/collections.js';
import { virtctl } from '../../support/shell.js';
import { earliest } from '../../support/time.js';
import { count } from '../../support/words.js';
import type { Context } from '../../verdicts/verdict.js';
import { defineCheck } from '../check.js';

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

/** A drain evicts all else at once, so it leaves only VMs and the pods that belong to the node. */
function wasDrained(node: Node, { snapshot }: DrainContext): boolean {
  const pods = podsOn(snapshot, node.metadata.name).filter(isLive);
  const stays = (pod: Pod) => isLauncher(pod) || /^(DaemonSet|Node|Pod)$/.test(ownerRefs(snapshot, pod)[0]?.kind ?? '');
  return snapshot.knowsAll(Pod) && pods.length > 0 && pods.every(stays);
}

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
  if (unfinished.some((one) => isTrue(one, 'migrationRejectedByResourceQuota')))
    return "its tenant's quota has no room for the second launcher that a migration needs";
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
  consults: [need(VirtualMachineInstance), need(VirtualMachineInstanceMigration), need(Pod)],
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
      isUnderWay: instances.some(({ status }) => status?.evacuationNodeName) || wasDrained(node, context),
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
    const { namespace, name: vm } = first.metadata;
    return {
      severity: 'warning',
      summary: `Node ${name} ${since ? `has been cordoned for ${context.ago(since)}` : 'is cordoned'}, and ${stuck.length > 1 ? count(stuck.length, 'VM') : `VM ${pathOf(first)}`} cannot leave it.`,
      evidence: stuck.map(({ instance, obstacle }) => `${pathOf(instance)}: ${obstacle}`),
      covers: stuck.flatMap(({ instance }) => [instance, ...unfinishedMigrationsOf(snapshot, instance)]),
      remedy: [
        step('Read why it cannot migrate, and remove that obstacle if you can.', describe(first)),
        step('Or put the maintenance off: stop the drain and uncordon the node.'),
        disruptive(
          "Or, with its owner's consent, restart the VM while the node is cordoned. If its disk or a device exists only here, it stays down until the node is back.",
          virtctl`-n ${namespace} restart ${vm}`,
        ),
      ],
    };
  },
});
