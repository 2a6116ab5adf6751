import { conditionIf, conditionOf, isReady } from '../../resources/conditions.js';
import { EndpointSlice, Service } from '../../resources/kinds/network.js';
import { Node } from '../../resources/kinds/node.js';
import { Deployment, Pod } from '../../resources/kinds/workloads.js';
import { SYSTEM_NAMESPACE } from '../../resources/labels.js';
import { keyOf, nameOf, refOf } from '../../resources/object.js';
import type { ObjectRef } from '../../resources/object.js';
import { isFinished, podState, unreadySince } from '../../resources/pods.js';
import { need } from '../../snapshot/needs.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { unique, uniqueBy } from '../../support/collections.js';
import type { Maybe } from '../../support/collections.js';
import { earliest, latest } from '../../support/time.js';
import { count } from '../../support/words.js';
import {
  controllersBehind,
  controllersIn,
  lastChangeOf,
  podsSelectedBy,
  readyEndpointsIn,
  selectorOf,
  slicesOf,
} from '../network/services.js';
import { isServing, unreadyOf } from '../pods/readiness.js';
import { CONTROLLER_NEEDS, workloadOf } from '../pods/workloads.js';

export const KUBE_OVN_NAMESPACE = 'cozy-kubeovn';

/** The backends that every tenant depends on are read under -n too. */
export const BACKEND_NEEDS = [
  ...[undefined, SYSTEM_NAMESPACE, KUBE_OVN_NAMESPACE].flatMap((namespace) =>
    [Service, EndpointSlice, Pod, Deployment].map((kind) => need(kind, { namespace })),
  ),
  ...CONTROLLER_NEEDS,
  need(Node),
];

/** What stands behind the Service of a webhook or an aggregated API. */
export interface Backend {
  readonly ref: ObjectRef;
  readonly service?: Service;
  readonly isMissing: boolean;
  /** Undefined when its endpoints were not read. */
  readonly readyEndpoints?: number;
  readonly pods: readonly Pod[];
  readonly workloads: readonly ObjectRef[];
  /** When its last endpoint went, if it has none. */
  readonly downSince?: string;
  /** Since when it has had the ready pods that it has now. */
  readonly upSince?: string;
}

/** A pod leaves its Service once it is told to stop, while it may still read Ready. */
const leftServiceAt = (pod: Pod) => (isReady(pod) ? pod.metadata.deletionTimestamp : undefined) ?? unreadySince(pod);

export function backendOf(
  snapshot: Snapshot,
  target: { namespace?: string; name?: string } | undefined,
): Backend | undefined {
  const { namespace, name } = target ?? {};
  if (!namespace || !name) return undefined;
  const service = snapshot.get(Service, namespace, name);
  const slices = slicesOf(snapshot, namespace, name);
  // Without the Service, the workload of the same name is taken for its backend.
  const controllers = service
    ? controllersBehind(snapshot, service)
    : controllersIn(snapshot, namespace).filter(({ metadata }) => metadata.name === name);
  const pods =
    service && selectorOf(service)
      ? podsSelectedBy(snapshot, service)
      : unique([
          ...slices
            .flatMap(({ endpoints = [] }) => endpoints)
            .flatMap(({ targetRef }) => snapshot.get(Pod, namespace, targetRef?.name) ?? []),
          ...controllers.flatMap((one) => workloadOf(snapshot, one).pods),
        ]).filter((pod) => !isFinished(pod));
  const ready = pods.filter(isServing);
  const isKnown = snapshot.knowsAll(EndpointSlice, { namespace }) && service?.spec?.type !== 'ExternalName';
  // With no slice at all, the pods are the only witness.
  const readyEndpoints = slices.length > 0 ? readyEndpointsIn(slices) : ready.length;
  return {
    ref: Service.ref(namespace, name),
    service,
    isMissing: slices.length === 0 && snapshot.isMissing(Service, namespace, name),
    readyEndpoints: isKnown ? readyEndpoints : undefined,
    pods,
    workloads: uniqueBy([...controllers.map(refOf), ...pods.map((pod) => workloadOf(snapshot, pod).owner)], keyOf),
    downSince:
      latest(pods.map(leftServiceAt)) ??
      latest([
        service?.metadata.creationTimestamp,
        lastChangeOf(slices),
        ...controllers.map((one) => conditionOf(one, 'Available')?.lastTransitionTime),
      ]),
    upSince: earliest(ready.map((pod) => conditionIf(pod, 'Ready', 'True')?.lastTransitionTime)),
  };
}

export const isWithoutEndpoints = (backend: Backend | undefined): boolean =>
  backend !== undefined && (backend.isMissing || backend.readyEndpoints === 0);

export const scaledToZero = ({ workloads }: Backend, snapshot: Snapshot) =>
  workloads.map((ref) => snapshot.find(ref)).find((object) => Deployment.is(object) && object.spec?.replicas === 0);

export function describeBackend(backend: Backend, snapshot: Snapshot): Maybe<string>[] {
  const { ref, isMissing, readyEndpoints, pods } = backend;
  if (isMissing) return [`${nameOf(ref)} does not exist.`];
  const idle = scaledToZero(backend, snapshot);
  return [
    readyEndpoints !== undefined &&
      `${nameOf(ref)} has ${readyEndpoints === 0 ? 'no ready endpoint' : count(readyEndpoints, 'ready endpoint')}.`,
    idle && `${nameOf(idle)} is scaled to zero.`,
    ...unreadyOf(pods)
      .slice(0, 2)
      .map((pod) => `Pod ${pod.metadata.name}: ${podState(pod)}`),
  ];
}
