import { logAbout, podsOfController } from '../../facts/controllers/controller.js';
import { awaitsAddress } from '../../facts/network/address-pools.js';
import { CERT_MANAGER } from '../../facts/network/controllers.js';
import { issuanceOf, issuerOf, solverOf } from '../../facts/network/issuance.js';
import { secretsMountedBy } from '../../facts/network/mounted-certificates.js';
import { unreadyOf } from '../../facts/pods/readiness.js';
import { mergePatch } from '../../remedies/changes.js';
import { adviceStep, NO_DNS_RECORD, renewSteps } from '../../remedies/network/certificates.js';
import { describe, showLogs } from '../../remedies/reads.js';
import { disruptive, step } from '../../remedies/step.js';
import { conditionIf, conditionOf, describeCondition, isReady } from '../../resources/conditions.js';
import { Certificate, CertificateRequest, Challenge, Order } from '../../resources/kinds/certificates.js';
import { Namespace } from '../../resources/kinds/core.js';
import { Service } from '../../resources/kinds/network.js';
import { ROOT_TENANT } from '../../resources/kinds/tenant-clusters.js';
import { Deployment, Pod } from '../../resources/kinds/workloads.js';
import { TENANT_DOMAIN } from '../../resources/labels.js';
import { isDeleting, labelOf, nameOf, pathOf } from '../../resources/object.js';
import { tenantRefOf } from '../../resources/tenants.js';
import { need } from '../../snapshot/needs.js';
import { derived } from '../../snapshot/snapshot.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { getOrAdd } from '../../support/collections.js';
import { formatDuration, parseTime } from '../../support/time.js';
import { count, listOf } from '../../support/words.js';
import { causesInOperator, POD_CAUSE_NEEDS } from '../../verdicts/pods/pod-causes.js';
import { findingsOn } from '../../verdicts/verdict.js';
import { defineCheck } from '../check.js';

const unreadyPodsBySecret = derived((snapshot) => {
  const index = new Map<string, Pod[]>();
  for (const pod of unreadyOf(snapshot.all(Pod))) {
    for (const secret of secretsMountedBy(pod))
      getOrAdd(index, `${pod.metadata.namespace}/${secret}`, () => []).push(pod);
  }
  return index;
});

function solverTrouble(challenge: Challenge | undefined, snapshot: Snapshot) {
  const solver = challenge && solverOf(challenge);
  if (!solver) return undefined;
  const { service: ref, ingress } = solver;
  const service = snapshot.get(Service, ref.namespace, ref.name);
  const isMissing = ingress && snapshot.isMissing(Service, ref.namespace, ref.name);
  const lacksAddress = service && awaitsAddress(service);
  const controller = snapshot.get(Deployment, ingress?.deployment.namespace, ingress?.deployment.name);
  return {
    fact: isMissing
      ? `Nothing serves ingress class ${ingress.class}: Service ${pathOf(ref)} does not exist.`
      : lacksAddress && `Service ${pathOf(ref)}, which must answer the challenge, has no address.`,
    step:
      isMissing &&
      disruptive(
        `Set ingress: true on the tenant of ${ingress.class}. That installs an ingress controller, which takes a public address.`,
        mergePatch(tenantRefOf(ingress.class), { spec: { ingress: true } }),
        { onlyIf: 'the challenge is not to be solved through the class of another tenant, which has an ingress' },
      ),
    causes: [
      findingsOn(ref, 'loadbalancer-pending'),
      !controller?.status?.readyReplicas && findingsOn(controller, 'pods-failing'),
    ],
  };
}

