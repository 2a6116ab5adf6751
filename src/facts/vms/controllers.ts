import { Pod } from '../../resources/kinds/workloads.js';
import { refOf } from '../../resources/object.js';
import type { KubeObject } from '../../resources/object.js';
import type { ControllerLogRequest } from '../../snapshot/evidence-requests.js';
import { need } from '../../snapshot/needs.js';
import type { Need } from '../../snapshot/needs.js';
import type { Controller } from '../applications/operators.js';

export const CDI_NAMESPACE = 'cozy-kubevirt-cdi';

const component = (namespace: string, label: string) => (name: string) =>
  ({ name, namespace, labels: `${label}=${name}`, container: name }) satisfies Controller;
const ofKubeVirt = component('cozy-kubevirt', 'kubevirt.io');
const ofCdi = component(CDI_NAMESPACE, 'cdi.kubevirt.io');

export const VIRT_OPERATOR = ofKubeVirt('virt-operator');
export const VIRT_CONTROLLER = ofKubeVirt('virt-controller');
/** One on each node. It owns an instance from the moment that its launcher runs. */
export const VIRT_HANDLER = ofKubeVirt('virt-handler');
export const CDI_OPERATOR = ofCdi('cdi-operator');
export const CDI_CONTROLLER = ofCdi('cdi-deployment');

export const podsOfController = ({ namespace, labels }: Controller): Need => need(Pod, { namespace, labels });

/** The lines about an object in a controller's log. A launcher's log is never asked for: it may hold the guest's console. */
export const linesOf = (
  { namespace, labels, container }: Controller,
  about: KubeObject,
  node?: string,
): ControllerLogRequest => ({ of: 'controller', namespace, labels, container, node, about: refOf(about) });
