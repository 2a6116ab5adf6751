import { defineKind } from '../kind.js';
import type { ObjectOf } from '../kind.js';
import { CONDITION, status } from '../object.js';
import { number, open, text } from '../shape.js';

const V1 = 'gateway.networking.k8s.io/v1';
const REFERENCE = { group: text, kind: text, namespace: text, name: text, sectionName: text, port: number } as const;

export const GatewayClass = defineKind({
  apiVersion: V1,
  kind: 'GatewayClass',
  plural: 'gatewayclasses',
  clusterScoped: true,
});

export const Gateway = defineKind({
  apiVersion: V1,
  kind: 'Gateway',
  plural: 'gateways',
  fields: {
    spec: { gatewayClassName: text, listeners: [{ name: text, tls: { certificateRefs: [REFERENCE] } }] },
    status: status({ listeners: [open({ name: text, conditions: [CONDITION] })] }),
  },
});
export type Gateway = ObjectOf<typeof Gateway>;

const route = (apiVersion: string, kind: string) =>
  defineKind({
    apiVersion,
    kind,
    plural: `${kind.toLowerCase()}s`,
    fields: {
      spec: {
        hostnames: [text],
        parentRefs: [REFERENCE],
        rules: [{ backendRefs: [{ ...REFERENCE, weight: number }] }],
      },
      status: status({ parents: [open({ parentRef: REFERENCE, conditions: [CONDITION] })] }),
    },
  });

export const HTTPRoute = route(V1, 'HTTPRoute');
export const ROUTE_KINDS = [HTTPRoute, route(V1, 'GRPCRoute'), route(`${V1}alpha2`, 'TLSRoute')];
export type Route = ObjectOf<typeof HTTPRoute>;
