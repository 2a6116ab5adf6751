import { instanceOf } from '../../facts/vms/machines.js';
import { isVmRelease, NO_WAIT_FIX_NEEDS } from '../../facts/vms/release-wait.js';
import { get } from '../../remedies/reads.js';
import { disruptive, step } from '../../remedies/step.js';
import { noWaitAroundEdit } from '../../remedies/vms/no-wait-fix.js';
import { HelmRelease } from '../../resources/kinds/helm-release.js';
import { VirtualMachine, VirtualMachineInstance } from '../../resources/kinds/kubevirt.js';
import { APP_NAME } from '../../resources/labels.js';
import { labelOf, pathOf } from '../../resources/object.js';
import { isAtLeast } from '../../resources/version.js';
import { claimNameOf, isHotplugged, volumesOf } from '../../resources/vm-state.js';
import { need } from '../../snapshot/needs.js';
import { releaseOf, releaseRefOf } from '../../snapshot/relations.js';
import { uniqueBy } from '../../support/collections.js';
import { kubectl, placeholder, virtctl } from '../../support/shell.js';
import { listOf } from '../../support/words.js';
import { defineCheck } from '../check.js';

const DISK_PREFIX = 'vm-disk-';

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
      'Unmount it in the guest, unplug it, and add it to the disks of the application. It attaches at the next restart. Keep the wait of its release off through that edit, or it starts a loop.',
    never: 'Do not edit the application or upgrade the platform while the disk is mounted.',
  },
  examines: [need(VirtualMachine)],
  requires: [need(HelmRelease), need(VirtualMachineInstance)],
  consults: NO_WAIT_FIX_NEEDS,
  subjects: ({ snapshot }) => snapshot.all(VirtualMachine).filter(releaseRefOf),
  examine(vm, context) {
    const { snapshot, version } = context;
    const { name, namespace } = vm.metadata;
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
    const { before = [], after } = noWaitAroundEdit(release, context);
    return {
      severity: 'warning',
      summary: `VM ${pathOf(vm)} will lose hot-plugged ${listOf(unlisted.map((volume) => volume.name ?? '?'))}, which its application does not list.`,
      evidence: unlisted.map((volume) => `Volume ${volume.name} (claim ${claimNameOf(volume)}) ${fateOf(volume)}.`),
      covers: vmi ? [vmi] : [],
      remedy: [
        step('Make no edit to the application, and no platform upgrade, until this is done.'),
        ...before,
        ...unlisted.flatMap((volume) => {
          const claim = claimNameOf(volume) ?? '';
          const disk = claim.startsWith(DISK_PREFIX) ? claim.slice(DISK_PREFIX.length) : placeholder('VMDisk name');
          const patch = JSON.stringify([{ op: 'add', path: '/spec/disks/-', value: { name: disk } }]);
          return [
            disruptive(
              `Unmount ${volume.name} in the guest first, then unplug it.`,
              virtctl`removevolume ${name} --volume-name=${volume.name} -n ${namespace}`,
            ),
            listed.has(`disk-${disk}`)
              ? step(`The application already lists disk ${disk}, which attaches at the next restart.`)
              : disruptive(
                  'Add it to the disks of the application, which must name a VMDisk. It attaches at the next restart.',
                  kubectl`-n ${namespace} patch vminstances.apps.cozystack.io ${labelOf(release, APP_NAME)} --type=json -p ${patch}`,
                ),
          ];
        }),
        after,
        vmi && step('Verify after that restart.', get(vmi)`-o jsonpath={.status.volumeStatus[*].name}`),
      ],
    };
  },
});
