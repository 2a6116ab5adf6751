import { CILIUM_OPERATOR } from '../../facts/network/controllers.js';
import { certificateWriting } from '../../facts/network/mounted-certificates.js';
import { gatewayHealth } from '../../resources/gateway-health.js';
import { Certificate } from '../../resources/kinds/certificates.js';
import { Gateway, GatewayClass } from '../../resources/kinds/gateway-api.js';
import { Service } from '../../resources/kinds/network.js';
import { need } from '../../snapshot/needs.js';
import { findingsOn } from '../../verdicts/verdict.js';
import { statusCheck } from '../status.js';

export const gatewayUnhealthy = statusCheck<Gateway>({
  id: 'gateway-unhealthy',
  area: 'cluster',
  title: 'A Gateway or its class is not serving',
  explanation: {
    detects:
      'A Gateway, one of its listeners or a GatewayClass that is not accepted, not programmed, in conflict or refers to something missing, or that no controller takes up.',
    why: 'The routes that attach there get no traffic, while the applications behind them read Ready.',
    lookAlikes: 'A new listener that waits for its certificate, and conditions about an earlier spec.',
    remedy: "Repair what it waits for: the listener's certificate, an address for its Service, or Cilium's operator.",
    never: 'Do not recreate the Gateway: its address may change, and every route on it is cut off meanwhile.',
  },
  kinds: [Gateway, GatewayClass],
  severity: 'warning',
  // As long as a certificate may take.
  grace: '15m',
  controller: CILIUM_OPERATOR,
  consults: [need(Certificate)],
  health: gatewayHealth,
  adds({ metadata, spec }, _, { snapshot }) {
    const secrets = (spec?.listeners ?? []).flatMap(({ tls }) => tls?.certificateRefs ?? []);
    return {
      causes: [
        ...secrets.map(({ namespace = metadata.namespace, name }) =>
          findingsOn(certificateWriting(snapshot, namespace, name), 'certificate-not-ready'),
        ),
        findingsOn(Service.ref(metadata.namespace, `cilium-gateway-${metadata.name}`), 'loadbalancer-pending'),
        spec?.gatewayClassName && findingsOn(GatewayClass.ref(undefined, spec.gatewayClassName)),
      ],
    };
  },
});
