import { refOf } from '../../resources/object.js';
import type { Referent } from '../../resources/object.js';
import type { ControllerLogRequest } from '../../snapshot/evidence-requests.js';

/** Where Cozystack's charts run a controller. */
export interface Controller extends Pick<ControllerLogRequest, 'namespace' | 'labels' | 'container'> {
  /** As a sentence names it. */
  readonly name: string;
}

export const logAbout = (object: Referent, { namespace, labels, container }: Controller): ControllerLogRequest => ({
  of: 'controller',
  namespace,
  labels,
  container,
  about: refOf(object),
});
