import { formatBytes } from '../../resources/bytes.js';
import { ResourceQuota } from '../../resources/kinds/core.js';
import { VirtualMachineInstanceMigration } from '../../resources/kinds/kubevirt.js';
import { isTenantNamespace } from '../../resources/labels.js';
import { parseQuantity } from '../../resources/quantity.js';
import { parentNamespaceOf } from '../../resources/tenants.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { uniqueBy } from '../../support/collections.js';
import { replicasOf } from '../pods/workloads.js';
import { refusedIn } from './refusals.js';
import type { Refusal } from './refusals.js';

const OWN_BUDGET = 'tenant-quota';
const SHARE_OF_BUDGET = 'tenant-quota-allocated';

/** Reads one of a refusal's lists, such as `requested: limits.cpu=2,limits.memory=4Gi`. */
export function figuresIn(message: string, list: 'requested' | 'used' | 'limited'): Map<string, number> {
  const pairs =
    new RegExp(`${list}: (\\S+)`).exec(message)?.[1]?.matchAll(/([\w./-]+)=(\d+(?:\.\d+)?[a-zA-Z]*)/g) ?? [];
  return new Map([...pairs].map(([, resource = '', amount]) => [resource, parseQuantity(amount) ?? 0]));
}

export const limitsOf = ({ spec, status }: ResourceQuota) => spec?.hard ?? status?.hard ?? {};
const limitOf = (quota: ResourceQuota, resource: string) => parseQuantity(limitsOf(quota)[resource]) ?? Infinity;
const useOf = ({ status }: ResourceQuota, resource: string) => parseQuantity(status?.used?.[resource]) ?? 0;

export const isInBytes = (resource: string): boolean => /memory|storage$|hugepages/.test(resource);

/** `10Gi used of 16Gi`. The Tenant's chart writes its requests as plain numbers of bytes. */
export function describeUse(quota: ResourceQuota, resource: string): string {
  const readable = (amount: string | number = 0) =>
    isInBytes(resource) && /^\d{7,}$/.test(String(amount)) ? formatBytes(Number(amount)) : amount;
  return `${readable(quota.status?.used?.[resource])} used of ${readable(quota.status?.hard?.[resource] ?? limitsOf(quota)[resource])}`;
}

/** Whether the refused request would pass today, and whether that is because the limit has risen. */
export const standingOf = (quota: ResourceQuota, message: string): { isShort: boolean; wasRaised: boolean } => ({
  isShort: [...figuresIn(message, 'requested')].some(
    ([resource, amount]) => useOf(quota, resource) + amount > limitOf(quota, resource),
  ),
  wasRaised: [...figuresIn(message, 'limited')].some(([resource, limit]) => limitOf(quota, resource) > limit),
});

/** The resources of which nothing is left. A limit of zero is a ban, and not a shortage. */
export const usedUpIn = (quota: ResourceQuota): string[] =>
  Object.keys(limitsOf(quota)).filter((one) => limitOf(quota, one) > 0 && useOf(quota, one) >= limitOf(quota, one));

/** By how much each limit must rise for all that was refused to fit at once. */
export function shortfallsOf(quota: ResourceQuota, refusals: readonly Refusal[], snapshot: Snapshot) {
  const requested = new Map<string, number>();
  const used = new Map<string, number>();
  const ownerOf = (refusal: Refusal) => refusedIn(snapshot, [refusal])[0] ?? refusal.about;
  // One refusal is recorded on a release, its VM, the instance and its migration, which all go by the VM's name.
  const requestOf = (refusal: Refusal) => {
    const name = VirtualMachineInstanceMigration.is(refusal.object)
      ? refusal.object.spec?.vmiName
      : ownerOf(refusal).name;
    return `${name} ${[...figuresIn(refusal.message, 'requested').keys()].join()}`;
  };
  for (const refusal of uniqueBy(refusals, requestOf)) {
    const { wanted = 0, made = 0 } = replicasOf(snapshot.find(ownerOf(refusal))) ?? {};
    // A failed install has freed what it held when it was refused, and will take it again.
    const usedThen = figuresIn(refusal.message, 'used');
    for (const [resource, amount] of figuresIn(refusal.message, 'requested')) {
      requested.set(resource, (requested.get(resource) ?? 0) + amount * Math.max(1, wanted - made));
      used.set(resource, Math.max(used.get(resource) ?? useOf(quota, resource), usedThen.get(resource) ?? 0));
    }
  }
  const shortfalls = [...requested].map(
    ([resource, amount]) => [resource, (used.get(resource) ?? 0) + amount - limitOf(quota, resource)] as const,
  );
  return new Map(shortfalls.filter(([, lacking]) => lacking > 0));
}

export const isTenantQuota = ({ metadata: { namespace, name } }: ResourceQuota): boolean =>
  isTenantNamespace(namespace) && (name === OWN_BUDGET || name === SHARE_OF_BUDGET);

/** The quota that the chart renders from the Tenant's values: this one, or the nearest one that it is a share of. */
export function budgetOf(quota: ResourceQuota, snapshot: Snapshot): ResourceQuota | undefined {
  let { namespace } = quota.metadata;
  while (namespace && snapshot.isMissing(ResourceQuota, namespace, OWN_BUDGET))
    namespace = parentNamespaceOf(namespace);
  return snapshot.get(ResourceQuota, namespace, OWN_BUDGET);
}

/** A limit where it is set, and the least value there that covers a shortfall. */
export interface Raise {
  readonly key: string;
  /** The entry of the quota that shows this limit. */
  readonly resource: string;
  readonly present: string | number;
  readonly least: number;
}

export const directRaises = (quota: ResourceQuota, shortfalls: ReadonlyMap<string, number>): Raise[] =>
  [...shortfalls].map(([key, lacking]) => ({
    key,
    resource: key,
    present: limitsOf(quota)[key] ?? 0,
    least: limitOf(quota, key) + lacking,
  }));

/**
 * The Tenant's chart takes each value of resourceQuotas as `limits.KEY`, and divides it by the platform's allocation
 * ratio for `requests.KEY`. Counts and storage have one entry only. So the quota itself shows value and ratio.
 */
export function tenantRaises(budget: ResourceQuota, shortfalls: ReadonlyMap<string, number>): Raise[] {
  const limits = limitsOf(budget);
  const raises = [...shortfalls].flatMap(([resource, lacking]) => {
    const key = resource.replace(/^(requests|limits)\./, '');
    const present =
      limits[`limits.${key}`] ?? (/^(cpu|memory|ephemeral-storage)$/.test(key) ? undefined : limits[resource]);
    const value = parseQuantity(present);
    if (present === undefined || value === undefined) return [];
    const least = value + lacking * (value / limitOf(budget, resource) || 1);
    return { key, resource: `limits.${key}` in limits ? `limits.${key}` : resource, present, least };
  });
  return uniqueBy(
    raises.sort((a, b) => b.least - a.least),
    ({ key }) => key,
  );
}
