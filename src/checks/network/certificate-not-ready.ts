import { issuanceOf, solverOf } from '../../facts/network/issuance.js';
import { unreadyOf } from '../../facts/pods/readiness.js';
import { describe } from '../../remedies/reads.js';
import { step } from '../../remedies/step.js';
import { conditionOf, describeCondition, isReady } from '../../resources/conditions.js';
import { Certificate, CertificateRequest, Challenge, Order } from '../../resources/kinds/certificates.js';
import { Service } from '../../resources/kinds/network.js';
import { ROOT_TENANT } from '../../resources/kinds/tenant-clusters.js';
import { Deployment, Pod } from '../../resources/kinds/workloads.js';
import { isDeleting, pathOf } from '../../resources/object.js';
import { need } from '../../snapshot/needs.js';
import { derived } from '../../snapshot/snapshot.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { getOrAdd } from '../../support/collections.js';
import { kubectl } from '../../support/shell.js';
import { formatDuration, parseTime } from '../../support/time.js';
import { count, listOf } from '../../support/words.js';
import { causesInOperator } from '../../verdicts/pods/pod-causes.js';
import { findingsOn } from '../../verdicts/verdict.js';
import { defineCheck } from '../check.js';

const CERT_MANAGER_NAMESPACE = 'cozy-cert-manager';

/** The first that matches the controller's words says what to do. */
const ADVICE: readonly (readonly [RegExp, string])[] = [
  [
    /rateLimited|too many/i,
    'Wait for the ACME rate limit to pass. cert-manager retries by itself, and each forced retry counts against it.',
  ],
  [/no such host|NXDOMAIN/i, "Point the name's DNS record at the ingress or gateway address."],
  [/DNS-01|TXT record/i, "Check the DNS provider's credentials, and that the zone is delegated to it."],
  [
    /wrong status code/i,
    "See that the name reaches the ingress of the solver's class, and that no proxy or redirect takes /.well-known/acme-challenge.",
  ],
  [
    /HTTP-01|acme:error:connection/i,
    'Open port 80 of that name to the internet, and to the cluster itself for the self check.',
  ],
  [/issuer.*(not found|not ready|Ready status)/i, 'Create or repair the issuer that it names.'],
];

const unreadyPodsBySecret = derived((snapshot) => {
  const index = new Map<string, Pod[]>();
  for (const pod of unreadyOf(snapshot.all(Pod))) {
    for (const { secret } of pod.spec?.volumes ?? []) {
      if (secret) getOrAdd(index, `${pod.metadata.namespace}/${secret.secretName}`, () => []).push(pod);
    }
  }
  return index;
});

function solverTrouble(challenge: Challenge | undefined, snapshot: Snapshot) {
  const solver = challenge && solverOf(challenge);
  if (!solver) return undefined;
  const { service: ref, ingress } = solver;
  const service = snapshot.get(Service, ref.namespace, ref.name);
  const isMissing = ingress && snapshot.isMissing(Service, ref.namespace, ref.name);
  const lacksAddress = service?.spec?.type === 'LoadBalancer' && !service.status?.loadBalancer?.ingress?.length;
  const controller = snapshot.get(Deployment, ingress?.deployment.namespace, ingress?.deployment.name);
  return {
    fact: isMissing
      ? `Nothing serves ingress class ${ingress.class}: Service ${pathOf(ref)} does not exist.`
      : lacksAddress && `Service ${pathOf(ref)}, which must answer the challenge, has no address.`,
    step:
      isMissing &&
      step(
        `Set ingress: true on the tenant of ${ingress.class}, or solve through the class of a tenant that has an ingress.`,
      ),
    causes: [
      findingsOn(ref, 'loadbalancer-pending'),
      !controller?.status?.readyReplicas && findingsOn(controller, 'pods-failing'),
    ],
  };
}

