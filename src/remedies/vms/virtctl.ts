import { pathOf } from '../../resources/object.js';
import type { KubeObject } from '../../resources/object.js';
import { placeholder, virtctl } from '../../support/shell.js';
import { byHand } from '../changes.js';
import { disruptive, step } from '../step.js';
import type { Step } from '../step.js';

/** Of a VM or its instance, which share their name. `purpose` completes "Restart VM … ". */
export const restartVm = (vm: KubeObject, purpose: string, onlyIf = "the VM's owner agrees to a reboot"): Step =>
  disruptive(
    `Restart VM ${pathOf(vm)} ${purpose}.`,
    byHand(virtctl`restart ${vm.metadata.name} -n ${vm.metadata.namespace}`, vm),
    { onlyIf },
  );

export const unpauseVm = (vm: KubeObject): Step =>
  step(`Unpause VM ${pathOf(vm)}.`, byHand(virtctl`unpause vmi ${vm.metadata.name} -n ${vm.metadata.namespace}`, vm), {
    onlyIf: 'its storage works again and it has not resumed by itself',
  });

export const unplugVolume = (vm: KubeObject, volume: string | undefined): Step =>
  disruptive(
    `Unplug volume ${volume} from VM ${pathOf(vm)}.`,
    byHand(virtctl`removevolume ${vm.metadata.name} --volume-name=${volume} -n ${vm.metadata.namespace}`, vm),
    { onlyIf: `the guest has unmounted ${volume}` },
  );

export function uploadImage(disk: KubeObject): Step {
  const { name, namespace } = disk.metadata;
  const command = virtctl`image-upload dv ${name} -n ${namespace} --no-create --image-path=${placeholder('image file')}`;
  return step(`Upload the image of disk ${pathOf(disk)}.`, byHand(command, disk));
}
