import { conditionIf } from './conditions.js';
import type { VirtualMachine, VirtualMachineInstance, Volume } from './kinds/kubevirt.js';

export function runStrategyOf({ spec }: VirtualMachine): string {
  return spec?.runStrategy ?? (spec?.running ? 'Always' : 'Halted');
}

const isUnfinished = (vmi: VirtualMachineInstance | undefined): vmi is VirtualMachineInstance =>
  vmi !== undefined && vmi.status?.phase !== 'Succeeded' && vmi.status?.phase !== 'Failed';

/** Manual, RerunOnFailure and Once may rest in Stopped; they are meant to run once something has started them. */
export function isMeantToRun(vm: VirtualMachine, vmi: VirtualMachineInstance | undefined): boolean {
  const strategy = runStrategyOf(vm);
  if (strategy === 'Always' || strategy === 'Halted') return strategy === 'Always';
  return isUnfinished(vmi) || vm.status?.startFailure !== undefined || vm.status?.ready === true;
}

export function pauseOf(vm: VirtualMachine, vmi: VirtualMachineInstance | undefined) {
  return conditionIf(vm, 'Paused', 'True') ?? conditionIf(vmi, 'Paused', 'True');
}

/** Why a VM is not Ready although nothing is wrong with it. */
export function restOf(vm: VirtualMachine, vmi: VirtualMachineInstance | undefined): 'stopped' | 'paused' | undefined {
  if (!isMeantToRun(vm, vmi)) return 'stopped';
  return pauseOf(vm, vmi)?.reason === 'PausedByUser' ? 'paused' : undefined;
}

export function isLagging({ metadata, status }: VirtualMachine): boolean {
  return status?.observedGeneration !== undefined && status.observedGeneration !== metadata.generation;
}

export const generationsOf = ({ metadata, status }: VirtualMachine): string =>
  `${status?.observedGeneration ?? 'none'} of ${metadata.generation ?? '?'}`;

export const volumesOf = (vm: VirtualMachine): readonly Volume[] => vm.spec?.template?.spec?.volumes ?? [];

/** A DataVolume's claim has the DataVolume's name. */
export const claimNameOf = (volume: Volume): string | undefined =>
  volume.dataVolume?.name ?? volume.persistentVolumeClaim?.claimName;

export const isHotplugged = (volume: Volume): boolean =>
  Boolean(volume.dataVolume?.hotpluggable ?? volume.persistentVolumeClaim?.hotpluggable);
