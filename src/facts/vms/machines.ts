import { PersistentVolumeClaim } from '../../resources/kinds/storage.js';
import {
  ControllerRevision,
  DataVolume,
  VirtualMachine,
  VirtualMachineInstance,
} from '../../resources/kinds/kubevirt.js';
import { Pod } from '../../resources/kinds/workloads.js';
import { pathOf } from '../../resources/object.js';
import { diffTemplates } from '../../resources/template-diff.js';
import type { Change } from '../../resources/template-diff.js';
import { claimNameOf, isMeantToRun, volumesOf } from '../../resources/vm-state.js';
import { need } from '../../snapshot/needs.js';
import { derived } from '../../snapshot/snapshot.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { getOrAdd, present, unique } from '../../support/collections.js';

/** Start revisions have no label to select, so those of instance types, DaemonSets and StatefulSets are selected away. */
export const START_REVISIONS = need(ControllerRevision, {
  labels: '!instancetype.kubevirt.io/object-kind,!controller-revision-hash,!controller.kubernetes.io/hash',
});

export const instanceOf = (snapshot: Snapshot, { metadata }: VirtualMachine) =>
  snapshot.get(VirtualMachineInstance, metadata.namespace, metadata.name);

export const mustRun = (snapshot: Snapshot, vm: VirtualMachine): boolean => isMeantToRun(vm, instanceOf(snapshot, vm));

/** Two during a migration. */
export const launchersOf = (snapshot: Snapshot, vm: VirtualMachine): readonly Pod[] =>
  snapshot.withLabel(Pod, vm.metadata.namespace, 'kubevirt.io/created-by', instanceOf(snapshot, vm)?.metadata.uid);

/** The claims that a VM's template or its running instance mounts, with what was read of each. */
export function disksOf(snapshot: Snapshot, vm: VirtualMachine) {
  const { namespace } = vm.metadata;
  const volumes = [...volumesOf(vm), ...(instanceOf(snapshot, vm)?.spec?.volumes ?? [])];
  return unique(present(volumes.map(claimNameOf))).map((name) => ({
    name,
    disk: snapshot.get(DataVolume, namespace, name),
    claim: snapshot.get(PersistentVolumeClaim, namespace, name),
  }));
}

const usersByClaim = derived((snapshot) => {
  const users = new Map<string, VirtualMachine[]>();
  for (const vm of snapshot.all(VirtualMachine)) {
    for (const { name } of disksOf(snapshot, vm))
      getOrAdd(users, `${vm.metadata.namespace}/${name}`, () => []).push(vm);
  }
  return users;
});

export const usersOf = (snapshot: Snapshot, disk: DataVolume): readonly VirtualMachine[] =>
  usersByClaim(snapshot).get(pathOf(disk)) ?? [];

/** CDI fills a second claim and then rebinds its volume. A clone's helpers live beside its source. */
export function workersOf(snapshot: Snapshot, disk: DataVolume) {
  const { namespace, name } = disk.metadata;
  const claim = snapshot.get(PersistentVolumeClaim, namespace, name);
  const uid = claim?.metadata.uid;
  const beside = disk.spec?.source?.pvc?.namespace ?? namespace;
  const pods = [`importer-prime-${uid}`, `cdi-upload-prime-${uid}`, `importer-${name}`, `cdi-upload-${name}`];
  return {
    claim,
    claims: present([
      snapshot.get(PersistentVolumeClaim, namespace, `prime-${uid}`),
      snapshot.get(PersistentVolumeClaim, beside, `tmp-pvc-${uid}`),
    ]),
    pods: present([...pods.map((pod) => snapshot.get(Pod, namespace, pod)), snapshot.get(Pod, beside, `prep-${uid}`)]),
  };
}

/** The DataVolume that a disk is cloned from. */
export function sourceDiskOf(snapshot: Snapshot, disk: DataVolume): DataVolume | undefined {
  const { namespace = disk.metadata.namespace, name } = disk.spec?.source?.pvc ?? {};
  return snapshot.get(DataVolume, namespace, name);
}

export interface TemplateChanges {
  readonly changes: readonly Change[];
  /** The start revision was not read, so only labels and annotations were compared. */
  readonly partial: boolean;
}

/** What changed in a VM's template since it was started. Undefined without a running instance. */
export function changesSinceStart(snapshot: Snapshot, vm: VirtualMachine): TemplateChanges | undefined {
  const vmi = instanceOf(snapshot, vm);
  if (!vmi) return undefined;
  const started = snapshot.get(ControllerRevision, vm.metadata.namespace, vmi.status?.virtualMachineRevisionName)?.data
    ?.spec?.template;
  if (started) return { changes: diffTemplates(started, vm.spec?.template), partial: false };
  // The instance copied the template's metadata at start and has gained its own since. Its spec is defaulted, so of no use.
  const { labels, annotations } = vmi.metadata;
  const changes = diffTemplates({ metadata: { labels, annotations } }, { metadata: vm.spec?.template?.metadata });
  return { changes: changes.filter(({ after }) => after !== undefined), partial: true };
}
