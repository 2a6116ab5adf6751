import type { VirtualMachine, VirtualMachineInstance } from '../../resources/kinds/kubevirt.js';
import { parseQuantity } from '../../resources/quantity.js';
import { present } from '../../support/collections.js';
import { formatAmount } from '../pods/node-room.js';

type Domain = NonNullable<VirtualMachineInstance['spec']>['domain'];
type Topology = NonNullable<VirtualMachineInstance['status']>['currentCPUTopology'];

function sizeOf(cpu: Topology, memory: string | number | undefined): string {
  const bytes = parseQuantity(memory);
  const processors =
    cpu && (cpu.sockets ?? cpu.cores ?? cpu.threads) && (cpu.sockets ?? 1) * (cpu.cores ?? 1) * (cpu.threads ?? 1);
  return present([processors && `${processors} vCPU`, bytes && formatAmount('memory', bytes)]).join(', ');
}

const memoryOf = (domain: Domain) => domain?.memory?.guest ?? domain?.resources?.requests?.memory;

/** What the guest has, and what is asked for where that differs. A change waits for a migration or a restart. */
export function describeSize(vm: VirtualMachine, instance: VirtualMachineInstance | undefined): string {
  const [wanted, given] = [vm.spec?.template?.spec?.domain, instance?.spec?.domain];
  // An instance type's figures are only in the instance.
  const asked = sizeOf(
    wanted?.cpu ? { ...given?.cpu, ...wanted.cpu } : given?.cpu,
    memoryOf(wanted) ?? memoryOf(given),
  );
  const { currentCPUTopology = given?.cpu, memory } = instance?.status ?? {};
  const actual = sizeOf(currentCPUTopology, memory?.guestCurrent ?? memoryOf(given));
  const request = present([vm.spec?.instancetype?.name, asked]).join(', ');
  return actual && actual !== asked ? `${actual} in the guest; asked for ${request}` : request;
}
