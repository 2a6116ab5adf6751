import { conditionOf } from '../../resources/conditions.js';
import { ResourceQuota } from '../../resources/kinds/core.js';
import { KubeVirt, VirtualMachineInstance } from '../../resources/kinds/kubevirt.js';
import type { Node } from '../../resources/kinds/node.js';
import { Pod } from '../../resources/kinds/workloads.js';
import { isDeleting } from '../../resources/object.js';
import { isLauncher } from '../../resources/pods.js';
import { parseQuantity } from '../../resources/quantity.js';
import { ownedBy } from '../../snapshot/relations.js';
import { derived } from '../../snapshot/snapshot.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { unique } from '../../support/collections.js';
import { limitsOf } from '../cluster/quotas.js';
import { instancesOn } from '../nodes/occupancy.js';
import { requestOf } from '../pods/node-room.js';
import { isLive } from '../pods/workloads.js';

const CREATED_BY = 'kubevirt.io/created-by';

export const runningOn = (snapshot: Snapshot, node: Node): VirtualMachineInstance[] =>
  instancesOn(snapshot, node).filter((one) => !isDeleting(one) && one.status?.phase !== 'Failed');

export function liveLaunchersOf(snapshot: Snapshot, instance: VirtualMachineInstance): Pod[] {
  const labelled = snapshot.withLabel(Pod, instance.metadata.namespace, CREATED_BY, instance.metadata.uid);
  return unique([...labelled, ...ownedBy(snapshot, instance, Pod)]).filter((pod) => isLauncher(pod) && isLive(pod));
}

const byLauncher = derived(
  (snapshot) =>
    new Map(
      snapshot
        .all(VirtualMachineInstance)
        .flatMap((one) => liveLaunchersOf(snapshot, one).map((pod) => [pod, one] as const)),
    ),
);

export const instanceIn = (snapshot: Snapshot, launcher: Pod): VirtualMachineInstance | undefined =>
  byLauncher(snapshot).get(launcher);

/** A migration under way has its room on both nodes already. */
export function hasSecondLauncher(snapshot: Snapshot, launcher: Pod): boolean {
  const instance = instanceIn(snapshot, launcher);
  return (instance ? liveLaunchersOf(snapshot, instance) : []).some((pod) => pod !== launcher && pod.spec?.nodeName);
}

/** Its own, or else KubeVirt's, which Cozystack sets to LiveMigrate. */
export function evictionStrategyOf(snapshot: Snapshot, { spec }: VirtualMachineInstance): string {
  const [kubevirt] = snapshot.all(KubeVirt);
  return (
    spec?.evictionStrategy ?? (kubevirt ? (kubevirt.spec?.configuration?.evictionStrategy ?? 'None') : 'LiveMigrate')
  );
}

/** What an eviction does to a VM. `is handed over`: KubeVirt only marks it, for another controller to act. */
export type Fate = 'migrates' | 'holds the drain' | 'is shut down' | 'is handed over' | 'unknown';

export function fateOf(snapshot: Snapshot, instance: VirtualMachineInstance): Fate {
  const strategy = evictionStrategyOf(snapshot, instance);
  const migratable = conditionOf(instance, 'LiveMigratable')?.status;
  if (strategy === 'External') return 'is handed over';
  if (!strategy.startsWith('LiveMigrate')) return 'is shut down';
  if (migratable === 'False') return strategy === 'LiveMigrate' ? 'holds the drain' : 'is shut down';
  return migratable === 'True' ? 'migrates' : 'unknown';
}

/** The node labels that KubeVirt asks of a migration's target, for a guest that was given its host's CPU model. */
export function cpuRequirementsOf(snapshot: Snapshot, launcher: Pod, from: Node): Record<string, string> {
  const instance = instanceIn(snapshot, launcher);
  if (!instance || fateOf(snapshot, instance) !== 'migrates') return {};
  // After its first migration they are in the launcher's own selector.
  const hasThem = Object.keys(launcher.spec?.nodeSelector ?? {}).some((key) =>
    /^cpu-(model-migration|feature)\./.test(key),
  );
  if (hasThem || (instance.spec?.domain?.cpu?.model ?? 'host-model') !== 'host-model') return {};
  return Object.fromEntries(
    Object.entries(from.metadata.labels ?? {}).flatMap(([key, value]) => {
      const asked = key
        .replace('host-model-cpu.node.kubevirt.io/', 'cpu-model-migration.node.kubevirt.io/')
        .replace('host-model-required-features.node.kubevirt.io/', 'cpu-feature.node.kubevirt.io/');
      return asked === key ? [] : [[asked, value]];
    }),
  );
}

function chargeFor(pod: Pod, quotaKey: string): number {
  const [, limited] = /^limits\.(.+)/.exec(quotaKey) ?? [];
  if (!limited) return requestOf(pod, quotaKey.replace(/^(requests\.|count\/)/, ''));
  return (pod.spec?.containers ?? []).reduce(
    (sum, one) => sum + (parseQuantity(one.resources?.limits?.[limited]) ?? 0),
    0,
  );
}

/** A migration needs a second launcher of the same size, which counts against the tenant's quota. */
export function quotaRefusing(snapshot: Snapshot, launcher: Pod): { quota: ResourceQuota; key: string } | undefined {
  for (const quota of snapshot.inNamespace(ResourceQuota, launcher.metadata.namespace)) {
    for (const [key, limit] of Object.entries(limitsOf(quota))) {
      const [charge, used] = [chargeFor(launcher, key), parseQuantity(quota.status?.used?.[key]) ?? 0];
      // A quota that counts less than this launcher has a scope which leaves it out.
      if (charge > 0 && used + 1e-6 >= charge && used + charge > (parseQuantity(limit) ?? Infinity) + 1e-6)
        return { quota, key };
    }
  }
  return undefined;
}