export const certificateNotReady = defineCheck({
  id: 'certificate-not-ready',
  area: 'cluster',
  title: 'A certificate is not issued or not renewed',
  explanation: {
    detects:
      'A cert-manager Certificate that stays not Ready, or is Ready with its renewal overdue. It is critical once it has expired or is about to. The reason is taken from its request, order or challenge.',
    why: 'A failing renewal leaves the Certificate Ready until the day it expires, and then clients refuse to connect.',
    lookAlikes:
      'A fresh issuance, a renewal that has just begun, and a short-lived certificate whose renewal time has not come.',
    remedy:
      "Fix what the challenge names: the DNS record, port 80, or the solver's ingress class. cert-manager retries by itself.",
    never:
      'Do not delete the Secret, which drops a certificate that still works. Do not delete Orders again and again: that runs into the ACME rate limit.',
  },
  examines: [need(Certificate)],
  consults: [
    ...[CertificateRequest, Order, Challenge, Service, Deployment, Pod].map((kind) => need(kind)),
    need(Service, { namespace: ROOT_TENANT, name: 'root-ingress-controller' }),
  ],
  thresholds: {
    issuing: { default: '15m', meaning: 'How long a certificate may be not Ready.' },
    renewal: { default: '1h', meaning: 'How long a renewal may be overdue.' },
    expiry: { default: '7d', meaning: 'How near its expiry a troubled certificate is critical.' },
  },
  subjects: ({ snapshot }) => snapshot.all(Certificate),
  examine(certificate, { snapshot, now, age, ago, limits }) {
    const { notAfter, renewalTime, failedIssuanceAttempts } = certificate.status ?? {};
    const { namespace, creationTimestamp } = certificate.metadata;
    const ready = conditionOf(certificate, 'Ready');
    const left = (parseTime(notAfter) ?? Infinity) - now;
    const since = ready?.lastTransitionTime ?? creationTimestamp;
    const isOverdue = age(renewalTime) >= limits.renewal;
    const isUnready = !isReady(certificate) && age(since) >= limits.issuing;
    if (isDeleting(certificate) || !(left <= 0 || isOverdue || isUnready)) return undefined;

    const expiry = notAfter ? `, and expires in ${formatDuration(left)}` : '';
    const what =
      left <= 0
        ? `expired ${ago(notAfter)} ago`
        : isOverdue
          ? `was due for renewal ${ago(renewalTime)} ago${expiry}`
          : `has not been issued for ${ago(since)}${expiry}`;
    const { request, challenges, innermost, reasons } = issuanceOf(certificate, snapshot);
    const issuing = conditionOf(certificate, 'Issuing');
    const own = issuing?.status === 'False' || isReady(certificate) ? issuing : ready;
    const solver = solverTrouble(challenges[0], snapshot);
    const advice = ADVICE.find(([pattern]) => [...reasons, own?.message ?? ''].some((text) => pattern.test(text)))?.[1];
    const isUnattended = !request?.status?.conditions?.length && !failedIssuanceAttempts;
    const { dnsNames = [], issuerRef, secretName } = certificate.spec ?? {};
    const starved =
      left <= 0 || !notAfter ? (unreadyPodsBySecret(snapshot).get(`${namespace}/${secretName}`) ?? []) : [];
    return {
      severity: left < limits.expiry ? 'critical' : 'warning',
      summary: `Certificate ${pathOf(certificate)} ${what}.`,
      evidence: [
        solver?.fact,
        ...reasons,
        own && describeCondition(own),
        failedIssuanceAttempts &&
          `${count(failedIssuanceAttempts, 'attempt')} failed; cert-manager waits longer after each.`,
        dnsNames.length > 0 &&
          `It is for ${listOf(dnsNames, 3)}, from ${issuerRef?.kind ?? 'Issuer'} ${issuerRef?.name}.`,
      ],
      remedy: [
        solver?.step,
        advice && step(advice),
        step('See how far the issuance has come.', describe(innermost)),
        isUnattended &&
          step("Read cert-manager's log.", kubectl`-n ${CERT_MANAGER_NAMESPACE} logs deploy/cert-manager --tail=100`),
      ],
      causes: [
        ...(solver?.causes ?? []),
        ...(isUnattended ? causesInOperator(snapshot, CERT_MANAGER_NAMESPACE, /cainjector/) : []),
      ],
      symptoms: starved.map((pod) => findingsOn(pod, 'pods-failing')),
    };
  },
});
