import { VirtualMachineInstanceMigration } from '../../resources/kinds/kubevirt.js';
import type { VirtualMachineInstance } from '../../resources/kinds/kubevirt.js';
import { pathOf } from '../../resources/object.js';
import { derived } from '../../snapshot/snapshot.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { groupBy } from '../../support/collections.js';

const byInstance = derived((snapshot) =>
  groupBy(
    snapshot.all(VirtualMachineInstanceMigration),
    ({ metadata, spec }) => `${metadata.namespace}/${spec?.vmiName}`,
  ),
);

export const migrationsOf = (
  snapshot: Snapshot,
  instance: VirtualMachineInstance,
): readonly VirtualMachineInstanceMigration[] => byInstance(snapshot).get(pathOf(instance)) ?? [];

export const isOver = ({ status }: VirtualMachineInstanceMigration): boolean =>
  status?.phase === 'Succeeded' || status?.phase === 'Failed';

export const unfinishedMigrationsOf = (snapshot: Snapshot, instance: VirtualMachineInstance) =>
  migrationsOf(snapshot, instance).filter((migration) => !isOver(migration));
