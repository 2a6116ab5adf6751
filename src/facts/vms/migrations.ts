import { conditionIf, isTrue } from '../../resources/conditions.js';
import { VirtualMachineInstanceMigration } from '../../resources/kinds/kubevirt.js';
import type { VirtualMachineInstance } from '../../resources/kinds/kubevirt.js';
import { Pod } from '../../resources/kinds/workloads.js';
import { labelOf, pathOf } from '../../resources/object.js';
import type { KubeObject } from '../../resources/object.js';
import { derived } from '../../snapshot/snapshot.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { compareText, groupBy, present } from '../../support/collections.js';
import { latest } from '../../support/time.js';
import { listOf } from '../../support/words.js';
import type { Obstacle } from '../pods/obstacles.js';
import { placementOf } from '../pods/placement.js';
import type { Placement } from '../pods/placement.js';

const createdAt = ({ metadata }: KubeObject) => metadata.creationTimestamp ?? '';

const byInstance = derived((snapshot) =>
  groupBy(
    snapshot.all(VirtualMachineInstanceMigration).toSorted((a, b) => compareText(createdAt(a), createdAt(b))),
    ({ metadata, spec }) => `${metadata.namespace}/${spec?.vmiName}`,
  ),
);

/** Oldest first. */
export const migrationsOf = (
  snapshot: Snapshot,
  instance: VirtualMachineInstance,
): readonly VirtualMachineInstanceMigration[] => byInstance(snapshot).get(pathOf(instance)) ?? [];

export const isOver = ({ status }: VirtualMachineInstanceMigration): boolean =>
  status?.phase === 'Succeeded' || status?.phase === 'Failed';

export const unfinishedMigrationsOf = (snapshot: Snapshot, instance: VirtualMachineInstance) =>
  migrationsOf(snapshot, instance).filter((migration) => !isOver(migration));

/** The failed migrations of this instance since it started or last moved, oldest first. */
export function failedMigrationsOf(snapshot: Snapshot, instance: VirtualMachineInstance) {
  const own = migrationsOf(snapshot, instance).filter((migration) => createdAt(migration) >= createdAt(instance));
  return own.slice(own.findLastIndex(({ status }) => status?.phase === 'Succeeded') + 1).filter(isOver);
}

export const phaseSince = ({ metadata, status }: VirtualMachineInstanceMigration): string | undefined =>
  latest((status?.phaseTransitionTimestamps ?? []).map((entry) => entry.phaseTransitionTimestamp)) ??
  metadata.creationTimestamp;

export const isQueued = ({ status }: VirtualMachineInstanceMigration): boolean =>
  /^(Pending)?$/.test(status?.phase ?? '');

/** KubeVirt runs only a few migrations at once, so one that waits is in order for as long as others move. */
export const migrationQueue = derived((snapshot) => {
  const begun = snapshot.all(VirtualMachineInstanceMigration).filter((migration) => !isQueued(migration));
  return { isBusy: !begun.every(isOver), lastMoved: latest(begun.map(phaseSince)) };
});

/** The second launcher, which the guest is to move into. */
export const targetPodOf = (snapshot: Snapshot, { metadata }: VirtualMachineInstanceMigration): Pod | undefined =>
  snapshot.withLabel(Pod, metadata.namespace, 'kubevirt.io/migrationJobUID', metadata.uid)[0];

const ONLY_NODE: Obstacle = { type: 'other', brief: 'only the node that it runs on suits it' };

export interface Hindrance {
  /** A clause about the VM. */
  readonly brief: string;
  readonly placement?: Placement;
}

/** KubeVirt keeps the two launchers of a VM apart, which is the point of a migration and no obstacle to remove. */
function withoutOwnNode({ obstacles, facts }: Placement): Placement {
  const isOwn = ({ type, brief }: Obstacle) => type === 'anti-affinity' && brief.includes('kubevirt.io/created-by');
  const [first = ONLY_NODE, ...others] = obstacles.filter((obstacle) => !isOwn(obstacle));
  return {
    brief: first.brief,
    obstacles: [first, ...others],
    facts: [...(first.facts ?? []), ...others.map(({ brief }) => `Besides, ${brief}.`), ...facts.slice(-1)],
  };
}

/** The error that keeps an unfinished migration from starting. It reads PLACEMENT_NEEDS. */
export function hindranceOf(snapshot: Snapshot, migration: VirtualMachineInstanceMigration): Hindrance | undefined {
  if (isTrue(migration, 'migrationRejectedByResourceQuota'))
    return { brief: "its tenant's quota has no room for the second launcher that a migration needs" };
  const target = targetPodOf(snapshot, migration);
  const refusal = target && conditionIf(target, 'PodScheduled', 'False') && placementOf(snapshot, target);
  const placement = refusal && withoutOwnNode(refusal);
  return placement && { brief: `no other node can take it, because ${placement.brief}`, placement };
}

/** What the running guest lacks until it has migrated: KubeVirt resizes a VM by moving it into a larger launcher. */
export function pendingResizeOf(instance: VirtualMachineInstance): string | undefined {
  const { cpu, memory } = instance.spec?.domain ?? {};
  const { currentCPUTopology, memory: actual } = instance.status ?? {};
  const change = (what: string, from?: string | number, to?: string | number) =>
    from && to ? `${what} from ${from} to ${to}` : what;
  const changes = present([
    isTrue(instance, 'HotMemoryChange') && change('memory', actual?.guestCurrent, memory?.guest),
    isTrue(instance, 'HotVCPUChange') && change('CPU sockets', currentCPUTopology?.sockets, cpu?.sockets),
  ]);
  return listOf(changes) || undefined;
}

/** Why KubeVirt will go on trying to migrate an instance, to follow "It must move ". */
export function migrationPurposeOf(instance: VirtualMachineInstance): string | undefined {
  if (pendingResizeOf(instance)) return 'to be resized';
  if (instance.status?.evacuationNodeName) return `to leave node ${instance.status.evacuationNodeName}`;
  if (isTrue(instance, 'VolumesChange') || isTrue(instance, 'MigrationRequired')) return 'to get a change of its spec';
  return labelOf(instance, 'kubevirt.io/outdatedLauncherImage') === undefined ? undefined : 'to get the new KubeVirt';
}
