import { kubectl } from '../../support/shell.js';
import { list, query } from '../reads.js';
import { disruptive, step } from '../step.js';
import { replacePods } from './cures.js';
import { kubernetesDocs, RUNS_A_PROGRAM, TOLD_ELSEWHERE } from './known-cause.js';
import type { KnownCause } from './known-cause.js';

export const ACCESS_CAUSES: readonly KnownCause[] = [
  {
    id: 'rbac-refusal',
    signature:
      /User \\*"system:serviceaccount:(?<namespace>[a-z\d-]{1,63}):(?<account>[a-z\d.-]{1,253})\\*" cannot (?<verb>[a-z]{1,20}) resource \\*"(?<resource>[a-z\d/]{1,100})/,
    unless: TOLD_ELSEWHERE,
    example:
      'pods is forbidden: User "system:serviceaccount:tenant-a:agent" cannot list resource "pods" in API group ""',
    meaning:
      'Its ServiceAccount lacks a permission: a role or its binding is missing, or names another account or namespace.',
    link: kubernetesDocs('reference/access-authn-authz/rbac'),
    remedy: ({ parts: { namespace, account, verb, resource } }) => [
      step(
        `See what ServiceAccount ${namespace}/${account} may do.`,
        query(kubectl`-n ${namespace} auth can-i --list --as=system:serviceaccount:${namespace}:${account}`),
      ),
      step(
        `Restore the RBAC role and binding that give ServiceAccount ${namespace}/${account} permission to ${verb} ${resource}.`,
        undefined,
        {
          onlyIf: 'that account is meant to have this right',
        },
      ),
    ],
  },
  {
    id: 'token-refused',
    signature:
      /the server has asked for the client to provide credentials|You must be logged in to the server|service account token has (?:expired|been invalidated)/,
    example: 'failed to list *v1.Pod: the server has asked for the client to provide credentials',
    meaning: 'The API server refuses its token: the ServiceAccount was made anew, or a kubeconfig has expired.',
    about: RUNS_A_PROGRAM,
    remedy: (sighting) => [
      replacePods(
        sighting,
        'they load a present token or kubeconfig',
        'their ServiceAccount exists, and their kubeconfig, if any, is valid',
      ),
    ],
  },
  {
    id: 'crd-older-than-controller',
    signature:
      /is invalid: .{0,20}status\.[\w.[\]]{1,100}: Unsupported value|\.status\.[\w.]{1,100}: field not declared in schema/,
    example: 'Widget.example.com "a" is invalid: status.phase: Unsupported value: "Queued"',
    meaning:
      "The API server refuses a status that the controller writes, so the CRD is older than the controller. Helm does not upgrade a chart's crds directory.",
    link: kubernetesDocs('tasks/extend-kubernetes/custom-resources/custom-resource-definitions'),
    remedy: ({ name }) => [
      step(
        `Apply the CRDs of the version of the controller that serves ${name}. Never delete a CRD: its objects go with it.`,
      ),
    ],
  },
  {
    id: 'crd-missing',
    signature: /no matches for kind \\*"(?<kind>\w{1,80})|if kind is a CRD, it should be installed before/,
    unless: TOLD_ELSEWHERE,
    about: /^(?!HelmRelease\.)/,
    example: 'no matches for kind "ServiceMonitor" in version "monitoring.coreos.com/v1"',
    meaning: 'It needs a kind that the cluster does not serve, at least in that version.',
    link: kubernetesDocs('tasks/extend-kubernetes/custom-resources/custom-resource-definitions'),
    remedy: ({ name, parts }) => [
      step(
        `Find the package that brings the CRD ${parts.kind ? `of ${parts.kind} ` : ''}for ${name}, and enable or repair it.`,
        list('packages.cozystack.io')``,
      ),
    ],
  },
  {
    id: 'acme-rate-limit',
    signature: /acme:error:rateLimited/,
    example: '429 urn:ietf:params:acme:error:rateLimited: too many certificates already issued',
    meaning: 'The certificate authority refuses more orders for now. Each failed retry counts against the limit.',
    remedy: ({ name }) => [
      step(`Wait until the time that the error of ${name} names, and do not delete its Secret meanwhile.`),
    ],
  },
  {
    id: 'certificate-expired',
    signature:
      /x509: certificate has expired|certificate_expired|tls: expired certificate|verify failed: certificate has expired|CertificateExpiredException/,
    unless: TOLD_ELSEWHERE,
    example: 'tls: failed to verify certificate: x509: certificate has expired or is not yet valid',
    meaning:
      'One end of a connection presents an expired certificate: it was not renewed, or its server never loaded the new one.',
    remedy: ({ name, resource }) => [
      step(
        `See whether the certificates near ${name} were renewed.`,
        list('certificates.cert-manager.io', resource.namespace)`-o wide`,
      ),
      disruptive(`Renew the certificate that the error of ${name} names, and restart the server that presents it.`),
    ],
  },
  {
    id: 'certificate-not-trusted',
    signature:
      /x509: certificate signed by unknown authority|PKIX path building failed|unable to get local issuer certificate|tls: unknown certificate authority/,
    unless: TOLD_ELSEWHERE,
    example: 'x509: certificate signed by unknown authority',
    meaning:
      'It does not trust the CA of its peer: a private CA that it was not given, or one that was replaced since either started.',
    remedy: ({ name }) => [
      disruptive(
        `Give ${name} the CA that signed its peer's certificate, and restart whichever of the two is older than that CA.`,
      ),
    ],
  },
  {
    id: 'certificate-for-other-name',
    signature:
      /x509: (?:certificate is valid for|certificate is not valid for any names|cannot validate certificate for)/,
    unless: TOLD_ELSEWHERE,
    example: 'x509: certificate is valid for ingress.local, not s3.example.org',
    meaning:
      "The peer's certificate lacks the name that was dialled. ingress.local is the stand-in of an ingress whose certificate is not issued yet.",
    remedy: ({ name }) => [step(`Issue a certificate for the name that ${name} dials, or correct that name.`)],
  },
];
