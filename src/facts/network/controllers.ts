import type { Controller } from '../applications/operators.js';

export const CERT_MANAGER: Controller = {
  name: 'cert-manager',
  namespace: 'cozy-cert-manager',
  labels: 'app.kubernetes.io/name=cert-manager,app.kubernetes.io/component=controller',
  container: 'cert-manager-controller',
};

export const METALLB: Controller = {
  name: "MetalLB's controller",
  namespace: 'cozy-metallb',
  labels: 'app.kubernetes.io/component=controller',
  container: 'controller',
};

export const KUBE_OVN: Controller = {
  name: 'kube-ovn-controller',
  namespace: 'cozy-kubeovn',
  labels: 'app=kube-ovn-controller',
  container: 'kube-ovn-controller',
};

export const CILIUM_OPERATOR: Controller = {
  name: 'cilium-operator',
  namespace: 'cozy-cilium',
  labels: 'io.cilium/app=operator',
  container: 'cilium-operator',
};

/** The agents that wire up a pod, one of each on every node. */
export const CNI_AGENTS: readonly Controller[] = [
  { name: 'kube-ovn-cni', namespace: 'cozy-kubeovn', labels: 'app=kube-ovn-cni', container: 'cni-server' },
  { name: 'cilium', namespace: 'cozy-cilium', labels: 'k8s-app=cilium', container: 'cilium-agent' },
  { name: 'Multus', namespace: 'cozy-multus', labels: 'app=multus', container: 'kube-multus' },
];
