import { conditionOf, isReady } from '../../resources/conditions.js';
import { Node } from '../../resources/kinds/node.js';
import { Pod } from '../../resources/kinds/workloads.js';
import type { ContainerStatus } from '../../resources/kinds/workloads.js';
import { isDeleting } from '../../resources/object.js';
import { parseSelector } from '../../resources/selectors.js';
import { isConsole } from '../../snapshot/evidence-requests.js';
import type { ControllerLogRequest, LogRequest, LogTarget } from '../../snapshot/evidence-requests.js';
import { derived } from '../../snapshot/snapshot.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { getOrAdd, groupBy, present } from '../../support/collections.js';

const MOST_REPLICAS = 5;
const SIDECAR = /proxy|metrics|exporter|reloader|liveness/;

export const containerStatusOf = (pod: Pod | undefined, container: string): ContainerStatus | undefined =>
  [...(pod?.status?.initContainerStatuses ?? []), ...(pod?.status?.containerStatuses ?? [])].find(
    ({ name }) => name === container,
  );

/** A log comes from the pod's kubelet, so asking for it on a silent node only waits for the timeout. */
const isOutOfReach = (snapshot: Snapshot, pod: Pod) =>
  conditionOf(snapshot.get(Node, undefined, pod.spec?.nodeName), 'Ready')?.status === 'Unknown';

/** The runs of a container that have a log, the more telling first. */
export function runsOf(snapshot: Snapshot, namespace: string, name: string, container: string): LogTarget[] {
  const pod = snapshot.get(Pod, namespace, name);
  if (isConsole(container) || snapshot.isMissing(Pod, namespace, name) || (pod && isOutOfReach(snapshot, pod)))
    return [];
  const { state, lastState, restartCount } = containerStatusOf(pod, container) ?? {};
  const hasRestarted = Boolean(restartCount || lastState?.terminated);
  if (!hasRestarted && (state?.waiting || (!state && pod?.status?.phase === 'Pending'))) return [];
  const runs = !hasRestarted ? [false] : state?.terminated ? [false, true] : [true, false];
  return runs.map((previous) => ({ namespace, pod: name, container, previous }));
}

function mainContainerOf(pod: Pod): string | undefined {
  const names = present((pod.spec?.containers ?? []).map(({ name }) => name));
  return names.find((name) => name === 'manager') ?? names.find((name) => !SIDECAR.test(name)) ?? names[0];
}

const controllers = derived(() => new Map<string, Map<string | undefined, Pod[]>>());

/** A controller's pods, the working ones first, by node and under `undefined` all of them. */
const podsOf = (snapshot: Snapshot, { namespace, labels }: ControllerLogRequest) =>
  getOrAdd(controllers(snapshot), `${namespace} ${labels}`, () => {
    const selector = parseSelector(labels);
    const rank = (pod: Pod) => (isDeleting(pod) ? 2 : isReady(pod) ? 0 : 1);
    const pods = (selector ? snapshot.select(Pod, namespace, selector) : [])
      .filter((pod) => pod.status?.phase === 'Running' && !isOutOfReach(snapshot, pod))
      .sort((a, b) => rank(a) - rank(b));
    return new Map<string | undefined, Pod[]>(groupBy(pods, ({ spec }) => spec?.nodeName)).set(undefined, pods);
  });

/** A dump without a controller's pods may hold its log by Deployment, which a label mostly names. */
const deploymentsOf = ({ namespace, labels }: ControllerLogRequest): LogTarget[] =>
  (parseSelector(labels)?.matchExpressions ?? [])
    .flatMap(({ values = [] }) => values.slice(0, 1))
    .slice(0, 1)
    .map((pod) => ({ namespace, pod, container: '', previous: false }));

/** The logs that could answer a request: a container's runs, or a controller's replicas. */
export function targetsOf(snapshot: Snapshot, request: LogRequest): LogTarget[] {
  if (request.of === 'container')
    return runsOf(snapshot, request.pod.namespace ?? '', request.pod.name, request.container);
  const { namespace, node } = request;
  const pods = podsOf(snapshot, request).get(node) ?? [];
  if (pods.length === 0 && !node && snapshot.origin.source === 'dump' && !snapshot.knowsAll(Pod, { namespace }))
    return deploymentsOf(request);
  return pods.slice(0, MOST_REPLICAS).flatMap((pod) => {
    const container = request.container ?? mainContainerOf(pod);
    return container && !isConsole(container) ? { namespace, pod: pod.metadata.name, container, previous: false } : [];
  });
}
