import { IP, VirtualMachine } from '../../resources/kinds/kubevirt.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { present } from '../../support/collections.js';
import { IP_PIN, MAC_PIN } from './lag-causes.js';

/** The addresses that the chart will write into the template at its next render. */
export function pendingPins(snapshot: Snapshot, vm: VirtualMachine): string[] {
  const address = snapshot.get(IP, undefined, `${vm.metadata.name}.${vm.metadata.namespace}`)?.spec;
  const pinned = vm.spec?.template?.metadata?.annotations ?? {};
  const pin = (key: string, actual: string | undefined) =>
    actual &&
    pinned[key] !== actual &&
    `The next render sets ${key} to ${actual}; the template has ${pinned[key] ?? 'none'}.`;
  return present([pin(IP_PIN, address?.ipAddress), pin(MAC_PIN, address?.macAddress)]);
}
