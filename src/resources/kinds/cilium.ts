import { defineKind } from '../kind.js';
import { RELEASE_NAMESPACE } from '../labels.js';

export const CILIUM_POLICY_KINDS = [
  defineKind({ apiVersion: 'cilium.io/v2', kind: 'CiliumNetworkPolicy', plural: 'ciliumnetworkpolicies' }),
  defineKind({
    apiVersion: 'cilium.io/v2',
    kind: 'CiliumClusterwideNetworkPolicy',
    plural: 'ciliumclusterwidenetworkpolicies',
    clusterScoped: true,
    tenantOf: ({ metadata }) => metadata.labels?.[RELEASE_NAMESPACE],
  }),
];
