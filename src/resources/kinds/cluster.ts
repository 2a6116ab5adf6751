import { defineKind } from '../kind.js';
import type { ObjectOf } from '../kind.js';
import { LABEL_SELECTOR } from '../selectors.js';
import { number, reduced, text } from '../shape.js';

const SERVICE_REFERENCE = { namespace: text, name: text, port: number } as const;

/** Only whether it is empty is kept. */
const caBundle = reduced((raw) => (raw ? 'redacted' : undefined), text);

const webhookConfiguration = (kind: string) =>
  defineKind({
    apiVersion: 'admissionregistration.k8s.io/v1',
    kind,
    plural: `${kind.toLowerCase()}s`,
    clusterScoped: true,
    fields: {
      webhooks: [
        {
          name: text,
          failurePolicy: text,
          timeoutSeconds: number,
          clientConfig: { service: SERVICE_REFERENCE, caBundle },
          namespaceSelector: LABEL_SELECTOR,
          rules: [{ operations: [text], apiGroups: [text], resources: [text] }],
        },
      ],
    },
    tenantOf: ({ webhooks }) => webhooks?.[0]?.clientConfig?.service?.namespace,
  });

export const MutatingWebhookConfiguration = webhookConfiguration('MutatingWebhookConfiguration');
export const ValidatingWebhookConfiguration = webhookConfiguration('ValidatingWebhookConfiguration');
export type WebhookConfiguration = ObjectOf<typeof MutatingWebhookConfiguration>;
export type Webhook = NonNullable<WebhookConfiguration['webhooks']>[number];

export const APIService = defineKind({
  apiVersion: 'apiregistration.k8s.io/v1',
  kind: 'APIService',
  plural: 'apiservices',
  clusterScoped: true,
  fields: { spec: { group: text, version: text, service: SERVICE_REFERENCE, caBundle } },
  tenantOf: ({ spec }) => spec?.service?.namespace,
});
export type APIService = ObjectOf<typeof APIService>;
