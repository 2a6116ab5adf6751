import { conditionIf, describeCondition } from '../../resources/conditions.js';
import { CertificateRequest, Challenge, ClusterIssuer, Issuer, Order } from '../../resources/kinds/certificates.js';
import type { Certificate } from '../../resources/kinds/certificates.js';
import { Service } from '../../resources/kinds/network.js';
import { Deployment } from '../../resources/kinds/workloads.js';
import { isTenantNamespace } from '../../resources/labels.js';
import { annotationOf, pathOf } from '../../resources/object.js';
import type { KubeObject, ObjectRef } from '../../resources/object.js';
import { ownedBy } from '../../snapshot/relations.js';
import { derived } from '../../snapshot/snapshot.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { groupBy, present } from '../../support/collections.js';

const revisionOf = (request: CertificateRequest) =>
  Number(annotationOf(request, 'cert-manager.io/certificate-revision') ?? Infinity);

// A Challenge is named <certificate>-<revision>-<hash>-<hash>, which finds it when the objects between were not read.
const challengesByName = derived((snapshot) =>
  groupBy(snapshot.all(Challenge), (challenge) => pathOf(challenge).replace(/(-\d+){3}$/, '')),
);
const challengesNamedAfter = (certificate: Certificate, snapshot: Snapshot) =>
  challengesByName(snapshot).get(pathOf(certificate)) ?? [];

/** The objects of the issuance that is under way. Requests of revisions that were issued stay around. */
export function issuanceOf(certificate: Certificate, snapshot: Snapshot) {
  const request = ownedBy(snapshot, certificate, CertificateRequest)
    .filter((one) => revisionOf(one) > (certificate.status?.revision ?? 0) && !conditionIf(one, 'Ready', 'True'))
    .sort((a, b) => revisionOf(b) - revisionOf(a))[0];
  const order = request && ownedBy(snapshot, request, Order)[0];
  const challenges = (order ? ownedBy(snapshot, order, Challenge) : challengesNamedAfter(certificate, snapshot)).filter(
    ({ status }) => status?.state !== 'valid',
  );
  const refusal =
    conditionIf(request, 'Denied', 'True') ??
    conditionIf(request, 'InvalidRequest', 'True') ??
    conditionIf(request, 'Ready', 'False');
  const innermost: KubeObject = challenges[0] ?? order ?? request ?? certificate;
  return {
    request,
    challenges,
    innermost,
    reasons: present([
      ...challenges.map(
        ({ spec, status }) =>
          `Challenge for ${spec?.dnsName} is ${status?.state ?? 'not started'}${status?.reason ? `: ${status.reason}` : '.'}`,
      ),
      order?.status?.reason && `Its Order is ${order.status.state ?? 'pending'}: ${order.status.reason}`,
      refusal &&
        challenges.length === 0 &&
        !order?.status?.reason &&
        `Its CertificateRequest: ${describeCondition(refusal)}`,
    ]),
  };
}

/** What must answer an HTTP-01 challenge: a tenant's ingress controller, or the Service that Cilium makes for a Gateway. */
export function solverOf({
  metadata,
  spec,
}: Challenge): { service: ObjectRef; ingress?: { class: string; deployment: ObjectRef } } | undefined {
  const { ingress, gatewayHTTPRoute } = spec?.solver?.http01 ?? {};
  const gateway = gatewayHTTPRoute?.parentRefs?.[0];
  if (gateway?.name)
    return { service: Service.ref(gateway.namespace ?? metadata.namespace, `cilium-gateway-${gateway.name}`) };
  const tenant = ingress?.ingressClassName ?? ingress?.class;
  if (!isTenantNamespace(tenant)) return undefined;
  const name = `${tenant.slice('tenant-'.length)}-ingress-controller`;
  return { service: Service.ref(tenant, name), ingress: { class: tenant, deployment: Deployment.ref(tenant, name) } };
}

export function issuerOf({ metadata, spec }: Certificate): ObjectRef | undefined {
  const { kind = Issuer.kind, name } = spec?.issuerRef ?? {};
  return name ? [Issuer, ClusterIssuer].find((one) => one.kind === kind)?.ref(metadata.namespace, name) : undefined;
}
