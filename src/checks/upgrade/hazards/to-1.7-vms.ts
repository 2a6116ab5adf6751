import { applicationName, applications, every } from '../../../facts/upgrade/subjects.js';
import { get, list } from '../../../remedies/reads.js';
import { noWaitStep } from '../../../remedies/releases/patches.js';
import { step } from '../../../remedies/step.js';
import { isReady } from '../../../resources/conditions.js';
import { diskStateOf } from '../../../resources/disk-state.js';
import { HelmRelease } from '../../../resources/kinds/helm-release.js';
import { DataVolume, VirtualMachine, VirtualMachineInstance } from '../../../resources/kinds/kubevirt.js';
import { APP_KIND } from '../../../resources/labels.js';
import { labelOf, pathOf } from '../../../resources/object.js';
import { parseQuantity } from '../../../resources/quantity.js';
import { isSuspended, waits } from '../../../resources/release-state.js';
import { need } from '../../../snapshot/needs.js';
import { releaseOf } from '../../../snapshot/relations.js';
import { present } from '../../../support/collections.js';
import { listOf } from '../../../support/words.js';
import { findingsOn } from '../../../verdicts/verdict.js';
import { hazard } from '../../hazard.js';

const LEAST_MEMORY = 1e6;
const MOST_CORES = 2 ** 32 - 1;

function workOf({ spec }: DataVolume): string {
  if (spec?.source?.upload) return 'upload';
  if (spec?.source?.blank) return 'provisioning';
  return spec?.source?.pvc || spec?.source?.snapshot || spec?.sourceRef ? 'clone' : 'import';
}

const isSet = (value: string | number | undefined) => value !== undefined && value !== '';
const isCount = (value: number) => Number.isInteger(value) && value > 0 && value <= MOST_CORES;

function unusableSizes({ spec }: HelmRelease): string[] {
  const { cpu, sockets, memory } = spec?.values?.resources ?? {};
  return present([
    isSet(cpu) && !isCount(Number(cpu)) && `resources.cpu: ${cpu}`,
    isSet(sockets) && !isCount(Number(sockets)) && `resources.sockets: ${sockets}`,
    isSet(memory) && (parseQuantity(memory) ?? 0) < LEAST_MEMORY && `resources.memory: ${memory}`,
  ]);
}

export const TO_1_7_VMS = [
  hazard({
    id: 'upgrade-hotplug-unplugged',
    title: 'A disk will be unplugged from a running guest',
    steps: ['1.7.0'],
    severity: 'critical',
    detects: 'vm-hotplug-at-risk holds: a VMInstance has a hot-plugged volume that is not among its disks.',
    consequence:
      'The upgrade renders the VM again without that volume, and KubeVirt then unplugs it at once, mounted or not.',
    lookAlikes: 'No chart renders the workers of tenant Kubernetes clusters, so they keep their volumes.',
    first:
      "Unmount the disk in the guest, unplug it if the VM's template has it, add it to spec.disks and restart the VM.",
    never: 'Do not upgrade while the disk is mounted.',
    on: every(VirtualMachine),
    requires: [need(HelmRelease), need(VirtualMachineInstance)],
    asks: ['vm-hotplug-at-risk'],
    find(vm, run) {
      const risk = run.verdictOf('vm-hotplug-at-risk', vm);
      return (
        risk && {
          summary: `The upgrade to 1.7 will pull a hot-plugged disk out of VM ${pathOf(vm)} while it runs.`,
          evidence: risk.evidence,
          remedy: risk.remedy,
          symptoms: [findingsOn(vm, 'vm-hotplug-at-risk')],
        }
      );
    },
  }),
  hazard({
    id: 'upgrade-disk-not-ready',
    title: 'Unfinished disks will hold Helm workers',
    steps: ['1.7.0'],
    severity: 'warning',
    detects: "a VMDisk's DataVolume is not Ready, however young, and its release would wait for it.",
    consequence:
      'Its release waits for the disk during the upgrade, and holds a helm-controller worker for about 20 minutes.',
    lookAlikes: 'A release with a health check for DataVolumes, or one that does not wait, holds no worker.',
    first: 'Wait until the import, clone or upload has finished and the phase is Succeeded.',
    never: 'Do not delete a DataVolume to hurry it: the work starts again.',
    on: every(DataVolume),
    requires: [need(HelmRelease)],
    together: () => [
      step('Put the upgrade off until the phase of each disk is Succeeded.', list(DataVolume.resource)`-A`),
      step(
        "For a disk that waits for an upload or its first VM, turn off its release's wait (--verbose has the commands).",
      ),
    ],
    find(disk, { snapshot }) {
      const release = releaseOf(snapshot, disk);
      const { phase = 'Pending', progress = '' } = disk.status ?? {};
      if (isReady(disk) || phase === 'Succeeded' || !release || labelOf(release, APP_KIND) !== 'VMDisk')
        return undefined;
      if (!waits(release) || isSuspended(release)) return undefined;
      if (release.spec?.healthCheckExprs?.some(({ kind }) => kind === DataVolume.kind)) return undefined;
      const detail = progress.endsWith('%') ? `${phase}, ${progress}` : phase;
      const isIdle = ['settled', 'upload'].includes(diskStateOf(disk));
      return {
        summary: `The ${workOf(disk)} of disk ${pathOf(disk)} has not finished (${detail}), so it would hold up the upgrade.`,
        detail,
        causes: [findingsOn(disk, 'disk-not-populated')],
        remedy: [
          step(
            `Put the upgrade off until the phase of disk ${pathOf(disk)} is Succeeded${isIdle ? ', which takes its upload or its first VM' : ''}.`,
            get(disk)``,
          ),
          isIdle && noWaitStep(release),
        ],
      };
    },
  }),
  hazard({
    id: 'upgrade-vm-size-refused',
    title: "A VM's cpu, sockets or memory will be refused",
    steps: ['1.7.0'],
    severity: 'warning',
    detects:
      "a VMInstance's resources.cpu or resources.sockets is no positive whole number, or its memory is under 1M.",
    consequence: 'From 1.7 the chart fails on a size that cannot make a VM, where it used to round it silently.',
    lookAlikes: 'Unset values are fine: the instance type sizes the VM.',
    first:
      "Correct the size in the application's values: whole numbers for cpu and sockets, and at least 1M of memory.",
    risk: 'disruptive',
    never: 'Do not write millicores such as 500m: a VM has whole cores.',
    on: applications('VMInstance'),
    find(release) {
      const detail = listOf(unusableSizes(release));
      return detail && { summary: `${applicationName(release)} has ${detail}, so it fails to render in 1.7.`, detail };
    },
  }),
];
