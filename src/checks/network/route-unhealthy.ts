import { CILIUM_OPERATOR } from '../../facts/network/controllers.js';
import { isShippedDangling } from '../../facts/network/references.js';
import { step } from '../../remedies/step.js';
import { routeHealth } from '../../resources/gateway-health.js';
import { resting } from '../../resources/health.js';
import { Gateway, ROUTE_KINDS } from '../../resources/kinds/gateway-api.js';
import { nameOf } from '../../resources/object.js';
import { findingsOn } from '../../verdicts/verdict.js';
import { statusCheck } from '../status.js';

/** By the reasons that the Gateway API defines. */
const ADVICE: readonly (readonly [RegExp, string])[] = [
  [/NotAllowedByListeners/, "Have the Gateway's allowedRoutes admit the namespace of"],
  [/NoMatchingListenerHostname/, 'Give the Gateway a listener for the host names of'],
  [/NoMatchingParent/, 'Name a Gateway and a listener that exist in the parentRefs of'],
  [/RefNotPermitted/, "Add a ReferenceGrant to the backend's namespace for"],
];

export const routeUnhealthy = statusCheck({
  id: 'route-unhealthy',
  area: 'cluster',
  title: 'A Gateway refuses a route',
  explanation: {
    detects:
      'An HTTPRoute, GRPCRoute or TLSRoute that one of its Gateways does not accept, or whose backends it cannot use.',
    why: 'Requests for its host names get 404 or 500, while the application behind it reads Ready.',
    lookAlikes: 'A new route whose listener is still being added, and conditions about an earlier spec.',
    remedy:
      "Make the route's parent, host names and namespace agree with the Gateway's listeners, or restore its backend.",
    never: "Do not open a Gateway's allowedRoutes to all namespaces: any tenant could then take over its host names.",
  },
  kinds: ROUTE_KINDS,
  severity: 'warning',
  grace: '15m',
  controller: CILIUM_OPERATOR,
  health: (route) => (isShippedDangling(route) ? resting('shipped without its backend') : routeHealth(route)),
  cure: (route, { message }) =>
    ADVICE.map(([reason, advice]) => reason.test(message) && step(`${advice} ${nameOf(route)}.`)),
  adds: (route, { message }) => ({
    causes: message.startsWith('ResolvedRefs')
      ? [findingsOn(route, 'service-missing')]
      : (route.spec?.parentRefs ?? []).map(
          ({ namespace = route.metadata.namespace, name }) => name && findingsOn(Gateway.ref(namespace, name)),
        ),
  }),
});
