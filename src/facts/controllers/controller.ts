import { Pod } from '../../resources/kinds/workloads.js';
import { refOf } from '../../resources/object.js';
import type { Referent } from '../../resources/object.js';
import type { ControllerLogRequest } from '../../snapshot/evidence-requests.js';
import { need } from '../../snapshot/needs.js';
import type { Need } from '../../snapshot/needs.js';
import type { Controller } from '../applications/operators.js';

export const podsOfController = ({ namespace, labels }: Controller): Need => need(Pod, { namespace, labels });

/** The lines about an object in a controller's log, or in that of its agent on a node. */
export const logAbout = (
  object: Referent,
  { namespace, labels, container }: Controller,
  node?: string,
): ControllerLogRequest => ({
  of: 'controller',
  namespace,
  labels,
  container,
  node,
  about: refOf(object),
});
