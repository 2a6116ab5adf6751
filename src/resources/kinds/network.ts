import { defineKind } from '../kind.js';
import type { ObjectOf } from '../kind.js';
import { status } from '../object.js';
import { flag, labels, number, scalar, text } from '../shape.js';

export const Service = defineKind({
  apiVersion: 'v1',
  kind: 'Service',
  plural: 'services',
  fields: {
    spec: {
      type: text,
      selector: labels,
      clusterIP: text,
      externalIPs: [text],
      externalName: text,
      ipFamilies: [text],
      loadBalancerIP: text,
      loadBalancerClass: text,
      ports: [{ name: text, port: number, protocol: text, targetPort: scalar }],
    },
    status: status({ loadBalancer: { ingress: [{ ip: text, hostname: text }] } }),
  },
});
export type Service = ObjectOf<typeof Service>;

export const EndpointSlice = defineKind({
  apiVersion: 'discovery.k8s.io/v1',
  kind: 'EndpointSlice',
  plural: 'endpointslices',
  fields: { endpoints: [{ conditions: { ready: flag }, nodeName: text, targetRef: { kind: text, name: text } }] },
});
export type EndpointSlice = ObjectOf<typeof EndpointSlice>;

const INGRESS_BACKEND = { service: { name: text, port: { name: text, number } } } as const;

export const Ingress = defineKind({
  apiVersion: 'networking.k8s.io/v1',
  kind: 'Ingress',
  plural: 'ingresses',
  fields: {
    spec: {
      ingressClassName: text,
      defaultBackend: INGRESS_BACKEND,
      rules: [{ host: text, http: { paths: [{ backend: INGRESS_BACKEND }] } }],
    },
  },
});
export type Ingress = ObjectOf<typeof Ingress>;
