import { isTrue } from '../../resources/conditions.js';
import type { Certificate } from '../../resources/kinds/certificates.js';
import { nameOf } from '../../resources/object.js';
import { cmctl } from '../../support/shell.js';
import { byHand } from '../changes.js';
import { step } from '../step.js';
import type { Step } from '../step.js';
import { untilResolved } from '../waits.js';

export const NO_DNS_RECORD = /no such host|NXDOMAIN/i;
const RATE_LIMIT = /rateLimited|too many/i;

/** The first that matches the controller's words says what to do about a host name. */
const ADVICE: readonly (readonly [RegExp, (host: string) => string])[] = [
  [
    RATE_LIMIT,
    (host) =>
      `Wait for the ACME rate limit on ${host} to pass. cert-manager retries by itself, and each forced retry counts against it.`,
  ],
  [
    /rejectedIdentifier/,
    (host) =>
      `Give the certificate for ${host} only names that its ACME server will sign: public ones, under a domain of your own.`,
  ],
  [NO_DNS_RECORD, (host) => `Point the DNS record of ${host} at the ingress or gateway address.`],
  [
    /DNS-01|TXT record/i,
    (host) => `Check the DNS provider's credentials, and that the zone of ${host} is delegated to it.`,
  ],
  [
    /wrong status code|did not get expected response/i,
    (host) =>
      `See that ${host} reaches the ingress of the solver's class, and that no proxy or redirect takes /.well-known/acme-challenge.`,
  ],
  [
    /HTTP-01|acme:error:connection/i,
    (host) => `Open port 80 of ${host} to the internet, and to the cluster itself for the self check.`,
  ],
  [/issuer.*(not found|not ready|Ready status)/i, (host) => `Create or repair the issuer of ${host}.`],
];

export function adviceStep(
  certificate: Certificate,
  host: string | undefined,
  messages: readonly string[],
): Step | undefined {
  const advice = ADVICE.find(([pattern]) => messages.some((text) => pattern.test(text)))?.[1];
  return advice && step(advice(host ?? nameOf(certificate)));
}

/** After a failed issuance cert-manager waits from one to 32 hours. One that is under way needs no push. */
export function renewSteps(certificate: Certificate, messages: readonly string[]): Step[] {
  const { namespace, name } = certificate.metadata;
  const isBackingOff = certificate.status?.lastFailureTime && !isTrue(certificate, 'Issuing');
  if (!isBackingOff || messages.some((text) => RATE_LIMIT.test(text))) return [];
  return [
    step(
      `Have ${nameOf(certificate)} issued now, since cert-manager waits for an hour or more after a failure.`,
      byHand(cmctl`-n ${namespace} renew ${name}`, certificate),
      { onlyIf: 'the cause of the last failure is mended' },
    ),
    step(`Wait until ${nameOf(certificate)} is issued.`, untilResolved(10)),
  ];
}
