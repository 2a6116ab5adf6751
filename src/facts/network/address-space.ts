import { Subnet } from '../../resources/kinds/kube-ovn.js';
import { IPAddressPool } from '../../resources/kinds/metallb.js';
import type { Pod } from '../../resources/kinds/workloads.js';
import { annotationOf } from '../../resources/object.js';
import { warningsAbout } from '../../snapshot/events.js';
import { derived } from '../../snapshot/snapshot.js';
import type { Snapshot } from '../../snapshot/snapshot.js';

/** How many IPv4 addresses a pool or a subnet has. IPv6 ranges do not run out. */
export interface AddressUse {
  readonly free: number;
  readonly size: number;
}

const useOf = (used: number | undefined, free: number | undefined): AddressUse | undefined =>
  used === undefined || free === undefined ? undefined : { free, size: used + free };

export const useOfSubnet = ({ status }: Subnet) => useOf(status?.v4usingIPs, status?.v4availableIPs);
export const useOfPool = ({ status }: IPAddressPool) => useOf(status?.assignedIPv4, status?.availableIPv4);

export const servesAnyService = ({ spec }: IPAddressPool): boolean =>
  spec?.autoAssign !== false && !spec?.serviceAllocation;

/** MetalLB goes on to the next pool, so those that serve any Service run out together. */
export const useOfCommonPools = derived((snapshot): AddressUse =>
  snapshot
    .all(IPAddressPool)
    .filter(servesAnyService)
    .flatMap((pool) => useOfPool(pool) ?? [])
    .reduce((sum, { free, size }) => ({ free: sum.free + free, size: sum.size + size }), { free: 0, size: 0 }),
);

const fullSubnets = derived((snapshot) => snapshot.all(Subnet).filter(({ status }) => status?.v4availableIPs === 0));

/** The subnets without a free address that a pod asks for: by annotation, or the default one. */
export function fullSubnetsOf(snapshot: Snapshot, pod: Pod): Subnet[] {
  const named = annotationOf(pod, 'ovn.kubernetes.io/logical_switch') ?? 'ovn-default';
  const refusals = warningsAbout(snapshot, pod, 'AcquireAddressFailed').flatMap(({ message = '' }) =>
    message.split(/[^\w.-]+/),
  );
  return fullSubnets(snapshot).filter(({ metadata }) => metadata.name === named || refusals.includes(metadata.name));
}
