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
