import type { Pod } from '../../resources/kinds/workloads.js';
import { refOf } from '../../resources/object.js';
import type { Referent } from '../../resources/object.js';
import type { ContainerLogRequest, ControllerLogRequest } from '../../snapshot/evidence-requests.js';
import type { Controller } from '../applications/operators.js';

export const logAbout = (object: Referent, { namespace, labels, container }: Controller): ControllerLogRequest => ({
  of: 'controller',
  namespace,
  labels,
  container,
  about: refOf(object),
});

/** A pod that has not started has no log. */
export const logOfMember = (pod: Pod | undefined, container: string): ContainerLogRequest | undefined =>
  pod && pod.status?.phase !== 'Pending' ? { of: 'container', pod: refOf(pod), container } : undefined;
