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
