import { valuesOriginOf } from '../../facts/releases/values-origin.js';
import { instanceOf } from '../../facts/vms/machines.js';
import { isVmRelease, NO_WAIT_FIX_NEEDS } from '../../facts/vms/release-wait.js';
import { jsonPatch } from '../../remedies/changes.js';
import { get } from '../../remedies/reads.js';
import { disruptive, step } from '../../remedies/step.js';
import type { Step } from '../../remedies/step.js';
import { noWaitAroundEdit } from '../../remedies/vms/no-wait-fix.js';
import { restartVm, unplugVolume } from '../../remedies/vms/virtctl.js';
import { HelmRelease } from '../../resources/kinds/helm-release.js';
import { VirtualMachine, VirtualMachineInstance } from '../../resources/kinds/kubevirt.js';
import type { Volume } from '../../resources/kinds/kubevirt.js';
import { pathOf } from '../../resources/object.js';
import { isAtLeast } from '../../resources/version.js';
import { claimNameOf, isHotplugged, volumesOf } from '../../resources/vm-state.js';
import { need } from '../../snapshot/needs.js';
import { releaseOf, releaseRefOf } from '../../snapshot/relations.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { uniqueBy } from '../../support/collections.js';
import { placeholder } from '../../support/shell.js';
import { listOf } from '../../support/words.js';
import { defineCheck } from '../check.js';

const DISK_PREFIX = 'vm-disk-';

/** One edit for all the volumes, as each edit starts a Helm upgrade that drops those still unlisted. */
function listDisks(snapshot: Snapshot, release: HelmRelease, volumes: readonly Volume[]): Step | undefined {
  const listed = release.spec?.values?.disks;
  const names = volumes
    .map((volume) => claimNameOf(volume) ?? '')
    .map((claim) => (claim.startsWith(DISK_PREFIX) ? claim.slice(DISK_PREFIX.length) : placeholder('VMDisk name')))
    .filter((name) => !listed?.some((disk) => disk.name === name));
  const { target, text } = valuesOriginOf(snapshot, release);
  if (names.length === 0) return undefined;
  const disks = names.map((name) => ({ name }));
  const additions = listed
    ? disks.map((value) => ({ op: 'add' as const, path: '/spec/disks/-', value }))
    : [{ op: 'add' as const, path: '/spec/disks', value: disks }];
  return disruptive(
    `Add ${listOf(names)} to the disks in ${text}. A disk must be a VMDisk, and attaches at the next restart.`,
    target && jsonPatch(target, additions),
    { onlyIf: `the VM is to keep ${listOf(names)}` },
  );
}

export const vmHotplugAtRisk = defineCheck({
  id: 'vm-hotplug-at-risk',
  area: 'vms',
  advisory: true,
  title: 'A hot-plugged disk that the VM will lose',
  explanation: {
    detects:
      'A hot-plugged volume on the VM of a VMInstance, or on its running instance, that is not among the disks of the application.',
    why: 'Helm replaces the list of volumes at every upgrade. From Cozystack 1.7 KubeVirt then unplugs the disk from the running guest; before, it goes at the next restart. The data stays; the guest loses the device.',
    lookAlikes:
      'Disks that the application lists, memory dumps, and the volumes of tenant Kubernetes workers are quiet.',
    remedy:
      'Unmount it in the guest, unplug it, and add it to the disks of the application. It attaches at the next restart. A volume that only the running instance has cannot be unplugged: list it and restart the VM. Keep the wait of its release off through that edit, or it starts a loop.',
    never: 'Do not edit the application or upgrade the platform while the disk is mounted.',
  },
  examines: [need(VirtualMachine)],
  requires: [need(HelmRelease), need(VirtualMachineInstance)],
  consults: NO_WAIT_FIX_NEEDS,
  subjects: ({ snapshot }) => snapshot.all(VirtualMachine).filter(releaseRefOf),
  examine(vm, context) {
    const { snapshot, version } = context;
    const release = releaseOf(snapshot, vm);
    if (!release || !isVmRelease(release)) return undefined;
    const vmi = instanceOf(snapshot, vm);
    const listed = new Set((release.spec?.values?.disks ?? []).map((disk) => `disk-${disk.name}`));
    const unlisted = uniqueBy([...volumesOf(vm), ...(vmi?.spec?.volumes ?? [])], (volume) => volume.name).filter(
      (volume) => isHotplugged(volume) && !listed.has(volume.name ?? ''),
    );
    if (unlisted.length === 0) return undefined;
    const upgradeEffect =
      version && isAtLeast(version, '1.7')
        ? 'unplugs it from the running guest'
        : 'drops it, and the guest loses it at its next restart (from Cozystack 1.7, at once)';
    const fateOf = (volume: (typeof unlisted)[number]) =>
      volumesOf(vm).includes(volume)
        ? `is in the template of the VM; the next Helm upgrade ${upgradeEffect}`
        : 'is on the running instance only; it goes at the next restart, or with the upgrade to Cozystack 1.7';
    // KubeVirt unplugs only what the template holds. A restart drops the others.
    const pluggable = unlisted.filter((volume) => volumesOf(vm).includes(volume));
    const { before = [], after } = noWaitAroundEdit(release, context);
    return {
      severity: 'warning',
      summary: `VM ${pathOf(vm)} will lose hot-plugged ${listOf(unlisted.map((volume) => volume.name ?? '?'))}, which its application does not list.`,
      evidence: [
        ...unlisted.map((volume) => `Volume ${volume.name} (claim ${claimNameOf(volume)}) ${fateOf(volume)}.`),
        'Make no other edit to the application, and no platform upgrade, until it lists them.',
      ],
      isTenantsMove: before.length === 0 && !after,
      covers: vmi ? [vmi] : [],
      remedy: [
        ...before,
        ...pluggable.map((volume) => unplugVolume(vm, volume.name)),
        listDisks(snapshot, release, unlisted),
        after,
        vmi && restartVm(vm, 'to attach the disks that its application lists, in place of hot-plugged ones'),
        vmi &&
          step(
            `See which volumes VM ${pathOf(vm)} has after the restart.`,
            get(vmi)`-o jsonpath={.status.volumeStatus[*].name}`,
          ),
      ],
    };
  },
});
