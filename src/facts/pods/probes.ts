import type { Event } from '../../resources/kinds/core.js';
import type { Container } from '../../resources/kinds/pod-spec.js';
import type { ContainerStatus, Pod } from '../../resources/kinds/workloads.js';
import { containerOf, lastExitOf } from '../../resources/pods.js';
import { lastSeen, warningsAbout } from '../../snapshot/events.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { present, unique } from '../../support/collections.js';
import { earliest, formatDuration, MINUTE, parseTime, SECOND } from '../../support/time.js';
import { listOf } from '../../support/words.js';

const KINDS = ['startup', 'liveness', 'readiness'] as const;
type ProbeKind = (typeof KINDS)[number];
type Probe = NonNullable<Container['livenessProbe']>;

export interface ProbeFailure {
  readonly kind: ProbeKind;
  /** What is wrong with the probe itself. Without one, the container may well deserve to fail it. */
  readonly flaw?: 'port' | 'protocol' | 'timing';
  /** Follows "its liveness probe": `asks port 81, but the container declares only 80`. */
  readonly clause: string;
  /** The probe's latest answer, and its first if that was another. */
  readonly facts: readonly string[];
  /** The container at first took no connection, and now gives an answer that fails. */
  readonly hasChanged: boolean;
  readonly failures: number;
  readonly since?: string;
}

const NO_CONNECTION = /connection refused|failed to connect|dial tcp .*i\/o timeout|Can't connect/;
const WRONG_PROTOCOL =
  /malformed HTTP|HTTP response to HTTPS client|HTTP request to an HTTPS|does not look like a TLS|not implement the grpc health|server preface/;
// The kubelet sends one event in five minutes about a pod that has had many.
const EVENT_DELAY = 6 * MINUTE;
const KILLED = [137, 143];

const probeOf = (container: Container | undefined, kind: ProbeKind) => container?.[`${kind}Probe`];
const timesOf = (event: Event) => event.series?.count ?? event.count ?? 1;

function portOf(probe: Probe | undefined, container: Container | undefined) {
  const port = probe?.httpGet?.port ?? probe?.tcpSocket?.port ?? probe?.grpc?.port;
  return container?.ports?.find(({ name }) => name !== undefined && name === port)?.containerPort ?? port;
}

const protocolOf = (probe: Probe | undefined) =>
  probe?.httpGet ? (probe.httpGet.scheme ?? 'HTTP') : probe?.grpc ? 'gRPC' : undefined;

/** In milliseconds: the earliest and the latest that a container which never answers is stopped. */
function patienceOf({ initialDelaySeconds = 0, periodSeconds = 10, failureThreshold = 3 }: Probe = {}) {
  const most = (initialDelaySeconds + periodSeconds * failureThreshold) * SECOND;
  return { least: most - periodSeconds * SECOND, most, failureThreshold };
}

function wrongTarget(container: Container | undefined, kind: ProbeKind, message: string) {
  const probe = probeOf(container, kind);
  const port = portOf(probe, container);
  const others = KINDS.filter((other) => other !== kind && portOf(probeOf(container, other), container) === port);
  const declared = present((container?.ports ?? []).map(({ containerPort }) => containerPort));
  if (WRONG_PROTOCOL.test(message)) {
    const used = protocolOf(probe);
    const right = others.find((other) => (protocolOf(probeOf(container, other)) ?? used) !== used);
    const hint = right ? ` (the ${right} probe uses ${protocolOf(probeOf(container, right))})` : '';
    const clause = `${used ? `speaks ${used} to port ${port}, which` : 'asks a port that'} answers in another protocol${hint}`;
    return { flaw: 'protocol', clause } as const;
  }
  if (typeof port === 'string' && !/^\d+$/.test(port) && /errored/.test(message))
    return { flaw: 'port', clause: `asks for a port named ${port}, which the container does not have` } as const;
  // Many programs answer probes on a port that they do not declare, and then all their probes use it.
  if (!port || !NO_CONNECTION.test(message) || others.length > 0 || declared.length === 0) return undefined;
  if (declared.includes(Number(port))) return undefined;
  const clause = `gets no answer on port ${port}, and the container declares only ${listOf(declared.map(String))}`;
  return { flaw: 'port', clause } as const;
}

