import { DISK_THRESHOLDS, faultOf, workBegan } from '../../facts/vms/disk-faults.js';
import type { DiskFault } from '../../facts/vms/disk-faults.js';
import { mustRun, sourceDiskOf, usersOf, workersOf } from '../../facts/vms/machines.js';
import { describe } from '../../remedies/reads.js';
import { destructive, step } from '../../remedies/step.js';
import type { Step } from '../../remedies/step.js';
import { conditionIf, describeCondition, isTrue } from '../../resources/conditions.js';
import { diskStateOf, progressOf } from '../../resources/disk-state.js';
import { PersistentVolumeClaim } from '../../resources/kinds/storage.js';
import { HelmRelease } from '../../resources/kinds/helm-release.js';
import { DataVolume, VirtualMachine, VirtualMachineInstance } from '../../resources/kinds/kubevirt.js';
import { Pod } from '../../resources/kinds/workloads.js';
import { labelledApplication } from '../../resources/labels.js';
import { annotationOf, pathOf } from '../../resources/object.js';
import { containerStatuses } from '../../resources/pods.js';
import { need } from '../../snapshot/needs.js';
import { releaseOf } from '../../snapshot/relations.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { present } from '../../support/collections.js';
import { kubectl, placeholder, virtctl } from '../../support/shell.js';
import { count, listOf } from '../../support/words.js';
import { findingsOn } from '../../verdicts/verdict.js';
import { defineCheck } from '../check.js';

const GOLDEN_IMAGES = 'cozy-public';

function recreate(disk: DataVolume, snapshot: Snapshot, lead: string, how: string): Step {
  const application = labelledApplication(releaseOf(snapshot, disk));
  const text = `${lead} recreate the disk ${how}; its source and class cannot be edited in place.`;
  if (application?.kind !== 'VMDisk') return destructive(`${text} Do it through whatever created it.`);
  return destructive(
    `${text} Save its spec, then delete it.`,
    kubectl`-n ${disk.metadata.namespace} delete vmdisks.apps.cozystack.io ${application.name}`,
  );
}

function cureFor(fault: DiskFault, disk: DataVolume, snapshot: Snapshot): Step[] {
  const { namespace, name } = disk.metadata;
  const {
    claim,
    claims,
    pods: [worker],
  } = workersOf(snapshot, disk);
  const log = (advice: string) =>
    step(
      `Read the log of the importer. ${advice}`,
      worker && kubectl`-n ${worker.metadata.namespace} logs ${worker.metadata.name} --tail=50`,
    );
  switch (fault.is) {
    case 'failed':
      // A lost claim may have held data, so deletion is described and not printed.
      return disk.status?.phase === 'Failed' && /checksum/i.test(JSON.stringify(disk.status.conditions ?? []))
        ? [recreate(disk, snapshot, 'The image does not match its checksum:', 'with the right one')]
        : [
            destructive(
              'If its claim was lost, the disk may have held data: look for the volume first. Only then delete the VMDisk and recreate it.',
            ),
          ];
    case 'importer':
      return [
        log('If the server or the network is at fault, fix that: CDI retries by itself.'),
        recreate(disk, snapshot, 'If the URL or the size is wrong,', 'with the right one'),
      ];
    case 'refused':
      return [
        step('Supply the source, storage class or quota that the message names. CDI retries by itself.'),
        recreate(disk, snapshot, 'If the spec is wrong,', 'with a corrected one'),
      ];
    case 'source': {
      const source = sourceDiskOf(snapshot, disk);
      return [step('Get its source populated. The clone then starts by itself.', source && describe(source))];
    }
    case 'cross-class':
      return [
        step(
          'LINSTOR cannot clone to a node that lacks the source. Only if the disk must stay in its class, have cloneStrategyOverride set to copy in the kubevirt-cdi package. That slows every clone.',
        ),
        recreate(disk, snapshot, 'Either way,', `in class ${fault.sourceClass}, or in its own after that change`),
      ];
    case 'idle':
      return present([claim, ...claims]).map((one) =>
        step(`Read the events of claim ${one.metadata.name}.`, describe(one)),
      );
    case 'slow':
      return [log('Check the speed of the server that it reads from.')];
    case 'upload':
      return [
        step(
          'Upload the image.',
          virtctl`image-upload dv ${name} -n ${namespace} --no-create --image-path=${placeholder('image file')}`,
        ),
      ];
  }
}

