import { Package } from '../../resources/kinds/cozystack.js';
import { PLATFORM_PACKAGE, PLATFORM_VALUES_NEEDS, platformValues } from '../../snapshot/installation.js';
import { need } from '../../snapshot/needs.js';
import { derived } from '../../snapshot/snapshot.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { platformValue } from './subjects.js';

export const NETWORKING_PACKAGE = 'cozystack.networking';
export const NETWORKING_NEEDS = [...PLATFORM_VALUES_NEEDS, need(Package, { name: NETWORKING_PACKAGE })];

const DEFAULT_POD_CIDR = '10.244.0.0/16';
const CILIUM_BLOCK_PREFIX = 21;
const NETWORKING_VARIANTS = new Map([
  ['isp-full', 'kubeovn-cilium'],
  ['isp-full-generic', 'kubeovn-cilium-generic'],
  ['isp-hosted', 'noop'],
]);

/** The variant that the platform renders for its networking Package, if it renders one. */
export function renderedNetworkingVariant(snapshot: Snapshot): string | undefined {
  const { system, disabledPackages } = platformValue(snapshot, ({ bundles }) => bundles) ?? {};
  if (system?.enabled === false || disabledPackages?.includes(NETWORKING_PACKAGE)) return undefined;
  const platform = system?.variant ?? snapshot.get(Package, undefined, PLATFORM_PACKAGE)?.spec?.variant;
  return NETWORKING_VARIANTS.get(platform ?? '');
}

function addressValue(address: string | undefined): number | undefined {
  const octets = /^(\d+)\.(\d+)\.(\d+)\.(\d+)$/.exec(address ?? '')?.slice(1);
  return octets?.reduce((value, octet) => value * 256 + Number(octet), 0);
}

const addressText = (value: number) => [24, 16, 8, 0].map((shift) => (value >>> shift) & 255).join('.');
const sizeOf = (prefix: number) => 2 ** (32 - prefix);

/** The pod network of a cluster on Kube-OVN, and the block at its end that Cilium takes. */
export const kubeOvnNetwork = derived((snapshot) => {
  const variant =
    snapshot.get(Package, undefined, NETWORKING_PACKAGE)?.spec?.variant ?? renderedNetworkingVariant(snapshot);
  if (!variant?.startsWith('kubeovn') || platformValues(snapshot).length === 0) return undefined;
  const cidr = platformValue(snapshot, ({ networking }) => networking?.podCIDR) ?? DEFAULT_POD_CIDR;
  const [, address, bits] =
    /([\d.]+)\/(\d+)(?:,|$)/.exec(cidr.split(',').find((part) => part.includes('.')) ?? '') ?? [];
  const [start, prefix] = [addressValue(address), Number(bits)];
  if (start === undefined) return undefined;
  const end = start - (start % sizeOf(prefix)) + sizeOf(prefix);
  const block = end - sizeOf(CILIUM_BLOCK_PREFIX);
  return {
    cidr,
    isWideEnough: prefix < CILIUM_BLOCK_PREFIX,
    ciliumBlock: `${addressText(block)}/${CILIUM_BLOCK_PREFIX}`,
    isInCiliumBlock(podIP: string | undefined): boolean {
      const value = addressValue(podIP);
      return value !== undefined && value >= block && value < end;
    },
  };
});
