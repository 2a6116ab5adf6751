import { defineKind } from '../kind.js';
import type { ObjectOf } from '../kind.js';
import { status } from '../object.js';
import { LABEL_SELECTOR } from '../selectors.js';
import { flag, number, omitted, reduced, text } from '../shape.js';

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

export const EndpointSlice = defineKind({
  apiVersion: 'discovery.k8s.io/v1',
  kind: 'EndpointSlice',
  plural: 'endpointslices',
  fields: { endpoints: [{ conditions: { ready: flag }, nodeName: text, targetRef: { kind: text, name: text } }] },
});

const VOLUME_ERROR = { message: text, time: text } as const;

export const VolumeAttachment = defineKind({
  apiVersion: 'storage.k8s.io/v1',
  kind: 'VolumeAttachment',
  plural: 'volumeattachments',
  clusterScoped: true,
  fields: {
    spec: { attacher: text, nodeName: text, source: { persistentVolumeName: text } },
    status: status({
      attached: flag,
      attachError: VOLUME_ERROR,
      detachError: VOLUME_ERROR,
      attachmentMetadata: omitted,
    }),
  },
  // Nothing in it tells whose volume it is, so under -n each counts as another tenant's.
  tenantOf: () => 'tenant-',
});
export type VolumeAttachment = ObjectOf<typeof VolumeAttachment>;

export const KafkaTopic = defineKind({
  apiVersion: 'kafka.strimzi.io/v1beta2',
  kind: 'KafkaTopic',
  plural: 'kafkatopics',
});

export const VirtualMachineInstanceMigration = defineKind({
  apiVersion: 'kubevirt.io/v1',
  kind: 'VirtualMachineInstanceMigration',
  plural: 'virtualmachineinstancemigrations',
  fields: { spec: { vmiName: text }, status: status({ phase: text }) },
});
export type VirtualMachineInstanceMigration = ObjectOf<typeof VirtualMachineInstanceMigration>;
