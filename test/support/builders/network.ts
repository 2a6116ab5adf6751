import { HTTPRoute } from '../../../src/resources/kinds/gateway-api.js';
import { Ingress } from '../../../src/resources/kinds/network.js';
import { object } from './object.js';
import type { Raw } from './object.js';

export const ingressTo = (path: string, name: string, port: Raw = { number: 80 }, ...patches: Raw[]) =>
  object(
    Ingress,
    path,
    { spec: { rules: [{ host: 'example.org', http: { paths: [{ backend: { service: { name, port } } }] } }] } },
    ...patches,
  );

export const routeTo = (path: string, backend: Raw, ...patches: Raw[]) =>
  object(
    HTTPRoute,
    path,
    { spec: { parentRefs: [{ name: 'edge' }], rules: [{ backendRefs: [backend] }] } },
    ...patches,
  );
