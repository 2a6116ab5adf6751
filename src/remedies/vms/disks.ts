import { valuesOriginOf } from '../../facts/releases/values-origin.js';
import type { Run } from '../../facts/run.js';
import type { DiskFault } from '../../facts/vms/disk-faults.js';
import { sourceDiskOf, workersOf } from '../../facts/vms/machines.js';
import { Package } from '../../resources/kinds/cozystack.js';
import type { DataVolume } from '../../resources/kinds/kubevirt.js';
import { pathOf } from '../../resources/object.js';
import { isAtLeast } from '../../resources/version.js';
import { present } from '../../support/collections.js';
import { deleteObject, mergePatch } from '../changes.js';
import { describe, get, showLog } from '../reads.js';
import { destructive, disruptive, step } from '../step.js';
import type { Step } from '../step.js';
import { uploadImage } from './virtctl.js';

const CDI_PACKAGE = 'cozystack.kubevirt-cdi';

/** A DataVolume's source, size and class cannot be edited in place. `how` completes "Create it again …". */
function recreate(disk: DataVolume, { snapshot }: Run, onlyIf: string, how: string): Step[] {
  const { target } = valuesOriginOf(snapshot, disk);
  if (target?.kind !== 'VMDisk')
    return [destructive(`Recreate disk ${pathOf(disk)} ${how}, through whatever created it.`, undefined, { onlyIf })];
  const name = `VMDisk ${pathOf(target)}`;
  return [
    step(`Save the spec of ${name}.`, get(target)`-o yaml`),
    destructive(`Delete ${name}, whose source and class cannot be edited in place.`, deleteObject(target), {
      onlyIf: `${onlyIf}, and you have saved the spec`,
      standsAlone: true,
    }),
    step(`Create ${name} again ${how}.`, undefined, { onlyIf: 'you deleted it' }),
  ];
}

const cloneBy = (cloneStrategyOverride: 'copy' | null) =>
  mergePatch(Package.ref(undefined, CDI_PACKAGE), {
    spec: { components: { 'kubevirt-cdi': { values: { cloneStrategyOverride } } } },
  });

/** Before 1.6 the chart fixes the clone strategy. */
function acrossClasses(disk: DataVolume, sourceClass: string | undefined, run: Run): Step[] {
  const mayCopy = run.version !== undefined && isAtLeast(run.version, '1.6');
  return present([
    mayCopy &&
      disruptive(
        `Set cloneStrategyOverride to copy in Package ${CDI_PACKAGE}. Every clone is slower until you set it back.`,
        cloneBy('copy'),
        { onlyIf: `disk ${pathOf(disk)} must stay in its own storage class` },
      ),
    ...recreate(
      disk,
      run,
      'the clone still has not started',
      `in class ${sourceClass}, or ${mayCopy ? 'in its own class once clones are copied' : "from the image's URL"}`,
    ),
    mayCopy &&
      disruptive(
        `Take cloneStrategyOverride out of Package ${CDI_PACKAGE} again, so that clones are fast.`,
        cloneBy(null),
        { onlyIf: `you set it, and disk ${pathOf(disk)} is populated` },
      ),
  ]);
}

export function diskCure(fault: DiskFault, disk: DataVolume, run: Run): Step[] {
  const { snapshot } = run;
  const name = `disk ${pathOf(disk)}`;
  const { claim, claims, pods } = workersOf(snapshot, disk);
  const readLog = step(`Read the log of the importer of ${name}.`, pods[0] && showLog(pods[0]));
  switch (fault.is) {
    case 'failed':
      // A lost claim may have held data, so deletion is described and not printed.
      return disk.status?.phase === 'Failed' && /checksum/i.test(JSON.stringify(disk.status.conditions ?? []))
        ? recreate(disk, run, 'you know the right image or checksum', 'with an image that matches its checksum')
        : [
            destructive(`Delete the VMDisk of ${name}, and create it again.`, undefined, {
              onlyIf: 'you have looked for the volume of its lost claim, which may hold data',
            }),
          ];
    case 'importer':
      return [
        readLog,
        step(`Repair the server that ${name} is imported from, or the way to it. CDI retries by itself.`, undefined, {
          onlyIf: 'the error blames the server or the network',
        }),
        ...recreate(disk, run, 'the URL or the size is wrong', 'with the right URL and size'),
      ];
    case 'refused':
      return [
        step(`Supply the source, storage class or quota that ${name} lacks. CDI retries by itself.`),
        ...recreate(disk, run, 'the disk names the wrong source or class', 'with a corrected spec'),
      ];
    case 'source': {
      const source = sourceDiskOf(snapshot, disk);
      return [
        step(`Get the source of ${name} populated. The clone then starts by itself.`, source && describe(source)),
      ];
    }
    case 'cross-class':
      return acrossClasses(disk, fault.sourceClass, run);
    case 'idle':
      return present([claim, ...claims]).map((one) => step(`Read the events of claim ${pathOf(one)}.`, describe(one)));
    case 'slow':
      return [readLog, step(`Check the speed of the server that ${name} is imported from.`)];
    case 'upload':
      return [uploadImage(disk)];
  }
}
