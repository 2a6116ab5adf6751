import { ROUTE_KINDS } from '../../resources/kinds/gateway-api.js';
import type { Route } from '../../resources/kinds/gateway-api.js';
import { Ingress, Service } from '../../resources/kinds/network.js';
import { Deployment, StatefulSet } from '../../resources/kinds/workloads.js';
import { keyOf, pathOf } from '../../resources/object.js';
import type { KubeObject, ObjectRef } from '../../resources/object.js';
import { need } from '../../snapshot/needs.js';
import { derived } from '../../snapshot/snapshot.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { groupBy, unique, uniqueBy } from '../../support/collections.js';
import { nearest } from '../../support/words.js';

export const ENTRANCE_NEEDS = [Ingress, ...ROUTE_KINDS].map((kind) => need(kind));

/** A place where an object names a Service. */
export interface Reference {
  readonly from: KubeObject;
  readonly to: ObjectRef;
  readonly port?: string | number;
  /** The host name that it serves, or the variable that holds it. */
  readonly at?: string;
}

// Under another domain the name belongs to another cluster.
const CLUSTER_NAME = /^([a-z0-9-]+)\.([a-z0-9-]+)\.svc(?:\.(?:cluster|cozy)\.local)?\.?$/;

function serviceNamed(host: string): ObjectRef | undefined {
  const [, name, namespace] = CLUSTER_NAME.exec(host) ?? [];
  return name ? Service.ref(namespace, name) : undefined;
}

function ofIngress(from: Ingress): Reference[] {
  const { defaultBackend, rules = [] } = from.spec ?? {};
  const backends = rules.flatMap(({ host, http }) => (http?.paths ?? []).map(({ backend }) => ({ at: host, backend })));
  return [...backends, { at: undefined, backend: defaultBackend }].flatMap(({ at, backend }) => {
    const { name, port } = backend?.service ?? {};
    // AWS's controller keeps redirects in annotations, under a made-up Service name.
    if (!name || port?.name === 'use-annotation') return [];
    return { from, to: Service.ref(from.metadata.namespace, name), port: port?.number ?? port?.name, at };
  });
}

const ofRoute = (from: Route): Reference[] =>
  (from.spec?.rules ?? [])
    .flatMap(({ backendRefs = [] }) => backendRefs)
    .flatMap(({ group, kind = 'Service', namespace = from.metadata.namespace, name, port, weight }) =>
      name && !group && kind === 'Service' && weight !== 0
        ? { from, to: Service.ref(namespace, name), port, at: from.spec?.hostnames?.[0] }
        : [],
    );

const ofVariables = (from: Deployment | StatefulSet): Reference[] =>
  (from.spec?.template?.spec?.containers ?? [])
    .flatMap(({ env = [] }) => env)
    .flatMap(({ name, value = '' }) => {
      const [, host = '', port] = /^([a-z][a-z0-9.-]*):(\d+)$/.exec(value) ?? [];
      const to = /^(?!localhost$)[a-z0-9-]+$/.test(host)
        ? Service.ref(from.metadata.namespace, host)
        : serviceNamed(host);
      return to ? { from, to, port: Number(port), at: name } : [];
    });

const isRoute = (object: KubeObject): object is Route => ROUTE_KINDS.some((kind) => kind.is(object));
export const isWorkload = (object: KubeObject): object is Deployment | StatefulSet =>
  Deployment.is(object) || StatefulSet.is(object);

function referencesOf(from: KubeObject): Reference[] {
  if (Ingress.is(from)) return ofIngress(from);
  if (isRoute(from)) return ofRoute(from);
  if (isWorkload(from)) return from.spec?.replicas === 0 ? [] : ofVariables(from);
  const to = Service.is(from) && from.spec?.type === 'ExternalName' && serviceNamed(from.spec.externalName ?? '');
  return to ? [{ from, to }] : [];
}

/** The Ingresses and routes, through which requests come in from outside. */
export const entrancesIn = derived((snapshot) => ENTRANCE_NEEDS.flatMap(({ kind }) => snapshot.all(kind)));

const entrancesByService = derived((snapshot) =>
  groupBy(entrancesIn(snapshot).flatMap(referencesOf), ({ to }) => keyOf(to)),
);

export const entrancesTo = (snapshot: Snapshot, service: Service): KubeObject[] =>
  unique((entrancesByService(snapshot).get(keyOf(service)) ?? []).map(({ from }) => from));

/** A reference to a Service that does not exist, or that lacks the port. */
export interface DanglingReference extends Reference {
  /** The Service, if only the port is wrong. */
  readonly service?: Service;
  /** The name of a Service that it may have been meant for. */
  readonly similar?: string;
}

const offers = ({ spec }: Service, port: Reference['port']) =>
  port === undefined || (spec?.ports ?? []).some((one) => one.port === port || one.name === port);

function similarTo({ from, to, port }: Reference, snapshot: Snapshot): string | undefined {
  const names = snapshot
    .inNamespace(Service, to.namespace)
    .filter((one) => one !== from && offers(one, port))
    .map(({ metadata }) => metadata.name);
  return nearest(to.name, names, 1)[0] ?? names.find((name) => to.name.startsWith(name));
}

function danglingOf(reference: Reference, snapshot: Snapshot): DanglingReference | undefined {
  const { from, to, port } = reference;
  const service = snapshot.get(Service, to.namespace, to.name);
  if (service) {
    // Both only give a name its addresses, so a client may dial any port.
    const isOnlyName =
      service.spec?.type === 'ExternalName' || (isWorkload(from) && service.spec?.clusterIP === 'None');
    return isOnlyName || offers(service, port) ? undefined : { ...reference, service };
  }
  if (!snapshot.isMissing(Service, to.namespace, to.name)) return undefined;
  const similar = similarTo(reference, snapshot);
  // Programs carry the addresses of optional parts, so a variable counts only when it looks like a slip.
  return similar || !isWorkload(from) ? { ...reference, similar } : undefined;
}

export const danglingReferencesOf = (snapshot: Snapshot, from: KubeObject): DanglingReference[] =>
  uniqueBy(referencesOf(from), ({ to, port }) => `${keyOf(to)}:${port}`).flatMap(
    (one) => danglingOf(one, snapshot) ?? [],
  );

/** Cozystack publishes KubeVirt's export proxy by default, under a name that KubeVirt does not give its Service. */
export const isShippedDangling = (entrance: KubeObject): boolean => pathOf(entrance) === 'cozy-kubevirt/vm-exportproxy';
