import { servesAnyService, useOfCommonPools, useOfPool, useOfSubnet } from '../../facts/network/address-space.js';
import type { AddressUse } from '../../facts/network/address-space.js';
import { awaitsAddress } from '../../facts/network/address-pools.js';
import { extendPool, widenSubnet } from '../../remedies/network/address-pools.js';
import { Subnet } from '../../resources/kinds/kube-ovn.js';
import { IPAddressPool } from '../../resources/kinds/metallb.js';
import { Service } from '../../resources/kinds/network.js';
import { isDeleting, nameOf } from '../../resources/object.js';
import { need } from '../../snapshot/needs.js';
import { derived } from '../../snapshot/snapshot.js';
import { count, listOf } from '../../support/words.js';
import type { Context, Verdict } from '../../verdicts/verdict.js';
import { defineCheck } from '../check.js';

type Scene = Context<'freePercent' | 'smallest'>;

const isLow = ({ free, size }: AddressUse, { limits }: Scene) => size > 0 && free * 100 <= size * limits.freePercent;
const severityOf = ({ size }: AddressUse, { limits }: Scene) => (size >= limits.smallest ? 'warning' : 'info');
const wordsFor = ({ free, size }: AddressUse) =>
  `${free === 0 ? 'no address' : count(free, 'address', 'addresses')} left of ${size}`;

const doServicesWait = derived((snapshot) => snapshot.all(Service).some(awaitsAddress));

function ofSubnet(subnet: Subnet, scene: Scene): Verdict | undefined {
  const use = useOfSubnet(subnet);
  if (!use || !isLow(use, scene)) return undefined;
  return {
    severity: severityOf(use, scene),
    criticalIfCausing: ['pod-network-failed'],
    summary: `${nameOf(subnet)} has ${wordsFor(use)}; without one, no pod or VM can start on it.`,
    evidence: [subnet.spec?.cidrBlock && `Its range is ${subnet.spec.cidrBlock}.`],
    remedy: widenSubnet(subnet),
  };
}

function ofPool(pool: IPAddressPool, scene: Scene): Verdict | undefined {
  const own = useOfPool(pool);
  const use = servesAnyService(pool) ? useOfCommonPools(scene.snapshot) : own;
  if (!own || !use || !isLow(own, scene) || !isLow(use, scene)) return undefined;
  // A pool of one is made for one Service. Once Services wait, their finding names the pool.
  if (use.size === 1 || (own.free === 0 && doServicesWait(scene.snapshot))) return undefined;
  return {
    severity: pool.spec?.autoAssign === false ? 'info' : severityOf(use, scene),
    summary: `${nameOf(pool)} has ${wordsFor(own)}; without one, a new load balancer cannot be reached.`,
    evidence: [pool.spec?.addresses && `Its ranges: ${listOf(pool.spec.addresses, 3)}.`],
    remedy: [extendPool(pool)],
  };
}

export const addressesLow = defineCheck({
  id: 'addresses-low',
  area: 'cluster',
  title: 'An address pool or subnet is nearly empty',
  explanation: {
    detects:
      'A MetalLB address pool or a Kube-OVN subnet with few IPv4 addresses left. A small one, or a pool that is only used by name, is a note.',
    why: 'Nothing fails until the last address is gone. Then new load balancers stay pending, or no pod or VM starts, not even to replace one.',
    lookAlikes: 'A pool of one address, and a full pool beside another that serves the same Services and has room.',
    remedy: 'Add a range to the pool. In a subnet, release the addresses that nothing uses, or widen its range.',
    never:
      'Do not shrink or replace a range, and do not delete the IP object of a pod or VM that exists: its address would be given out twice.',
  },
  advisory: true,
  examines: [need(IPAddressPool), need(Subnet)],
  consults: [need(Service)],
  thresholds: {
    freePercent: { default: 5, meaning: 'The share of free addresses, in percent, at which it is reported.' },
    smallest: {
      default: 16,
      meaning: 'How many addresses it must have for a warning. A smaller one is often meant to be full.',
    },
  },
  subjects: ({ snapshot }): (IPAddressPool | Subnet)[] => [...snapshot.all(IPAddressPool), ...snapshot.all(Subnet)],
  examine(range, scene) {
    if (isDeleting(range)) return undefined;
    return range.kind === Subnet.kind ? ofSubnet(range as Subnet, scene) : ofPool(range as IPAddressPool, scene);
  },
});
