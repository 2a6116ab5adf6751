import { EndpointSlice, Service } from '../../resources/kinds/network.js';
import { DaemonSet, Deployment, Pod, StatefulSet } from '../../resources/kinds/workloads.js';
import { annotationOf } from '../../resources/object.js';
import { isFinished } from '../../resources/pods.js';
import { selects } from '../../resources/selectors.js';
import type { StringMap } from '../../resources/shape.js';
import { derived } from '../../snapshot/snapshot.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { getOrAdd } from '../../support/collections.js';
import { latest } from '../../support/time.js';

export type Controller = Deployment | StatefulSet | DaemonSet;

/** Undefined where something else writes the endpoints, or the Service is an alias. */
export const selectorOf = (service: Service | undefined): StringMap | undefined =>
  service?.spec?.type !== 'ExternalName' && Object.keys(service?.spec?.selector ?? {}).length > 0
    ? service?.spec?.selector
    : undefined;

export const describeLabels = (labels: StringMap): string =>
  Object.entries(labels)
    .map(([key, value]) => `${key}=${value}`)
    .join(',');

export const podsLabelled = (snapshot: Snapshot, namespace: string | undefined, matchLabels: StringMap): Pod[] =>
  snapshot.select(Pod, namespace, { matchLabels }).filter((pod) => !isFinished(pod));

export function podsSelectedBy(snapshot: Snapshot, service: Service): Pod[] {
  const selector = selectorOf(service);
  return selector ? podsLabelled(snapshot, service.metadata.namespace, selector) : [];
}

const byPod = derived((snapshot) => {
  const index = new Map<Pod, Service[]>();
  for (const service of snapshot.all(Service))
    for (const pod of podsSelectedBy(snapshot, service)) getOrAdd(index, pod, () => []).push(service);
  return index;
});

export const servicesOf = (snapshot: Snapshot, pod: Pod): readonly Service[] => byPod(snapshot).get(pod) ?? [];

export const controllersIn = (snapshot: Snapshot, namespace: string | undefined): Controller[] => [
  ...snapshot.inNamespace(Deployment, namespace),
  ...snapshot.inNamespace(StatefulSet, namespace),
  ...snapshot.inNamespace(DaemonSet, namespace),
];

/** The workloads whose pods a Service would select, whether or not they have any. */
export function controllersBehind(snapshot: Snapshot, service: Service): Controller[] {
  const matchLabels = selectorOf(service);
  if (!matchLabels) return [];
  return controllersIn(snapshot, service.metadata.namespace).filter(({ spec }) =>
    selects({ matchLabels }, spec?.template?.metadata?.labels),
  );
}

export const slicesOf = (
  snapshot: Snapshot,
  namespace: string | undefined,
  service: string,
): readonly EndpointSlice[] => snapshot.withLabel(EndpointSlice, namespace, 'kubernetes.io/service-name', service);

/** An endpoint that does not say counts as ready. */
export const readyEndpointsIn = (slices: readonly EndpointSlice[]): number =>
  slices.flatMap(({ endpoints = [] }) => endpoints).filter(({ conditions }) => conditions?.ready !== false).length;

export const lastChangeOf = (slices: readonly EndpointSlice[]): string | undefined =>
  latest(slices.map((slice) => annotationOf(slice, 'endpoints.kubernetes.io/last-change-trigger-time')));
