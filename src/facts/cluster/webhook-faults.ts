import { Certificate } from '../../resources/kinds/certificates.js';
import { MutatingWebhookConfiguration, ValidatingWebhookConfiguration } from '../../resources/kinds/cluster.js';
import type { Webhook, WebhookConfiguration } from '../../resources/kinds/cluster.js';
import { Deployment } from '../../resources/kinds/workloads.js';
import type { Pod } from '../../resources/kinds/workloads.js';
import { annotationOf } from '../../resources/object.js';
import { isAtLeast } from '../../resources/version.js';
import { need } from '../../snapshot/needs.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { earliest, latest } from '../../support/time.js';
import { runningSince } from '../network/mounted-certificates.js';
import { isLive } from '../pods/workloads.js';
import type { RunWithLimits } from '../run.js';
import { backendOf, isWithoutEndpoints, scaledToZero } from './backend.js';
import type { Backend } from './backend.js';
import { isStoppedByMigration } from './planned-stops.js';
import { refusalsByWebhook, refusedSince } from './refusals.js';
import type { Refusal } from './refusals.js';

export const WEBHOOK_THRESHOLDS = {
  down: { default: '2m', meaning: 'How long its Service may have no ready endpoint.' },
  refusal: { default: '20m', meaning: 'How recent a failed call must be. Controllers retry within 17 minutes.' },
  install: { default: '10m', meaning: 'How long a new webhook has to come up.' },
} as const;
export type WebhookContext = RunWithLimits<keyof typeof WEBHOOK_THRESHOLDS>;

export const WEBHOOK_NEEDS = [need(MutatingWebhookConfiguration), need(ValidatingWebhookConfiguration)];

export const webhookConfigurations = (snapshot: Snapshot): WebhookConfiguration[] => [
  ...snapshot.all(MutatingWebhookConfiguration),
  ...snapshot.all(ValidatingWebhookConfiguration),
];

export const CA_INJECTOR = Deployment.ref('cozy-cert-manager', 'cert-manager-cainjector');

/** The doctor's stopgap lists the webhooks that it set to Ignore in this annotation. */
export const FAILED_OPEN = 'cozystack.io/doctor-failed-open';
const SHIPPED_CLOSED = ['lineage.cozystack.io', 'kube-ovn-webhook.cozystack.io'];

/** The webhooks that fail open and were not installed so. */
export function openedWebhooksOf(configuration: WebhookConfiguration): Webhook[] {
  const closed = [...SHIPPED_CLOSED, ...(annotationOf(configuration, FAILED_OPEN)?.split(',') ?? [])];
  return (configuration.webhooks ?? []).filter(
    ({ name, failurePolicy }) => failurePolicy === 'Ignore' && name !== undefined && closed.includes(name),
  );
}

export type WebhookFailure = 'expired' | 'untrusted' | 'down' | 'timeout' | 'error';

export interface WebhookFault {
  readonly webhook: Webhook;
  readonly failure: WebhookFailure;
  readonly backend?: Backend;
  /** The failed calls that prove it, newest first. */
  readonly current: readonly Refusal[];
  readonly since?: string;
}

function failureIn(message: string, backend: Backend | undefined): WebhookFailure {
  if (/certificate has expired/.test(message)) return 'expired';
  if (/x509|tls: /.test(message)) return 'untrusted';
  if (/no endpoints available|service "[^"]+" not found/.test(message)) return 'down';
  // Only ready endpoints make a refused connection the network's fault.
  if (!backend?.readyEndpoints && /connect: (connection refused|operation not permitted)/.test(message)) return 'down';
  // The URL in every message ends in ?timeout=10s.
  return /deadline exceeded|i\/o timeout|Client\.Timeout|handshake timeout|no route to host|connect: /.test(message)
    ? 'timeout'
    : 'error';
}

const injectedFrom = (configuration: WebhookConfiguration) =>
  annotationOf(configuration, 'cert-manager.io/inject-ca-from');

/** Whether cert-manager's cainjector writes its caBundle. Many operators write their own. */
export const isInjected = ({ metadata }: WebhookConfiguration): boolean =>
  Object.keys(metadata.annotations ?? {}).some((key) => key.startsWith('cert-manager.io/inject-'));

export function certificateOf(configuration: WebhookConfiguration, snapshot: Snapshot): Certificate | undefined {
  const service = configuration.webhooks?.[0]?.clientConfig?.service;
  const [namespace, name] = injectedFrom(configuration)?.split('/') ?? [service?.namespace, `${service?.name}-cert`];
  return snapshot.get(Certificate, namespace, name);
}

export function faultOfWebhook(
  configuration: WebhookConfiguration,
  webhook: Webhook,
  { snapshot, age, limits }: WebhookContext,
): WebhookFault | undefined {
  if (webhook.failurePolicy === 'Ignore') return undefined;
  const backend = backendOf(snapshot, webhook.clientConfig?.service);
  const installed = latest([configuration, backend?.service].map((object) => object?.metadata.creationTimestamp));
  if (installed && age(installed) < limits.install) return undefined;
  const isDown = isWithoutEndpoints(backend);
  // A call that failed before today's pods were ready says nothing about them.
  const window = backend?.upSince ? Math.min(limits.refusal, age(backend.upSince)) : limits.refusal;
  const current = refusalsByWebhook(snapshot, webhook.name).filter(
    ({ seenAt, isStanding }) => (seenAt && age(seenAt) < window) || (isStanding && window === limits.refusal),
  );
  const fault = (failure: WebhookFailure) => ({ webhook, failure, backend, current, since: refusedSince(current) });
  if (backend && isDown) {
    if (isStoppedByMigration(snapshot, scaledToZero(backend, snapshot))) return undefined;
    // Crashing pods turn Ready for a moment, so an older refusal also shows that the outage has lasted.
    const since = backend.downSince && earliest([backend.downSince, ...current.map(({ seenAt }) => seenAt)]);
    return { ...fault('down'), since };
  }
  const failures = current.map(({ message }) => failureIn(message, backend));
  // "No endpoints" is disproved by ready ones.
  const failure = failures.find((one) => one !== 'down' || backend?.readyEndpoints === undefined);
  if (failure) return fault(failure);
  return backend && injectedFrom(configuration) && !webhook.clientConfig?.caBundle ? fault('untrusted') : undefined;
}

/** The pods of Kube-OVN's webhook that still hold a certificate from before its renewal. */
export function podsWithStaleCertificate(
  configuration: WebhookConfiguration,
  backend: Backend,
  context: WebhookContext,
): Pod[] {
  const { snapshot, version, age } = context;
  const renewed = certificateOf(configuration, snapshot)?.status?.notBefore;
  if (configuration.metadata.name !== 'kube-ovn-webhook' || !renewed) return [];
  const stale = backend.pods.filter(
    (pod) => isLive(pod) && age(runningSince(pod)) > age(renewed) + context.limits.install,
  );
  if (!version && stale.length > 0)
    context.note(
      'Whether kube-ovn-webhook reloads its renewed certificate depends on the Cozystack version, which is unknown.',
    );
  const reloads =
    !version || isAtLeast(version, '1.6.2') || (isAtLeast(version, '1.5.4') && !isAtLeast(version, '1.6.0'));
  return reloads ? [] : stale;
}