export const diskNotPopulated = defineCheck({
  id: 'disk-not-populated',
  area: 'vms',
  title: 'A disk never gets its data',
  explanation: {
    detects:
      'A DataVolume whose import, clone or upload has failed or is stuck. It is critical when a VM that should run needs it.',
    why: 'A failing importer stays in ImportInProgress and restarts for ever, and a clone into a node-local class can hang with no error at all. Through Cozystack 1.6 the monitor of a disk is always operational and its release can be Ready, so the application looks green.',
    lookAlikes:
      'A slow import that moves, a disk that no VM has used yet, and an upload that nobody waits for are quiet. So is a populated disk, however often its importer restarted.',
    remedy:
      'Fix the server, quota or source, and CDI retries. A wrong URL, size or class needs the VMDisk recreated, because a DataVolume cannot be edited.',
    never:
      'Do not delete only the DataVolume: it stays missing until the next upgrade. Do not recreate a disk whose claim was lost before you have looked for its data.',
  },
  examines: [need(DataVolume)],
  requires: [need(VirtualMachine)],
  consults: [
    need(PersistentVolumeClaim),
    need(PersistentVolumeClaim, { namespace: GOLDEN_IMAGES }),
    need(Pod),
    need(VirtualMachineInstance),
    need(HelmRelease),
  ],
  thresholds: DISK_THRESHOLDS,
  subjects: ({ snapshot }) => snapshot.all(DataVolume).filter(({ metadata }) => !metadata.deletionTimestamp),
  observe: (disk) => (diskStateOf(disk) === 'in flight' && isTrue(disk, 'Running') ? progressOf(disk) : undefined),
  examine(disk, context) {
    const { snapshot } = context;
    const { namespace, name } = disk.metadata;
    const { phase = 'empty', restartCount, progress = 'N/A' } = disk.status ?? {};
    if (diskStateOf(disk) === 'unrecognised') {
      return {
        severity: 'info',
        summary: `Disk ${pathOf(disk)} is in phase ${phase}, which this tool does not know.`,
        evidence: [],
        remedy: [step('Read its conditions.', describe(disk))],
      };
    }
    const fault = faultOf(disk, context);
    if (!fault) return undefined;
    const { claim, claims, pods } = workersOf(snapshot, disk);
    const waiting = usersOf(snapshot, disk).filter((vm) => mustRun(snapshot, vm));
    const stopped = conditionIf(disk, 'Running', 'False');
    // While the importer runs again, only its pod remembers the last error.
    const lastError = pods.flatMap(containerStatuses).find(({ lastState }) => lastState?.terminated?.message)?.lastState
      ?.terminated?.message;
    const cloneError = annotationOf(claim, 'cdi.kubevirt.io/cloneError');
    const { http, s3, gcs, registry } = disk.spec?.source ?? {};
    const url = (http ?? s3 ?? gcs ?? registry)?.url;
    const bound = conditionIf(disk, 'Bound', 'False');
    return {
      severity: waiting.length > 0 ? 'critical' : 'warning',
      summary: `Disk ${pathOf(disk)} is not populated: ${fault.why.replace(/\.$/, '')}.`,
      evidence: [
        stopped?.message ? describeCondition(stopped) : lastError && `The importer last said: ${lastError}`,
        cloneError && `Clone error: ${cloneError}`,
        `Phase ${phase}, progress ${progress}${restartCount ? `, ${count(restartCount, 'restart')}` : ''}, ${context.ago(workBegan(disk, context))} after work could begin.`,
        url && `Source: ${url}`,
        bound && bound.reason !== 'Pending' && describeCondition(bound),
        waiting.length > 0 && `Needed by VM ${listOf(waiting.map(({ metadata }) => metadata.name))}.`,
      ],
      hurts: waiting,
      causes: present([sourceDiskOf(snapshot, disk), claim, ...claims, ...pods]).map((object) => findingsOn(object)),
      remedy: [
        step('Read its conditions and events.', describe(disk)),
        ...cureFor(fault, disk, snapshot),
        step('Verify.', kubectl`-n ${namespace} wait dv/${name} --for=condition=Ready --timeout=1h`),
      ],
    };
  },
});