/** A name outside the domain that the tenant was given lies in a zone of the tenant's own. */
function isInTenantsZone(host: string | undefined, namespace: string | undefined, snapshot: Snapshot): boolean {
  const domain = labelOf(snapshot.get(Namespace, undefined, namespace), TENANT_DOMAIN);
  return Boolean(host && domain) && !`.${host}`.endsWith(`.${domain}`);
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
      "Fix what the challenge names: the DNS record, port 80, or the solver's ingress class. After a failed issuance cert-manager waits for hours, so then run cmctl renew.",
    never:
      'Do not delete the Secret, which drops a certificate that still works. Do not delete Orders again and again: that runs into the ACME rate limit.',
  },
  examines: [need(Certificate)],
  consults: [
    ...[CertificateRequest, Order, Challenge, Service, Deployment, Pod, Namespace].map((kind) => need(kind)),
    ...POD_CAUSE_NEEDS,
    podsOfController(CERT_MANAGER),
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
    // Only a renewal that has failed shows an error; the rest of its hour is ordinary.
    const hasFailed = conditionIf(certificate, 'Issuing', 'False') !== undefined;
    const isOverdue = age(renewalTime) >= limits.renewal || (hasFailed && age(renewalTime) > 0);
    const unreadySince = ready?.lastTransitionTime ?? creationTimestamp;
    const isUnready = !isReady(certificate) && (hasFailed || age(unreadySince) >= limits.issuing);
    if (isDeleting(certificate) || !(left <= 0 || isOverdue || isUnready)) return undefined;

    const expiry = notAfter ? `, and expires in ${formatDuration(left)}` : '';
    const { what, since, grace } =
      left <= 0
        ? { what: `expired ${ago(notAfter)} ago`, since: notAfter, grace: 0 }
        : isOverdue
          ? { what: `was due for renewal ${ago(renewalTime)} ago${expiry}`, since: renewalTime, grace: limits.renewal }
          : {
              what: `has not been issued for ${ago(unreadySince)}${expiry}`,
              since: unreadySince,
              grace: limits.issuing,
            };
    const { request, challenges, innermost, reasons } = issuanceOf(certificate, snapshot);
    const issuing = conditionOf(certificate, 'Issuing');
    const own = issuing?.status === 'False' || isReady(certificate) ? issuing : ready;
    const solver = solverTrouble(challenges[0], snapshot);
    const messages = [...reasons, own?.message ?? ''];
    const isUnattended = !request?.status?.conditions?.length && !failedIssuanceAttempts;
    const { dnsNames = [], issuerRef, secretName } = certificate.spec ?? {};
    const starved =
      left <= 0 || !notAfter ? (unreadyPodsBySecret(snapshot).get(`${namespace}/${secretName}`) ?? []) : [];
    const host = challenges[0]?.spec?.dnsName ?? dnsNames[0];
    const lacksRecord = !solver?.fact && reasons.some((text) => NO_DNS_RECORD.test(text) && text.includes(`${host}`));
    const renewal = renewSteps(certificate, messages);
    return {
      severity: left < limits.expiry ? 'critical' : 'warning',
      summary: `Certificate ${pathOf(certificate)} ${what}.`,
      since,
      grace: since ? grace : undefined,
      logs: [reasons.length === 0 && logAbout(certificate, CERT_MANAGER)],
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
        adviceStep(certificate, host, messages),
        step(`Read the status and events of ${nameOf(innermost)}.`, describe(innermost)),
        isUnattended &&
          step(
            `Look for ${certificate.metadata.name} in the log of cert-manager.`,
            showLogs(CERT_MANAGER.namespace, CERT_MANAGER.labels, { tail: 100 }),
          ),
        ...renewal,
      ],
      causes: [
        ...(solver?.causes ?? []),
        findingsOn(issuerOf(certificate), 'issuer-unhealthy'),
        ...(isUnattended ? causesInOperator(snapshot, CERT_MANAGER.namespace, /cainjector/) : []),
      ],
      isTenantsMove: lacksRecord && isInTenantsZone(host, namespace, snapshot),
      afterCauses: renewal[0],
      symptoms: starved.map((pod) => findingsOn(pod, 'pods-failing')),
    };
  },
});
