import type { ObjectRef } from '../resources/object.js';

/** The end of a container's log, and of its previous run if it has restarted. */
export interface ContainerLogRequest {
  readonly of: 'container';
  readonly pod: ObjectRef;
  readonly container: string;
}

/** The lines about one object in the log of its controller: the leader, or the agent on a node. */
export interface ControllerLogRequest {
  readonly of: 'controller';
  readonly namespace: string;
  /** A label selector, in text form, for the controller's pods. The check must declare that it reads them. */
  readonly labels: string;
  readonly container?: string;
  readonly node?: string;
  readonly about: ObjectRef;
}

export type LogRequest = ContainerLogRequest | ControllerLogRequest;

/** One run of one container. */
export interface LogTarget {
  readonly namespace: string;
  readonly pod: string;
  /** Empty where a dump knows only the Deployment, which `pod` then names. */
  readonly container: string;
  readonly previous: boolean;
}

/** A log request as a source gets it, with the pods chosen. */
export interface LogOrder {
  readonly of: LogRequest['of'];
  /** A container's runs, or a controller's replicas. Of replicas, the leader's log is enough. */
  readonly targets: readonly LogTarget[];
  /** It changes when the fault does, and the log is then worth reading again. */
  readonly fault: string;
}

/** A GET through the API server's proxy. The reply is Prometheus text, or the JSON of an instant query. */
export interface MetricsRequest {
  readonly of: 'pod' | 'service';
  readonly namespace: string;
  readonly name: string;
  /** A number. A Service's port may also be named. */
  readonly port: number | string;
  /** By default `http`. */
  readonly scheme?: 'http' | 'https';
  /** By default `/metrics`. */
  readonly path?: string;
  readonly query?: Readonly<Record<string, string>>;
  /** The metrics to keep, by exact name or as `prefix*`. Results of a query that have no name are always kept. */
  readonly families: readonly string[];
}

// A VM's serial console, where cloud-init prints keys and passwords.
export const isConsole = (container: string): boolean => container === 'guest-console-log';

export const logKey = ({ namespace, pod, container, previous }: LogTarget): string =>
  `${namespace}/${pod}/${container}${previous ? '.previous' : ''}`;

export const scrapeKey = ({ of, namespace, name, port, scheme, path, query }: MetricsRequest): string =>
  JSON.stringify([of, namespace, name, String(port), scheme ?? 'http', path ?? '/metrics', query ?? {}]);

export const isAmong = (families: readonly string[], name: string): boolean =>
  families.some((family) => (family.endsWith('*') ? name.startsWith(family.slice(0, -1)) : name === family));
