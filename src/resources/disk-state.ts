import type { DataVolume } from './kinds/kubevirt.js';

export type DiskState = 'populated' | 'settled' | 'upload' | 'in flight' | 'failed' | 'unrecognised';

const PHASES: Readonly<Record<Exclude<DiskState, 'unrecognised'>, readonly string[]>> = {
  populated: ['Succeeded'],
  settled: ['PendingPopulation', 'WaitForFirstConsumer', 'Paused'],
  upload: ['UploadReady'],
  failed: ['Failed', 'Unknown'],
  'in flight': [
    '',
    'Pending',
    'PVCBound',
    'ImportScheduled',
    'ImportInProgress',
    'UploadScheduled',
    'CloneScheduled',
    'CloneInProgress',
    'CSICloneInProgress',
    'SnapshotForSmartCloneInProgress',
    'CloneFromSnapshotSourceInProgress',
    'SmartClonePVCInProgress',
    'PrepClaimInProgress',
    'RebindInProgress',
    'ExpansionInProgress',
    'NamespaceTransferInProgress',
  ],
};
const STATES = new Map(
  Object.entries(PHASES).flatMap(([state, phases]) => phases.map((phase) => [phase, state as DiskState])),
);

export const diskStateOf = (disk: DataVolume): DiskState => STATES.get(disk.status?.phase ?? '') ?? 'unrecognised';

/** In percent. A CSI clone reports `N/A` even when all is well. */
export function progressOf(disk: DataVolume): number | undefined {
  const progress = Number.parseFloat(disk.status?.progress ?? '');
  return Number.isNaN(progress) ? undefined : progress;
}

export const storageOf = ({ spec }: DataVolume) => spec?.storage ?? spec?.pvc;
