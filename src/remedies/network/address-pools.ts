import { admits, settingOf } from '../../facts/network/address-pools.js';
import { METALLB } from '../../facts/network/controllers.js';
import type { Subnet } from '../../resources/kinds/kube-ovn.js';
import { IPAddressPool } from '../../resources/kinds/metallb.js';
import type { Service } from '../../resources/kinds/network.js';
import { nameOf } from '../../resources/object.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { placeholder } from '../../support/shell.js';
import { listOf } from '../../support/words.js';
import { jsonPatch, mergePatch } from '../changes.js';
import { list } from '../reads.js';
import { disruptive, step } from '../step.js';
import type { Step } from '../step.js';

/** Why no pool gives a Service an address. */
export interface Shortage {
  /** A clause. Services with the same one are served by the same fix. */
  readonly what: string;
  readonly evidence?: readonly string[];
  readonly remedy: readonly Step[];
}

export const LIST_POOLS = step("List MetalLB's address pools.", list(IPAddressPool.resource)`-A`);

export const extendPool = (pool: IPAddressPool): Step =>
  step(
    `Add a range that is routed to the cluster to ${nameOf(pool)}. Addresses in use do not change.`,
    jsonPatch(pool, [{ op: 'add', path: '/spec/addresses/-', value: placeholder('new range') }]),
  );

export function widenSubnet(subnet: Subnet): Step[] {
  const { name } = subnet.metadata;
  const where =
    name === 'ovn-default'
      ? "the platform's networking.podCIDR, and to match in the podSubnets of the nodes' Talos configuration"
      : 'the VPC application or manifest that it comes from';
  return [
    step(
      `List the addresses of ${nameOf(subnet)}, to find pods and VMs that are no longer needed.`,
      list('ips.kubeovn.io')`-l ovn.kubernetes.io/subnet=${name}`,
    ),
    disruptive(`Widen the range of ${nameOf(subnet)} in ${where}. The new range must contain the old one.`, undefined, {
      onlyIf: 'its addresses are all needed',
    }),
  ];
}

function usedUp(pools: readonly IPAddressPool[], family: 'IPv4' | 'IPv6'): Shortage {
  const names = listOf(pools.map(({ metadata }) => metadata.name));
  return {
    what: pools.length > 1 ? `address pools ${names} are used up` : `address pool ${names} is used up`,
    evidence: pools.map(
      ({ metadata, spec, status }) =>
        `Pool ${metadata.name} (${listOf(spec?.addresses ?? [], 3)}) has ${status?.[`assigned${family}`] ?? 'all'} ${family} addresses assigned and 0 available.`,
    ),
    remedy: pools.slice(0, 1).map(extendPool),
  };
}

const withoutAutoAssign = ([pool, another]: readonly IPAddressPool[]): Shortage => ({
  what: 'no address pool has autoAssign',
  remedy: [
    LIST_POOLS,
    pool && !another
      ? disruptive(`Set autoAssign on ${nameOf(pool)}.`, mergePatch(pool, { spec: { autoAssign: true } }), {
          onlyIf: 'every load balancer that names no pool may be published on its addresses',
        })
      : step("Set autoAssign on an address pool, or name one in the Service's annotation metallb.io/address-pool."),
  ],
});

/** Follows MetalLB's choice of pools. `isRefused`: it has itself said that it has no address left. */
export function shortageFor(service: Service, snapshot: Snapshot, isRefused: boolean): Shortage | undefined {
  const { state } = snapshot.coverage(IPAddressPool, { namespace: METALLB.namespace });
  if (state === 'absent') {
    const advice = step(
      "See that the load balancer of this cluster's provider runs, or publish the Service another way.",
    );
    return { what: 'MetalLB is not installed, and nothing else has assigned one', remedy: [advice] };
  }
  if (state !== 'complete') return undefined;
  const pools = snapshot.all(IPAddressPool);
  const lacking = (what: string, fix: string) => ({ what, remedy: [LIST_POOLS, step(fix)] });
  if (pools.length === 0)
    return {
      what: 'no address pool exists',
      remedy: [
        step(`Create an IPAddressPool in ${METALLB.namespace}, and an L2Advertisement or BGPAdvertisement for it.`),
      ],
    };

  const named = settingOf(service, 'address-pool');
  const offered = pools.filter(({ metadata, spec }) => (named ? metadata.name === named : spec?.autoAssign !== false));
  if (offered.length === 0) {
    return named
      ? lacking(
          `the requested address pool ${named} does not exist`,
          `Create address pool ${named}, or have the Service ask for one that exists.`,
        )
      : withoutAutoAssign(pools);
  }
  const admitting = offered.filter((pool) => admits(pool, service, snapshot));
  if (admitting.length === 0)
    return lacking(
      'the address pools are reserved for other Services',
      "Widen an address pool's serviceAllocation, or add a pool.",
    );
  const family = service.spec?.ipFamilies?.[0] === 'IPv6' ? 'IPv6' : 'IPv4';
  const isFull = ({ status }: IPAddressPool) => (status?.[`available${family}`] ?? (isRefused ? 0 : 1)) === 0;
  return admitting.every(isFull) ? usedUp(admitting, family) : undefined;
}
