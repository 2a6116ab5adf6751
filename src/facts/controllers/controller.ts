import { refOf } from '../../resources/object.js';
import type { Referent } from '../../resources/object.js';
import type { ControllerLogRequest } from '../../snapshot/evidence-requests.js';
import type { Controller } from '../applications/operators.js';

export const logAbout = (object: Referent, { namespace, labels, container }: Controller): ControllerLogRequest => ({
  of: 'controller',
  namespace,
  labels,
  container,
  about: refOf(object),
});