function failuresOf(snapshot: Snapshot, pod: Pod, container: string | undefined, kind: ProbeKind): Event[] {
  return warningsAbout(snapshot, pod, 'Unhealthy').filter(({ message = '', involvedObject }) => {
    const about = /\{(.*)\}/.exec(involvedObject?.fieldPath ?? '')?.[1] ?? container;
    return about === container && message.toLowerCase().startsWith(`${kind} probe`);
  });
}

function failureOf(events: readonly Event[], kind: ProbeKind, container: Container | undefined): ProbeFailure {
  const [latest = '', ...earlier] = unique(events.map(({ message = '' }) => message.trim()));
  const first = earlier.at(-1);
  return {
    kind,
    ...(wrongTarget(container, kind, latest) ?? { clause: 'fails' }),
    facts: present([latest, first && `At first: ${first}`]),
    hasChanged: NO_CONNECTION.test(first ?? '') && !NO_CONNECTION.test(latest),
    failures: events.reduce((sum, event) => sum + timesOf(event), 0),
    since: earliest(events.map((event) => event.firstTimestamp ?? event.eventTime ?? lastSeen(event))),
  };
}

/** The probe that keeps a running container from being ready. */
export function failingProbe(snapshot: Snapshot, pod: Pod, status: ContainerStatus): ProbeFailure | undefined {
  const kind = status.started === false && probeOf(containerOf(pod, status.name), 'startup') ? 'startup' : 'readiness';
  const events = failuresOf(snapshot, pod, status.name, kind);
  return events.length > 0 ? failureOf(events, kind, containerOf(pod, status.name)) : undefined;
}

function killedBy(kind: ProbeKind, snapshot: Snapshot, pod: Pod, status: ContainerStatus): ProbeFailure | undefined {
  const exit = lastExitOf(status);
  const ended = parseTime(exit?.finishedAt) ?? NaN;
  const ranFor = ended - (parseTime(exit?.startedAt) ?? NaN);
  const events = failuresOf(snapshot, pod, status.name, kind);
  const [latest] = events;
  if (!latest || !((parseTime(lastSeen(latest)) ?? NaN) >= ended - EVENT_DELAY)) return undefined;
  const container = containerOf(pod, status.name);
  const { least, most, failureThreshold } = patienceOf(probeOf(container, kind));
  const failure = failureOf(events, kind, container);
  // A container that ends by itself fails its probes too, but less often or sooner than a kill takes.
  const wasKilled = KILLED.includes(exit?.exitCode ?? 0) || (failure.failures >= failureThreshold && ranFor >= least);
  if (!wasKilled) return undefined;
  const stopping = (pod.spec?.terminationGracePeriodSeconds ?? 30) * SECOND;
  // A liveness probe begins only once the startup probe has passed, so then the container had started.
  const hadStarted = kind === 'liveness' && probeOf(container, 'startup') !== undefined;
  const neverAnswered = NO_CONNECTION.test(events.at(-1)?.message ?? '') && ranFor <= 2 * most + stopping;
  if (failure.flaw || hadStarted || !neverAnswered || !probeOf(container, kind)) return failure;
  return {
    ...failure,
    flaw: 'timing',
    clause: `stops it too soon, ${formatDuration(most)} after it starts and before it answers`,
  };
}

/**
 * The probe for which the kubelet last stopped a container. The kubelet's own Killing event is not a warning, and
 * reading those would take a second pass over all events, so the kill is told from the failures and the exit.
 */
export function killingProbe(snapshot: Snapshot, pod: Pod, status: ContainerStatus): ProbeFailure | undefined {
  if (lastExitOf(status)?.reason === 'OOMKilled') return undefined;
  return killedBy('liveness', snapshot, pod, status) ?? killedBy('startup', snapshot, pod, status);
}
