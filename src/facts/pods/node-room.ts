import { MIB } from '../../resources/bytes.js';
import type { Node } from '../../resources/kinds/node.js';
import type { Container } from '../../resources/kinds/pod-spec.js';
import { Pod } from '../../resources/kinds/workloads.js';
import { isFinished } from '../../resources/pods.js';
import { parseQuantity } from '../../resources/quantity.js';
import { derived } from '../../snapshot/snapshot.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { getOrAdd } from '../../support/collections.js';
import { podsOn } from './workloads.js';

const sum = (amounts: readonly number[]) => amounts.reduce((total, amount) => total + amount, 0);

/** What the scheduler reserves for a pod. Init containers run one at a time, beside the sidecars among them. */
export function requestOf({ spec }: Pod, resource: string): number {
  if (resource === 'pods') return 1;
  const of = ({ resources }: Container) =>
    parseQuantity(resources?.requests?.[resource] ?? resources?.limits?.[resource]) ?? 0;
  let sidecars = 0;
  let peak = 0;
  for (const container of spec?.initContainers ?? []) {
    peak = Math.max(peak, sidecars + of(container));
    if (container.restartPolicy === 'Always') sidecars += of(container);
  }
  const running = sidecars + sum((spec?.containers ?? []).map(of));
  return Math.max(peak, running) + (parseQuantity(spec?.overhead?.[resource]) ?? 0);
}

export const allocatableOn = ({ status }: Node, resource: string): number | undefined =>
  status?.allocatable && (parseQuantity(status.allocatable[resource]) ?? 0);

const reservations = derived(() => new Map<string, number>());

/** What no pod has reserved. Undefined unless every pod was read. */
export function freeOn(snapshot: Snapshot, node: Node, resource: string): number | undefined {
  const allocatable = allocatableOn(node, resource);
  if (allocatable === undefined || !snapshot.knowsAll(Pod)) return undefined;
  const { name } = node.metadata;
  const reserved = getOrAdd(reservations(snapshot), `${name} ${resource}`, () =>
    sum(podsOn(snapshot, name).map((pod) => (isFinished(pod) ? 0 : requestOf(pod, resource)))),
  );
  return Math.max(0, allocatable - reserved);
}

/** Rounded down, so that a request of that much fits. */
export function formatAmount(resource: string, amount: number): string {
  if (resource === 'cpu') return Number.isInteger(amount) ? `${amount}` : `${Math.floor(amount * 1000 + 1e-6)}m`;
  if (!/^(memory|ephemeral-storage|hugepages-)/.test(resource)) return `${amount}`;
  const mebibytes = amount / MIB;
  return mebibytes >= 1024 ? `${Math.floor((mebibytes / 1024) * 10) / 10}Gi` : `${Math.floor(mebibytes)}Mi`;
}
