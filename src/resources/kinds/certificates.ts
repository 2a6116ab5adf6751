import { defineKind } from '../kind.js';
import type { ObjectOf } from '../kind.js';
import { CONDITION, status } from '../object.js';
import { flag, freeForm, number, omitted, text } from '../shape.js';

/** Dropped, and taken out of the messages that repeat it. */
const scrubbed = freeForm(omitted);
const issuerRef = { kind: text, name: text } as const;

export const Certificate = defineKind({
  apiVersion: 'cert-manager.io/v1',
  kind: 'Certificate',
  plural: 'certificates',
  fields: {
    spec: {
      secretName: text,
      commonName: text,
      dnsNames: [text],
      isCA: flag,
      duration: text,
      renewBefore: text,
      issuerRef,
    },
    status: status({
      notBefore: text,
      notAfter: text,
      renewalTime: text,
      revision: number,
      failedIssuanceAttempts: number,
      lastFailureTime: text,
    }),
  },
});
export type Certificate = ObjectOf<typeof Certificate>;

export const CertificateRequest = defineKind({
  apiVersion: 'cert-manager.io/v1',
  kind: 'CertificateRequest',
  plural: 'certificaterequests',
  fields: { spec: { issuerRef }, status: status({ ca: omitted, certificate: omitted }) },
});
export type CertificateRequest = ObjectOf<typeof CertificateRequest>;

export const Order = defineKind({
  apiVersion: 'acme.cert-manager.io/v1',
  kind: 'Order',
  plural: 'orders',
  fields: {
    spec: { dnsNames: [text], issuerRef },
    status: {
      conditions: [CONDITION],
      state: text,
      reason: text,
      observedGeneration: number,
      authorizations: [{ identifier: text, challenges: [{ type: text, token: scrubbed }] }],
    },
  },
});
export type Order = ObjectOf<typeof Order>;

export const Challenge = defineKind({
  apiVersion: 'acme.cert-manager.io/v1',
  kind: 'Challenge',
  plural: 'challenges',
  fields: {
    spec: {
      token: scrubbed,
      key: scrubbed,
      dnsName: text,
      type: text,
      issuerRef,
      solver: {
        http01: {
          ingress: { class: text, ingressClassName: text },
          gatewayHTTPRoute: { parentRefs: [{ namespace: text, name: text }] },
        },
      },
    },
    status: status({ state: text, reason: text, presented: flag }),
  },
});
export type Challenge = ObjectOf<typeof Challenge>;

const issuer = (kind: string, clusterScoped: boolean) =>
  defineKind({ apiVersion: 'cert-manager.io/v1', kind, plural: `${kind.toLowerCase()}s`, clusterScoped });

export const Issuer = issuer('Issuer', false);
export const ClusterIssuer = issuer('ClusterIssuer', true);
