import type { Service } from '../../resources/kinds/network.js';
import type { Pod } from '../../resources/kinds/workloads.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { servicesOf } from './services.js';

type ServicePort = NonNullable<NonNullable<Service['spec']>['ports']>[number];

export interface PodPort {
  readonly name?: string;
  readonly number: number;
  readonly protocol: string;
}

/** A port of a Service that leads to none of its pods' ports. */
export interface DeadPort {
  readonly index: number;
  readonly port: ServicePort;
  readonly target: string | number;
  readonly protocol: string;
  readonly wrong: 'protocol' | 'targetPort';
  /** The port that it was most likely meant for. */
  readonly meant?: PodPort;
}

export const FOR_MONITORING = /metric|prom|monitor|exporter|health|probe|pprof|debug|telemetry/i;

const containersOf = ({ spec }: Pod) => [...(spec?.containers ?? []), ...(spec?.initContainers ?? [])];

export const portsOf = (pod: Pod): PodPort[] =>
  containersOf(pod)
    .flatMap(({ ports = [] }) => ports)
    .flatMap(({ name, containerPort, protocol = 'TCP' }) =>
      containerPort ? { name, number: containerPort, protocol } : [],
    );

const probedPortsOf = (pod: Pod) =>
  containersOf(pod)
    .flatMap(({ readinessProbe, livenessProbe }) => [readinessProbe, livenessProbe])
    .flatMap((probe) => probe?.httpGet?.port ?? probe?.tcpSocket?.port ?? []);

const targetOf = ({ targetPort, port = 0 }: ServicePort) => targetPort ?? port;
const protocolOf = ({ protocol = 'TCP' }: ServicePort) => protocol;
const aimsAt = (port: ServicePort, { name, number }: PodPort) => [name, number].includes(targetOf(port));
const reaches = (port: ServicePort, podPort: PodPort) => aimsAt(port, podPort) && protocolOf(port) === podPort.protocol;

/**
 * A program may listen on ports that its pod does not declare. So a number counts as wrong only when the pod declares
 * a port in its place that no Service leads to.
 */
export function deadPortsOf(snapshot: Snapshot, service: Service, pods: readonly Pod[]): DeadPort[] {
  const ports = service.spec?.ports ?? [];
  const declared = pods.flatMap(portsOf);
  const unmatched = ports.filter((port) => !declared.some((one) => reaches(port, one)));
  const [pod] = pods;
  if (!pod || unmatched.length === 0) return [];
  const published = servicesOf(snapshot, pod).flatMap(({ spec }) => spec?.ports ?? []);
  const unserved = portsOf(pod).filter(
    (one) => !FOR_MONITORING.test(one.name ?? '') && !published.some((port) => reaches(port, one)),
  );
  return unmatched.flatMap((port): DeadPort | [] => {
    const target = targetOf(port);
    if (FOR_MONITORING.test(`${port.name} ${target}`)) return [];
    const dead = { index: ports.indexOf(port), port, target, protocol: protocolOf(port) };
    const namesake = declared.find((one) => aimsAt(port, one));
    // DNS and the like are published twice, and often declared once.
    if (namesake)
      return ports.some((other) => reaches(other, namesake)) ? [] : { ...dead, wrong: 'protocol', meant: namesake };
    const candidates = unserved.filter(({ protocol }) => protocol === dead.protocol);
    const isOnlyPair = ports.length === 1 && declared.every(({ number }) => number === candidates[0]?.number);
    const meant =
      candidates.find(({ name, number }) => number === port.port || (name !== undefined && name === port.name)) ??
      (isOnlyPair ? candidates[0] : undefined);
    // Charts publish the named ports of optional features, which do no harm beside ports that work.
    const isWrong = meant
      ? !probedPortsOf(pod).includes(target)
      : typeof target === 'string' && unmatched.length === ports.length;
    return isWrong ? { ...dead, wrong: 'targetPort', meant } : [];
  });
}
