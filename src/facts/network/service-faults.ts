import { conditionOf, isReady } from '../../resources/conditions.js';
import { APIService } from '../../resources/kinds/cluster.js';
import { Service } from '../../resources/kinds/network.js';
import { DaemonSet, Pod } from '../../resources/kinds/workloads.js';
import { keyOf } from '../../resources/object.js';
import { isLauncher } from '../../resources/pods.js';
import type { StringMap } from '../../resources/shape.js';
import { releaseOf } from '../../snapshot/relations.js';
import { derived } from '../../snapshot/snapshot.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { latest } from '../../support/time.js';
import { isStoppedByMigration } from '../cluster/planned-stops.js';
import { webhookConfigurations } from '../cluster/webhook-faults.js';
import { isLive } from '../pods/workloads.js';
import { entrancesTo } from './references.js';
import { deadPortsOf, FOR_MONITORING } from './service-ports.js';
import type { DeadPort } from './service-ports.js';
import { intendedPodOf, leaderlessMembers, selectsByRole, selectsMachines } from './service-selection.js';
import { controllersBehind, lastChangeOf, podsSelectedBy, readyEndpointsIn, selectorOf, slicesOf } from './services.js';
import type { Controller } from './services.js';

type Fault =
  | { readonly is: 'leaderless'; readonly key: string; readonly role: string; readonly members: readonly Pod[] }
  | { readonly is: 'selector'; readonly selector: StringMap; readonly intended?: Pod }
  | { readonly is: 'stopped'; readonly workload: Controller }
  | { readonly is: 'ports'; readonly dead: readonly [DeadPort, ...DeadPort[]]; readonly pod: Pod }
  | { readonly is: 'endpoints'; readonly ready: readonly Pod[] };

/** Why a Service leads nowhere. Pods that it selects and that are not ready are a fault of their own. */
export type ServiceFault = Fault & { readonly since?: string };

const calledByApiServer = derived((snapshot) => {
  const webhooks = webhookConfigurations(snapshot).flatMap(({ webhooks = [] }) => webhooks);
  const targets = [
    ...webhooks.map(({ failurePolicy, clientConfig }) =>
      failurePolicy === 'Ignore' ? undefined : clientConfig?.service,
    ),
    ...snapshot.all(APIService).map(({ spec }) => spec?.service),
  ];
  return new Set(targets.flatMap((one) => (one?.name ? keyOf(Service.ref(one.namespace, one.name)) : [])));
});

/** An operator writes selector and ports from the same source as the pods, and stops its workloads on purpose. */
const isOperators = ({ metadata }: Service | Controller) => (metadata.ownerReferences ?? []).length > 0;

const onlyMonitors = ({ metadata, spec }: Service) =>
  /(metrics|exporter)(-service|-svc)?$/.test(metadata.name) ||
  (spec?.ports?.length !== 0 && spec?.ports?.every(({ name = '' }) => FOR_MONITORING.test(name)));

const lastChangeAmong = (pods: readonly Pod[]) =>
  latest(pods.flatMap((pod) => [pod.metadata.creationTimestamp, conditionOf(pod, 'Ready')?.lastTransitionTime]));

/** For a workload without replicas. */
export const isMeantToRest = (snapshot: Snapshot, workload: Controller): boolean =>
  isOperators(workload) ||
  releaseOf(snapshot, workload)?.spec?.values?.replicas === 0 ||
  isStoppedByMigration(snapshot, workload);

function stoppedFault(
  snapshot: Snapshot,
  service: Service,
  workloads: readonly Controller[],
): ServiceFault | undefined {
  const [workload] = workloads;
  if (!workload || workloads.some((one) => DaemonSet.is(one) || one.spec?.replicas !== 0)) return undefined;

  // The finding on the webhook or the API says the same, and what it costs.
  return isMeantToRest(snapshot, workload) || calledByApiServer(snapshot).has(keyOf(service))
    ? undefined
    : { is: 'stopped', workload };
}

function faultWithoutPods(snapshot: Snapshot, service: Service, selector: StringMap): ServiceFault | undefined {
  const leaderless = leaderlessMembers(snapshot, service, selector);
  if (leaderless) return { is: 'leaderless', ...leaderless, since: lastChangeAmong(leaderless.members) };
  if (isOperators(service) || selectsByRole(selector)) return undefined;
  const workloads = controllersBehind(snapshot, service);
  if (workloads.length > 0) return stoppedFault(snapshot, service, workloads);
  const intended = intendedPodOf(snapshot, service, selector);
  if (!intended && entrancesTo(snapshot, service).length === 0) return undefined;
  return { is: 'selector', selector, intended, since: intended?.metadata.creationTimestamp };
}

function faultWithPods(snapshot: Snapshot, service: Service, pods: readonly Pod[]): ServiceFault | undefined {
  const [pod] = pods;
  if (!pod || isLauncher(pod)) return undefined;
  const hasOwnPorts = !isOperators(service) && service.spec?.clusterIP !== 'None';
  const [dead, ...more] = hasOwnPorts ? deadPortsOf(snapshot, service, pods) : [];
  if (dead) return { is: 'ports', dead: [dead, ...more], pod };
  const slices = slicesOf(snapshot, service.metadata.namespace, service.metadata.name);
  const ready = pods.filter(isReady);
  return ready.length > 0 && slices.length > 0 && readyEndpointsIn(slices) === 0
    ? { is: 'endpoints', ready, since: lastChangeAmong(ready) }
    : undefined;
}

export function faultOfService(snapshot: Snapshot, service: Service): ServiceFault | undefined {
  const { namespace, name, creationTimestamp } = service.metadata;
  const selector = selectorOf(service);
  if (!selector || selectsMachines(selector) || onlyMonitors(service)) return undefined;
  if (!snapshot.knowsAll(Pod, { namespace })) return undefined;
  const pods = podsSelectedBy(snapshot, service);
  const fault =
    pods.length > 0
      ? faultWithPods(snapshot, service, pods.filter(isLive))
      : faultWithoutPods(snapshot, service, selector);
  // None of these faults is dated. It is no older than the last change of what it involves.
  return (
    fault && {
      ...fault,
      since: latest([fault.since, creationTimestamp, lastChangeOf(slicesOf(snapshot, namespace, name))]),
    }
  );
}

/** The keys of the stopped workloads whose Service, webhook or API has a fault that names them. */
export const stoppedBehindServices = derived(
  (snapshot) =>
    new Set(
      snapshot
        .all(Service)
        .filter((one) => calledByApiServer(snapshot).has(keyOf(one)) || faultOfService(snapshot, one)?.is === 'stopped')
        .flatMap((service) => controllersBehind(snapshot, service).map(keyOf)),
    ),
);
