import { downPodsOf } from '../../facts/applications/operators.js';
import { logAbout, podsOfController } from '../../facts/controllers/controller.js';
import { containerLog } from '../../facts/pods/container-log.js';
import { CDI_CONTROLLER } from '../../facts/vms/controllers.js';
import { DISK_THRESHOLDS, faultOf, workBegan } from '../../facts/vms/disk-faults.js';
import { mustRun, sourceDiskOf, usersOf, workersOf } from '../../facts/vms/machines.js';
import { describe } from '../../remedies/reads.js';
import { step } from '../../remedies/step.js';
import { diskCure } from '../../remedies/vms/disks.js';
import { untilCondition } from '../../remedies/waits.js';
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
import { present } from '../../support/collections.js';
import { count, listOf } from '../../support/words.js';
import { findingsOn } from '../../verdicts/verdict.js';
import { defineCheck } from '../check.js';

const GOLDEN_IMAGES = 'cozy-public';
/** What the importer says of a wrong URL, size or checksum. */
const WRONG_SPEC = /got 40[134]|too small to contain|checksum/i;

export const diskNotPopulated = defineCheck({
  id: 'disk-not-populated',
  area: 'vms',
  title: 'A disk never gets its data',
  explanation: {
    detects:
      'A DataVolume whose import, clone or upload has failed or is stuck. It is critical when a VM that should run needs it.',
    why: 'A failing importer stays in ImportInProgress and restarts for ever, and a clone into a node-local class can hang with no error at all. Through Cozystack 1.6 the monitor of a disk is always operational and its release can be Ready, so the application looks green.',
    lookAlikes:
      'A slow import that moves, a disk that no VM has used yet, and an upload that nobody waits for are quiet. So is a populated disk, however often its importer restarted. A young error is an early finding.',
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
    podsOfController(CDI_CONTROLLER),
    need(VirtualMachineInstance),
    need(HelmRelease),
  ],
  thresholds: DISK_THRESHOLDS,
  subjects: ({ snapshot }) => snapshot.all(DataVolume).filter(({ metadata }) => !metadata.deletionTimestamp),
  observe: (disk) => (diskStateOf(disk) === 'in flight' && isTrue(disk, 'Running') ? progressOf(disk) : undefined),
  examine(disk, context) {
    const { snapshot } = context;
    const { phase = 'empty', restartCount, progress = 'N/A' } = disk.status ?? {};
    if (diskStateOf(disk) === 'unrecognised') {
      return {
        severity: 'info',
        summary: `Disk ${pathOf(disk)} is in phase ${phase}, which this tool does not know.`,
        evidence: [],
        remedy: [step(`Read the conditions of disk ${pathOf(disk)}.`, describe(disk))],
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
    const isVmDisk = labelledApplication(releaseOf(snapshot, disk))?.kind === 'VMDisk';
    const bound = conditionIf(disk, 'Bound', 'False');
    return {
      severity: waiting.length > 0 ? 'critical' : 'warning',
      summary: `Disk ${pathOf(disk)} is not populated: ${fault.why.replace(/\.$/, '')}.`,
      since: fault.is === 'failed' || fault.is === 'slow' ? undefined : workBegan(disk, context),
      grace: fault.grace,
      isTenantsMove: isVmDisk && (fault.is === 'upload' || WRONG_SPEC.test(`${stopped?.message} ${lastError}`)),
      evidence: [
        stopped?.message ? describeCondition(stopped) : lastError && `The importer last said: ${lastError}`,
        cloneError && `Clone error: ${cloneError}`,
        `Phase ${phase}, progress ${progress}${restartCount ? `, ${count(restartCount, 'restart')}` : ''}, ${context.ago(workBegan(disk, context))} after work could begin.`,
        fault.is === 'cross-class' && 'LINSTOR cannot clone to a node that holds no replica of the source.',
        url && `Source: ${url}`,
        bound && bound.reason !== 'Pending' && describeCondition(bound),
        waiting.length > 0 && `Needed by VM ${listOf(waiting.map(({ metadata }) => metadata.name))}.`,
      ],
      logs: fault.is === 'upload' ? [] : [...pods.map((pod) => containerLog(pod)), logAbout(disk, CDI_CONTROLLER)],
      hurts: waiting,
      causes: [
        ...present([sourceDiskOf(snapshot, disk), claim, ...claims, ...pods]),
        ...(fault.is === 'idle' ? downPodsOf(CDI_CONTROLLER, context) : []),
      ].map((object) => findingsOn(object)),
      remedy: [
        step(`Read the conditions and events of disk ${pathOf(disk)}.`, describe(disk)),
        ...diskCure(fault, disk, context),
        step(`Wait until disk ${pathOf(disk)} is populated.`, untilCondition(disk, 'Ready', 60)),
      ],
    };
  },
});
