import { CERT_MANAGER } from '../../facts/network/controllers.js';
import { step } from '../../remedies/step.js';
import { byCondition } from '../../resources/health.js';
import { ClusterIssuer, Issuer } from '../../resources/kinds/certificates.js';
import { nameOf } from '../../resources/object.js';
import { statusCheck } from '../status.js';

export const issuerUnhealthy = statusCheck({
  id: 'issuer-unhealthy',
  area: 'cluster',
  title: 'A certificate issuer is not ready',
  explanation: {
    detects: 'A cert-manager Issuer or ClusterIssuer with Ready=False.',
    why: 'It signs nothing, so no certificate of its own is issued or renewed. Those that exist work until they expire.',
    lookAlikes: 'A new CA issuer that waits a moment for the Secret of its CA.',
    remedy: 'Restore the Secret that it names, or let cert-manager reach the ACME server. It retries by itself.',
    never: "Do not delete a CA's Secret: a new CA is made, which nothing trusts yet.",
  },
  kinds: [Issuer, ClusterIssuer],
  severity: 'warning',
  controller: CERT_MANAGER,
  health(issuer) {
    const health = byCondition(issuer, 'Ready');
    return health.state === 'broken' ? { ...health, means: 'cannot issue certificates' } : health;
  },
  cure: (issuer, { message }) => [
    /ACME/.test(message)
      ? step(`Let cert-manager reach the ACME server of ${nameOf(issuer)}, and check its URL and e-mail address.`)
      : /secrets? .*not found/i.test(message) &&
        step(`Restore the Secret that ${nameOf(issuer)} names, or repair the Certificate that writes it.`),
  ],
});
