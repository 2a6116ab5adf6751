import { METALLB_NAMESPACE, settingOf } from '../../facts/network/address-pools.js';
import { Namespace } from '../../resources/kinds/core.js';
import type { Service } from '../../resources/kinds/network.js';
import { IPAddressPool } from '../../resources/kinds/metallb.js';
import { selects } from '../../resources/selectors.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { kubectl, placeholder } from '../../support/shell.js';
import { listOf } from '../../support/words.js';
import { on } from '../on.js';
import { step } from '../step.js';
import type { Step } from '../step.js';

/** Why no pool gives a Service an address. */
export interface Shortage {
  /** A clause. Services with the same one are served by the same fix. */
  readonly what: string;
  readonly evidence?: readonly string[];
  readonly remedy: readonly Step[];
}

export const LIST_POOLS = step('List the address pools.', kubectl`get ${IPAddressPool.resource} -A`);

function admits({ spec }: IPAddressPool, { metadata }: Service, snapshot: Snapshot): boolean {
  const { namespaces = [], namespaceSelectors = [], serviceSelectors = [] } = spec?.serviceAllocation ?? {};
  const home = snapshot.get(Namespace, undefined, metadata.namespace);
  const admitsNamespace =
    namespaces.length + namespaceSelectors.length === 0 ||
    namespaces.includes(metadata.namespace ?? '') ||
    namespaceSelectors.some((selector) => !home || selects(selector, home.metadata.labels));
  return (
    admitsNamespace &&
    (serviceSelectors.length === 0 || serviceSelectors.some((selector) => selects(selector, metadata.labels)))
  );
}

function usedUp(pools: readonly IPAddressPool[], family: 'IPv4' | 'IPv6'): Shortage {
  const patch = JSON.stringify([{ op: 'add', path: '/spec/addresses/-', value: placeholder('new range') }]);
  const names = listOf(pools.map(({ metadata }) => metadata.name));
  return {
    what: pools.length > 1 ? `address pools ${names} are used up` : `address pool ${names} is used up`,
    evidence: pools.map(
      ({ metadata, spec, status }) =>
        `Pool ${metadata.name} (${listOf(spec?.addresses ?? [], 3)}) has ${status?.[`assigned${family}`] ?? 'all'} ${family} addresses assigned and 0 available.`,
    ),
    remedy: pools
      .slice(0, 1)
      .map((pool) =>
        step(
          'Add a range that is routed to the cluster to the pool. Addresses in use do not change.',
          on(pool, 'patch')`--type=json -p ${patch}`,
        ),
      ),
  };
}

/** Follows MetalLB's choice of pools. `isRefused`: it has itself said that it has no address left. */
export function shortageFor(service: Service, snapshot: Snapshot, isRefused: boolean): Shortage | undefined {
  const { state } = snapshot.coverage(IPAddressPool, { namespace: METALLB_NAMESPACE });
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
        step(`Create an IPAddressPool in ${METALLB_NAMESPACE}, and an L2Advertisement or BGPAdvertisement for it.`),
      ],
    };

  const named = settingOf(service, 'address-pool');
  const offered = pools.filter(({ metadata, spec }) => (named ? metadata.name === named : spec?.autoAssign !== false));
  if (offered.length === 0) {
    return named
      ? lacking(`the requested address pool ${named} does not exist`, 'Create that pool, or ask for one that exists.')
      : lacking(
          'no address pool has autoAssign',
          'Set autoAssign on a pool, or name one in the annotation metallb.io/address-pool.',
        );
  }
  const admitting = offered.filter((pool) => admits(pool, service, snapshot));
  if (admitting.length === 0)
    return lacking(
      'the address pools are reserved for other Services',
      "Widen a pool's serviceAllocation, or add a pool.",
    );
  const family = service.spec?.ipFamilies?.[0] === 'IPv6' ? 'IPv6' : 'IPv4';
  const isFull = ({ status }: IPAddressPool) => (status?.[`available${family}`] ?? (isRefused ? 0 : 1)) === 0;
  return admitting.every(isFull) ? usedUp(admitting, family) : undefined;
}
